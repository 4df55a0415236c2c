/* Signals: 64-bit values that threads and queues wait on, and that can start a callback. */
#include <time.h>

#include "stand_in.h"

typedef struct Callback {
    struct Callback *next;
    hsa_signal_t signal;
    hsa_signal_condition_t condition;
    int64_t operand;
    hsa_amd_signal_handler function;
    void *argument;
} Callback;

typedef struct {
    amd_signal_t shared; /* HIP reads this part directly. */
    pthread_cond_t changed;
    bool has_had_callback;
} Signal;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t callback_may_be_due = PTHREAD_COND_INITIALIZER;
static Callback *callbacks;

void *new_zeroed(size_t bytes) {
    void *memory;
    if (posix_memalign(&memory, 64, bytes)) abort();
    return memset(memory, 0, bytes);
}

void start_thread(void *(*run)(void *), void *argument) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, argument)) abort();
    pthread_detach(thread);
}

uint64_t now_nanos(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * NANOS_PER_SECOND + (uint64_t)time.tv_nsec;
}

static Signal *signal_of(hsa_signal_t handle) {
    return (Signal *)handle.handle;
}

static bool holds(int64_t value, hsa_signal_condition_t condition, int64_t operand) {
    switch (condition) {
    case HSA_SIGNAL_CONDITION_EQ: return value == operand;
    case HSA_SIGNAL_CONDITION_NE: return value != operand;
    case HSA_SIGNAL_CONDITION_LT: return value < operand;
    default: return value >= operand;
    }
}

hsa_status_t hsa_signal_create(hsa_signal_value_t value, uint32_t count, const hsa_agent_t *users, hsa_signal_t *out) {
    Signal *signal = new_zeroed(sizeof *signal);
    signal->shared.value = value;
    pthread_cond_init(&signal->changed, NULL);
    out->handle = (uint64_t)signal;
    return OK;
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t value, uint32_t count, const hsa_agent_t *users,
                                   uint64_t attributes, hsa_signal_t *out) {
    return hsa_signal_create(value, count, users, out);
}

/* The memory stays for a while, because a queued barrier, or the thread that completed it, may still name the signal. */
hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
    enum { KEPT = 2048 };
    static Signal *destroyed[KEPT];
    static unsigned next;
    HOLD(mutex);
    free(destroyed[next]);
    destroyed[next] = signal_of(signal);
    next = (next + 1) % KEPT;
    return OK;
}

hsa_signal_value_t hsa_signal_load_relaxed(hsa_signal_t signal) {
    return __atomic_load_n(&signal_of(signal)->shared.value, __ATOMIC_ACQUIRE);
}

void hsa_signal_silent_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
    __atomic_store_n(&signal_of(signal)->shared.value, value, __ATOMIC_RELEASE);
}

static void announce(hsa_signal_t signal) {
    HOLD(mutex);
    pthread_cond_broadcast(&signal_of(signal)->changed);
    if (signal_of(signal)->has_had_callback) pthread_cond_signal(&callback_may_be_due);
}

void hsa_signal_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
    hsa_signal_silent_store_relaxed(signal, value);
    announce(signal);
}

void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
    hsa_signal_store_relaxed(signal, value);
}

void hsa_signal_add_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
    __atomic_add_fetch(&signal_of(signal)->shared.value, value, __ATOMIC_ACQ_REL);
    announce(signal);
}

void hsa_signal_subtract_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
    hsa_signal_add_relaxed(signal, -value);
}

void complete(hsa_signal_t signal, uint64_t start_nanos) {
    if (!signal.handle) return;
    signal_of(signal)->shared.start_ts = start_nanos;
    signal_of(signal)->shared.end_ts = now_nanos();
    hsa_signal_subtract_relaxed(signal, 1);
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t *time) {
    time->start = signal_of(signal)->shared.start_ts;
    time->end = signal_of(signal)->shared.end_ts;
    return OK;
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal, hsa_amd_profiling_async_copy_time_t *time) {
    time->start = signal_of(signal)->shared.start_ts;
    time->end = signal_of(signal)->shared.end_ts;
    return OK;
}

static int64_t await(hsa_signal_t signal, int64_t mask, hsa_signal_condition_t condition, int64_t operand,
                     uint64_t timeout_nanos) {
    uint64_t end = now_nanos() + (timeout_nanos < INT64_MAX / 2 ? timeout_nanos : INT64_MAX / 2);
    struct timespec deadline = {(time_t)(end / NANOS_PER_SECOND), (long)(end % NANOS_PER_SECOND)};
    HOLD(mutex);
    for (bool timed_out = false;;) {
        int64_t value = hsa_signal_load_relaxed(signal);
        if (timed_out || holds(value & mask, condition, operand)) return value;
        timed_out = pthread_cond_clockwait(&signal_of(signal)->changed, &mutex, CLOCK_MONOTONIC, &deadline);
    }
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t signal, hsa_signal_condition_t condition,
                                             hsa_signal_value_t operand, uint64_t timeout, hsa_wait_state_t hint) {
    return await(signal, -1, condition, operand, timeout);
}

void await_masked(hsa_signal_t signal, int64_t mask, hsa_signal_condition_t condition, int64_t operand) {
    if (signal.handle) await(signal, mask, condition, operand, UINT64_MAX);
}

void await_zero(hsa_signal_t signal) {
    await_masked(signal, -1, HSA_SIGNAL_CONDITION_EQ, 0);
}

static void add_callback(Callback *callback) {
    HOLD(mutex);
    Callback **end = &callbacks;
    while (*end) end = &(*end)->next;
    callback->next = NULL;
    *end = callback;
    signal_of(callback->signal)->has_had_callback = true;
    pthread_cond_signal(&callback_may_be_due);
}

static Callback *take_due_callback(void) {
    HOLD(mutex);
    for (;;) {
        for (Callback **link = &callbacks; *link; link = &(*link)->next) {
            Callback *callback = *link;
            if (holds(hsa_signal_load_relaxed(callback->signal), callback->condition, callback->operand)) {
                *link = callback->next;
                return callback;
            }
        }
        pthread_cond_wait(&callback_may_be_due, &mutex);
    }
}

/* As in the real library, one thread runs all callbacks, and one that returns true stays registered. */
static void *run_callbacks(void *unused) {
    for (;;) {
        Callback *callback = take_due_callback();
        if (callback->function(hsa_signal_load_relaxed(callback->signal), callback->argument)) {
            add_callback(callback);
        } else {
            free(callback);
        }
    }
    return NULL;
}

static void start_callback_thread(void) {
    start_thread(run_callbacks, NULL);
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t condition,
                                          hsa_signal_value_t operand, hsa_amd_signal_handler function, void *argument) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_callback_thread);
    Callback *callback = new_zeroed(sizeof *callback);
    *callback = (Callback){NULL, signal, condition, operand, function, argument};
    add_callback(callback);
    return OK;
}
