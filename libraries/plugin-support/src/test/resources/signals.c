/* A driver that takes the JVM's signals in each way that real ones do. Each function says whether that worked. */
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <unistd.h>

static int taken_while_loading;

static void crash(int signal) {
    _exit(100 + signal);
}

int64_t handler_of(int signal) {
    struct sigaction present;
    return sigaction(signal, NULL, &present) == 0 ? (int64_t)present.sa_handler : -1;
}

/* Returns -1 if it is refused, which real drivers take as fatal. */
int take(int signal) {
    struct sigaction action = {.sa_handler = crash}, previous;
    return sigaction(signal, &action, &previous) != 0 ? -1 : handler_of(signal) == (int64_t)crash;
}

static void *take_as_worker(void *signal) {
    return (void *)(intptr_t)take((int)(intptr_t)signal);
}

int take_on_new_thread(int signal) {
    pthread_t worker;
    void *result;
    pthread_create(&worker, NULL, take_as_worker, (void *)(intptr_t)signal);
    pthread_join(worker, &result);
    return (int)(intptr_t)result;
}

int was_taken_while_loading(void) {
    return taken_while_loading;
}

int64_t os_thread(void) {
    return (int64_t)pthread_self();
}

__attribute__((constructor)) static void load(void) {
    taken_while_loading = take(SIGXFSZ);
}
