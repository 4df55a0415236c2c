/*
 * Streams. Each has a thread that runs a task once it has lagged for a while. A caller that waits runs the tasks that
 * it waits for by itself, and no others, so a missing dependency between two streams shows as wrong bytes.
 *
 * A destroyed stream keeps its memory and its thread for the next one, so a Mark stays valid for good.
 */
#include <time.h>

#include "internal.h"

struct Stream {
    Object object;
    Stream *next;
    Task *first, *last;
    uint64_t submitted, finished;
    int priority;
    bool joins_default, stops_device, has_had_work, destroyed, paused, running, has_thread, asleep;
    Status fault;
    pthread_t thread;
    pthread_cond_t wake;
};

typedef struct {
    Task task;
    void (*function)(void *);
    void *data;
} HostCall;

static Stream *streams;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER, caller_blocked = PTHREAD_COND_INITIALIZER;
static bool stopping;
static int blocked_callers;
static bool poller_held;

static struct timespec as_time(int64_t nanos) {
    return (struct timespec){nanos / 1000000000, nanos % 1000000000};
}

static Mark end_of(Stream *stream) {
    return (Mark){stream, stream->submitted};
}

bool mark_reached(Mark mark) {
    return !mark.stream || mark.stream->finished >= mark.position;
}

static bool can_advance(const Stream *stream) {
    return stream->first && !stream->running && !stream->paused && !devices[stream->object.device].paused &&
           mark_reached(stream->first->after);
}

static void advance(Stream *stream) {
    Task *task = stream->first;
    Device *device = &devices[task->device];
    stream->running = true;
    const char *caller = call_rename(NULL);
    Status status = task->run && !device->fault ? task->run(task) : OK;
    call_rename(caller);
    Status *fault = traits.faults_stay_on_stream && !stream->stops_device ? &stream->fault : &device->fault;
    if (!*fault) *fault = status;
    stream->first = task->next;
    stream->running = false;
    stream->finished++;
    free(task);
    pthread_cond_broadcast(&progress);
}

static void *serve(void *argument) {
    Stream *stream = argument;
    LOCKED;
    while (!stopping) {
        if (!stream->first) {
            stream->asleep = true;
            pthread_cond_wait(&stream->wake, &core_mutex);
        } else if (stream->first->due > now_nanos()) {
            struct timespec due = as_time(stream->first->due);
            pthread_cond_clockwait(&stream->wake, &core_mutex, CLOCK_MONOTONIC, &due);
        } else if (can_advance(stream)) {
            advance(stream);
        } else {
            pthread_cond_wait(&progress, &core_mutex);
        }
    }
    return NULL;
}

static void start_thread(Stream *stream) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 20);
    if (pthread_create(&stream->thread, &attributes, serve, stream)) must(NULL);
    pthread_attr_destroy(&attributes);
    pthread_setname_np(stream->thread, "double-stream");
    stream->has_thread = true;
}

static void retire(Object *object) {
    Stream *stream = (Stream *)object;
    stream->destroyed = true;
    stream->paused = false;
    pthread_cond_broadcast(&progress);
}

static Stream *stream_new(int device) {
    Stream *stream = streams;
    while (stream && !(stream->destroyed && !stream->first && !stream->fault && stream->object.device == device)) {
        stream = stream->next;
    }
    if (!stream) {
        stream = must(calloc(1, sizeof *stream));
        pthread_cond_init(&stream->wake, NULL);
        stream->next = streams;
        streams = stream;
    }
    object_adopt(&stream->object, STREAM, device);
    stream->object.dispose = retire;
    stream->destroyed = stream->joins_default = stream->stops_device = stream->has_had_work = false;
    stream->priority = 0;
    return stream;
}

Handle stream_create(int device, int priority, bool joins_default) {
    Stream *stream = stream_new(device);
    stream->priority = priority;
    stream->joins_default = joins_default;
    return stream->object.handle;
}

Status stream_find(int device, Handle handle, Stream **stream) {
    if (handle) return object_find(handle, STREAM, device, stream);
    *stream = stream_default(device);
    return OK;
}

static Stream *builtin(Stream **stream, int device) {
    if (!*stream) {
        *stream = stream_new(device);
        (*stream)->object.builtin = true;
    }
    return *stream;
}

