/*
 * The model of an accelerator that all doubles share. A vendor's files only translate its ABI into these calls.
 *
 * One lock guards everything. ENTER takes it for a whole driver call, and every function here expects it to be held.
 * Waiting and moving bytes release it for a while, so an object may be gone after either.
 *
 * A violation is a misuse that a real driver might answer with a crash or with wrong bytes. It is logged for the test
 * to read, and the call fails where it still can.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_DEVICES = 16, PAGE_GRANULARITY = 2 << 20 };

typedef uint64_t Address;
typedef uint64_t Handle;

/* Zero is success, a negative value is named below, and a positive one is already a vendor's code. */
typedef int Status;
enum {
    OK = 0,
    BAD_VALUE = -1,
    BAD_DEVICE = -2,
    BAD_HANDLE = -3,
    BAD_ADDRESS = -4,
    BAD_IMAGE = -5,
    WRONG_DEVICE = -6,
    NO_CONTEXT = -7,
    CONTEXT_GONE = -8,
    NO_MEMORY = -9,
    NO_HOST_MEMORY = -10,
    NOT_READY = -11,
    NOT_FOUND = -12,
    NOT_PERMITTED = -13,
    NOT_RECORDED = -14,
    NOT_TIMED = -15,
    NO_PEER = -16,
    PEER_ENABLED = -17,
    PEER_DISABLED = -18,
    REGISTERED = -19,
    NOT_REGISTERED = -20,
    ILLEGAL_ACCESS = -21,
    ASSERTION = -22,
    CAPTURE_FORBIDS = -23,
    CAPTURE_INVALIDATED = -24,
};

#define TRY(call)                  \
    do {                           \
        Status tried_ = (call);    \
        if (tried_) return tried_; \
    } while (0)

#define REQUIRE(condition)                  \
    do {                                    \
        if (!(condition)) return BAD_VALUE; \
    } while (0)

/* calls.c */

int core_lock(void);
void core_unlock(const int *unused);
Status call_begin(const char *function);
const char *call_name(void);
Status violation(Status result, const char *format, ...) __attribute__((format(printf, 2, 3)));
void tally(const char *counter);
int64_t setting(const char *name, int64_t otherwise);

#define LOCKED __attribute__((cleanup(core_unlock))) const int locked_ = core_lock()

/* Opens an exported function: takes the lock, counts the call and returns a fault that a test asked for. */
#define ENTER \
    LOCKED;   \
    TRY(call_begin(__func__))

/* objects.c: everything that can leak. A handle is never given out twice. */

typedef enum {
    CONTEXT,
    STREAM,
    EVENT,
    MEMORY,
    RESERVATION,
    PAGE,
    MODULE,
    KERNEL,
    COMMUNICATOR,
    GRAPH,
    EXECUTABLE,
    LIBRARY_HANDLE,
} Kind;

typedef struct Object Object;
struct Object {
    Kind kind;
    int device;
    Handle handle;
    bool builtin;              /* The driver's own, so never a leak. */
    void (*dispose)(Object *); /* Frees it once its handle is gone. */
};

enum { ANY_DEVICE = -1 };

void *object_new(size_t bytes, Kind kind, int device);
void object_adopt(Object *object, Kind kind, int device);
void object_delete(Object *object);
void object_abandon(Object *object);
void *object_peek(Handle handle, Kind kind);
Status object_find(Handle handle, Kind kind, int device, void *found);

/* devices.c */

typedef struct {
    size_t alignment;          /* Allocations get this much and no more. */
    size_t kernel_overrun;     /* How far kernels read past their range. */
    bool pageable_copies_block;
    bool default_stream_joins; /* The default stream and blocking streams wait for each other. */
    bool callers_poll_events;  /* So a thread that keeps querying one event counts as waiting for it. */
    bool faults_stay_on_stream;
    bool faults_report_once; /* And only through a wait for the stream or the device. */
} Traits;

void driver_loaded(Traits traits);
void driver_unloaded(void);
bool driver_initialized(void);
void driver_set_initialized(bool initialized);

int device_count(void);
Status device_check(int device);
Status device_usable(int device);
size_t device_capacity(void);
size_t device_free_bytes(int device);
Handle device_open_for_good(int device);
Handle device_retain(int device);
Status device_release(int device);
int device_references(int device);
void device_reset(int device);
bool peer_possible(int device, int peer);
bool peer_enabled(int device, int peer);
Status peer_enable(int device, int peer, bool enabled);

/* For a runtime that keeps a device for each thread in place of a context. ANY_DEVICE until it is set. */
int thread_device(void);
void thread_set_device(int device);

Handle context_create(int device);
Status context_destroy(Handle context);
Status context_device(Handle context, int *device);
Handle context_current(void);
Status context_set(Handle context);
Status context_push(Handle context);
Status context_pop(Handle *context);
Status context_bound(int *device);

/* streams.c */

typedef struct Stream Stream;

/* A place in a stream's work. One without a stream has always been reached. */
typedef struct {
    Stream *stream;
    uint64_t position;
} Mark;

typedef struct Task Task;
struct Task {
    Status (*run)(Task *); /* A failure becomes the device's or the stream's fault. */
    Mark after;
    bool blocks; /* May wait for the outside world, so only the stream's own thread runs it. */
    /* The rest is set by stream_submit. */
    Task *next;
    Mark place;
    int device;
    int64_t due;
    uint64_t queued_at;
};

