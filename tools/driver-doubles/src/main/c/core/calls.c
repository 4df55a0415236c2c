/* The lock, call counts, injected faults, the violation log and the settings. */
#include <dlfcn.h>
#include <inttypes.h>
#include <stdarg.h>
#include <time.h>

#include "internal.h"

enum { NAMES = 1024, LOG_BYTES = 1 << 16, SETTINGS = 32 };

typedef struct {
    char name[MAX_NAME];
    int64_t count, fail_from, fail_until;
    Status fault;
} Counter;

pthread_mutex_t core_mutex = PTHREAD_MUTEX_INITIALIZER;

static Counter counters[NAMES];
static _Thread_local const char *current_call;
static char violations[LOG_BYTES];
static size_t violation_bytes;
static struct {
    char name[MAX_NAME];
    int64_t value;
} settings[SETTINGS];
static int setting_count;

int core_lock(void) {
    return pthread_mutex_lock(&core_mutex);
}

void core_unlock(const int *unused) {
    (void)unused;
    pthread_mutex_unlock(&core_mutex);
}

void *must(void *allocated) {
    if (!allocated) {
        fputs("The driver double is out of host memory.\n", stderr);
        abort();
    }
    return allocated;
}

int64_t now_nanos(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

uint64_t next_tick(void) {
    static uint64_t tick;
    return ++tick;
}

static Counter *counter_named(const char *name) {
    unsigned hash = 0;
    for (const char *c = name; *c; c++) hash = hash * 31 + (unsigned char)*c;
    for (unsigned probe = 0; probe < NAMES; probe++) {
        Counter *counter = &counters[(hash + probe) % NAMES];
        if (!counter->name[0]) snprintf(counter->name, sizeof counter->name, "%s", name);
        if (strncmp(counter->name, name, MAX_NAME - 1) == 0) return counter;
    }
    return must(NULL);
}

Status call_begin(const char *function) {
    Counter *counter = counter_named(function);
    current_call = counter->name;
    counter->count++;
    return counter->count >= counter->fail_from && counter->count <= counter->fail_until ? counter->fault : OK;
}

const char *call_rename(const char *name) {
    const char *previous = current_call;
    current_call = name;
    return previous;
}

const char *call_name(void) {
    return current_call ? current_call : "queued work";
}

void tally(const char *counter) {
    counter_named(counter)->count++;
}

Status violation(Status result, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (violation_bytes + sizeof text + MAX_NAME + 4 < LOG_BYTES) {
        violation_bytes += (size_t)sprintf(violations + violation_bytes, "%s: %s\n", call_name(), text);
    }
    return result;
}

int64_t setting(const char *name, int64_t otherwise) {
    for (int i = 0; i < setting_count; i++) {
        if (strcmp(settings[i].name, name) == 0) return settings[i].value;
    }
    return otherwise;
}

void double_set(const char *name, int64_t value) {
    LOCKED;
    int i = 0;
    while (i < setting_count && strcmp(settings[i].name, name) != 0) i++;
    if (i == SETTINGS) return;
    if (i == setting_count) snprintf(settings[setting_count++].name, MAX_NAME, "%s", name);
    settings[i].value = value;
}

int64_t double_count(const char *name) {
    LOCKED;
    return counter_named(name)->count;
}

void double_fail(const char *function, int64_t nth, int64_t times, int code) {
    LOCKED;
    Counter *counter = counter_named(function);
    counter->fail_from = counter->count + nth;
    counter->fail_until = counter->fail_from + times - 1;
    counter->fault = code;
}

void double_clear_faults(void) {
    LOCKED;
    for (int i = 0; i < NAMES; i++) counters[i].fault = OK;
}

void double_violations(char *text, size_t bytes, int clear) {
    LOCKED;
    snprintf(text, bytes, "%.*s", (int)violation_bytes, violations);
    if (clear) violation_bytes = 0;
}

/* The settings lie beside the library, so that a child process needs nothing but its path. */
__attribute__((constructor)) static void read_settings(void) {
    Dl_info self;
    char path[4096], name[MAX_NAME];
    int64_t value;
    if (!dladdr(counters, &self)) return;
    snprintf(path, sizeof path, "%s.settings", self.dli_fname);
    FILE *file = fopen(path, "re");
    if (!file) return;
    while (fscanf(file, "%95s %" SCNd64, name, &value) == 2) double_set(name, value);
    fclose(file);
}

/* This also runs at exit, beside threads that still make calls, so the lock is never given back. */
__attribute__((destructor)) static void stop(void) {
    core_lock();
    streams_stop();
    regions_stop();
}