Stream *stream_default(int device) {
    return builtin(&devices[device].default_stream, device);
}

Stream *stream_per_thread(int device) {
    static _Thread_local Stream *own[MAX_DEVICES];
    builtin(&own[device], device)->joins_default = true;
    return own[device];
}

int stream_priority(const Stream *stream) {
    return stream->priority;
}

bool stream_has_had_work(const Stream *stream) {
    return stream->has_had_work;
}

void stream_stop_on_fault(Stream *stream, bool stop) {
    stream->stops_device = stop;
}

Status stream_destroy(int device, Handle handle) {
    Object *stream;
    TRY(object_find(handle, STREAM, device, &stream));
    TRY(capture_forbids(capture_of((Stream *)stream), "destroying its stream"));
    object_delete(stream);
    return OK;
}

int streams_live(int device) {
    int count = 0;
    for (Stream *stream = streams; stream; stream = stream->next) {
        count += !stream->destroyed && stream->object.device == device;
    }
    return count;
}

static Mark append(Stream *stream, const Task *model, size_t bytes) {
    Task *task = memcpy(must(malloc(bytes)), model, bytes);
    task->next = NULL;
    task->device = stream->object.device;
    task->place = (Mark){stream, ++stream->submitted};
    task->due = now_nanos() + 1000 * setting("lag_micros", 200);
    task->queued_at = next_tick();
    *(stream->first ? &stream->last->next : &stream->first) = task;
    stream->last = task;
    stream->has_had_work = true;
    if (!stream->has_thread && !stopping) start_thread(stream);
    if (stream->asleep) pthread_cond_signal(&stream->wake);
    stream->asleep = false;
    return task->place;
}

static void follow(Stream *stream, Stream *other) {
    if (other && other->first) append(stream, &(Task){.after = end_of(other)}, sizeof(Task));
}

Mark stream_submit(Stream *stream, const Task *task, size_t task_bytes) {
    if (capture_of(stream)) {
        capture_add(capture_of(stream), task, task_bytes);
        return (Mark){NULL, 0};
    }
    Stream *default_stream = devices[stream->object.device].default_stream;
    if (traits.default_stream_joins && stream == default_stream) {
        for (Stream *other = streams; other; other = other->next) {
            if (other->joins_default && other->object.device == stream->object.device) follow(stream, other);
        }
    } else if (traits.default_stream_joins && stream->joins_default) {
        follow(stream, default_stream);
    }
    return append(stream, task, task_bytes);
}

static Status run_host_call(Task *task) {
    HostCall *call = (HostCall *)task;
    core_unlock(NULL);
    call->function(call->data);
    core_lock();
    return OK;
}

Status stream_call(Stream *stream, void (*function)(void *), void *data) {
    REQUIRE(function);
    HostCall call = {{.run = run_host_call, .blocks = true}, function, data};
    stream_submit(stream, &call.task, sizeof call);
    return OK;
}

Status mark_status(Mark mark) {
    if (!mark.stream) return OK;
    TRY(device_usable(mark.stream->object.device));
    if (!traits.faults_report_once) TRY(mark.stream->fault);
    return mark_reached(mark) ? OK : NOT_READY;
}

/* Runs the work that the mark needs, as far as a caller can. Returns the stream that holds it up, or null. */
static Stream *advance_towards(Mark mark) {
    while (!mark_reached(mark) && !devices[mark.stream->object.device].fault) {
        Stream *next = mark.stream;
        while (!mark_reached(next->first->after)) next = next->first->after.stream;
        if (!can_advance(next) || next->first->blocks) return next;
        advance(next);
    }
    return NULL;
}

void mark_polled(Mark mark) {
    enum { POLLS_OF_A_WAIT = 100 };
    static _Thread_local Mark last;
    static _Thread_local int polls;
    polls = mark.stream == last.stream && mark.position == last.position ? polls + (polls < POLLS_OF_A_WAIT) : 0;
    last = mark;
    Stream *next = polls == POLLS_OF_A_WAIT ? advance_towards(mark) : NULL;
    if (next && !next->running && !can_advance(next)) {
        poller_held = true;
        pthread_cond_broadcast(&caller_blocked);
    }
}