Handle stream_create(int device, int priority, bool joins_default);
Status stream_find(int device, Handle handle, Stream **stream);
Stream *stream_default(int device);
Stream *stream_per_thread(int device);
int stream_priority(const Stream *stream);
bool stream_has_had_work(const Stream *stream);
void stream_stop_on_fault(Stream *stream, bool stop);
Status stream_destroy(int device, Handle handle);
int streams_live(int device);
Mark stream_submit(Stream *stream, const Task *task, size_t task_bytes);
Status stream_call(Stream *stream, void (*function)(void *), void *data);
Status mark_await(Mark mark);
void mark_polled(Mark mark);
void mark_await_for(Mark mark, int millis);
Status stream_query(Stream *stream);
Status stream_synchronize(Stream *stream);
Status device_synchronize(int device);

/* capture.c */

Status capture_exchange_mode(int *mode);
Status capture_begin(int device, Stream *stream, int mode);
Status capture_end(Stream *stream, Handle *graph);
/* Returns 0 without a capture, 1 during one, and 2 once that is invalidated. */
int capture_status(Stream *stream, const Handle **last_node, size_t *count);
Status graph_instantiate(int device, Handle graph, Handle *executable);
Status graph_launch(int device, Handle graph, Kind kind, Stream *stream);
Status graph_destroy(int device, Handle graph, Kind kind);

/* events.c */

typedef struct {
    Object object;
    unsigned flags; /* The vendor's own. */
    bool timed;
    Mark mark;
    Handle captured_in; /* The graph whose capture took its last record, or 0. */
    int64_t nanos;
} Event;

Handle event_create(int device, unsigned flags, bool timed);
Status event_destroy(int device, Handle event);
Status event_record(int device, Handle event, Stream *stream);
Status event_hold_back(Handle event, Stream *stream);
Status event_query(Handle event);
Status event_synchronize(Handle event);
Status event_elapsed(Handle start, Handle end, float *milliseconds);

/* memory.c */

Status memory_allocate(int device, size_t bytes, Address *address);
Status memory_allocate_managed(int device, size_t bytes, Address *address);
Status memory_free(int device, Address address);
Status memory_range(Address address, Address *base, size_t *bytes);
bool memory_is_on_device(Address address);
int memory_device(Address address);
Status pinned_allocate(int device, size_t bytes, bool mapped, void **host);
Status pinned_free(void *host);
Status pinned_register(int device, void *host, size_t bytes, bool mapped);
Status pinned_unregister(void *host);
Status pinned_on_device(void *host, Address *address);
Status pinned_alias(int device, void *host, Address *address);
Status memory_map_to_host(int device, Address address, size_t bytes, void **host);
Status memory_unmap_from_host(void *host, size_t bytes);

/* copies.c */

enum { ON_HOST = -1, INFERRED = -2 };

/* One end of a copy. Its place is one of the two above, or the device that reaches it. */
typedef struct {
    Address address;
    int place;
} End;

#define END(address, place) ((End){(Address)(uintptr_t)(address), (place)})

/* Without a stream these two act at once, whatever is queued. */
Status copy(int device, Stream *stream, End target, End source, size_t bytes);
Status fill(int device, Stream *stream, Address address, int value, size_t bytes);
Status range_check(int device, Address address, size_t bytes, bool writing);
Status task_read(const Task *task, void *target, Address source, size_t bytes);
Status task_write(const Task *task, Address target, const void *source, size_t bytes);

/* paging.c */

Status address_reserve(int device, size_t bytes, size_t alignment, Address *address);
Status address_free(Address address, size_t bytes);
size_t reserved_bytes_at(Address address);
size_t mapped_bytes_at(Address address);
Status page_create(int device, size_t bytes, Handle *page);
Status page_release(Handle page);
enum { MAP_USABLE = 1, MAP_ONCE = 2, MAP_OWN_RESERVATION = 4 };
Status page_map(Address address, size_t bytes, Handle page, unsigned rules);
Status page_unmap(Address address, size_t bytes);
/* Returns false where nothing is mapped. */
bool page_get_access(Address address, int device, bool *read, bool *write);
Status page_set_access(Address address, size_t bytes, int device, bool read, bool write);

/* ipc.c: a key is what another process needs to find an allocation. */

Status ipc_export(int device, Address address, bool restricted, uint64_t *key);
bool ipc_is_exported(Address address);
Status ipc_allow(uint64_t key, int process);
int ipc_process_id(void);
Status ipc_import(int device, uint64_t key, bool enable_peer, Address *address);
Status ipc_close_import(int device, Address address);
bool ipc_is_remote(Address address);
Status ipc_close_key(uint64_t key);
void ipc_pack(uint64_t key, void *handle, size_t bytes);
Status ipc_unpack(const void *handle, size_t bytes, uint64_t *key);

/* modules.c and kernels.c */

enum { MAX_PARAMETERS = 256, MAX_NAME = 96 };

typedef struct {
    Object object;
    Handle module;
    char name[MAX_NAME];
    int parameters;
    unsigned char sizes[MAX_PARAMETERS];
    unsigned short offsets[MAX_PARAMETERS];
    int shared_limit; /* 0 until the caller asks for another than the usual one. */
} Kernel;

typedef struct {
    unsigned grid[3], block[3], shared_bytes, kind;
} Shape;

Status module_load(int device, const char *image, size_t limit, Handle *module);
Status module_load_ptx(int device, const char *text, Handle *module);
Status module_load_cubin(int device, const char *image, Handle *module);
Status module_unload(int device, Handle module);
Status module_kernel(int device, Handle module, const char *name, Handle *kernel);
Status launch_packed(int device, Stream *stream, Handle kernel, Shape shape, const void *packed, size_t bytes);
Status launch(int device, Stream *stream, Handle kernel, Shape shape, void **pointers, void **extra, uintptr_t end);
Status launch_in_place_of(int device, Handle executable, Handle node, Handle kernel, Shape shape, void **pointers,
                          void **extra, uintptr_t end);