static void wait_until_reached(Mark mark) {
    for (Stream *next; (next = advance_towards(mark));) {
        bool held = !next->running && !can_advance(next);
        blocked_callers += held;
        if (held) pthread_cond_broadcast(&caller_blocked);
        pthread_cond_wait(&progress, &core_mutex);
        blocked_callers -= held;
    }
}

Status mark_await(Mark mark) {
    wait_until_reached(mark);
    return mark_status(mark);
}

void mark_await_for(Mark mark, int millis) {
    struct timespec deadline = as_time(now_nanos() + millis * INT64_C(1000000));
    while (!mark_reached(mark) && !pthread_cond_clockwait(&progress, &core_mutex, CLOCK_MONOTONIC, &deadline)) {}
}

Status stream_query(Stream *stream) {
    TRY(capture_forbids(capture_of(stream), "a query of its stream"));
    TRY(capture_permits_unsafe_call());
    return mark_status(end_of(stream));
}

static Status report_fault(Stream *stream) {
    Status fault = stream->fault;
    if (traits.faults_report_once) stream->fault = OK;
    return fault;
}

Status stream_synchronize(Stream *stream) {
    TRY(capture_forbids(capture_of(stream), "a wait for its stream"));
    TRY(capture_permits_unsafe_call());
    TRY(mark_await(end_of(stream)));
    return report_fault(stream);
}

void device_drain(int device) {
    uint64_t began = next_tick();
    for (Stream *stream = streams; stream; stream = stream->next) {
        while (stream->object.device == device && stream->first && stream->first->queued_at < began &&
               !devices[device].fault) {
            wait_until_reached(stream->first->place);
        }
    }
}

Status device_synchronize(int device) {
    TRY(capture_forbids_on(device, "a wait for the whole device"));
    device_drain(device);
    for (Stream *stream = streams; stream; stream = stream->next) {
        if (stream->object.device == device && !stream->destroyed) TRY(report_fault(stream));
    }
    return device_usable(device);
}

/* Afterwards work runs only when someone waits for it. */
void streams_stop(void) {
    if (stopping) return;
    stopping = true;
    pthread_cond_broadcast(&progress);
    for (Stream *stream = streams; stream; stream = stream->next) pthread_cond_signal(&stream->wake);
    Stream *all = streams;
    core_unlock(NULL);
    /* A host function that never returns must not keep the process from exiting. */
    struct timespec deadline = as_time(now_nanos() + INT64_C(5000000000));
    for (Stream *stream = all; stream; stream = stream->next) {
        if (stream->has_thread) pthread_clockjoin_np(stream->thread, NULL, CLOCK_MONOTONIC, &deadline);
    }
    core_lock();
}

void double_end_threads(void) {
    LOCKED;
    streams_stop();
}

void double_pause_device(int device, int paused) {
    LOCKED;
    devices[device].paused = paused;
    poller_held = false;
    for (Stream *stream = streams; stream && !paused; stream = stream->next) {
        if (stream->object.device == device) stream->paused = false;
    }
    pthread_cond_broadcast(&progress);
}

int double_pause_stream(Handle handle, int paused) {
    LOCKED;
    Stream *stream = object_peek(handle, STREAM);
    if (stream) stream->paused = paused;
    poller_held = false;
    pthread_cond_broadcast(&progress);
    return stream != NULL;
}

void double_lose_device(int device, int code) {
    LOCKED;
    if (!devices[device].fault) devices[device].fault = code;
    pthread_cond_broadcast(&progress);
}

int double_await_blocked_caller(int64_t nanos) {
    LOCKED;
    struct timespec deadline = as_time(now_nanos() + nanos);
    while (!blocked_callers && !poller_held &&
           !pthread_cond_clockwait(&caller_blocked, &core_mutex, CLOCK_MONOTONIC, &deadline)) {}
    return blocked_callers + poller_held;
}

int64_t double_queued_tasks(void) {
    LOCKED;
    uint64_t count = 0;
    for (Stream *stream = streams; stream; stream = stream->next) count += stream->submitted - stream->finished;
    return (int64_t)count;
}
