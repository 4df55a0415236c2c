/* What the libraries of the BANG double share. Cambricon's headers are not public, so the declarations are our own. */
#pragma once

#include "../core/core.h"

enum {
    BANG_NOT_READY = 1,
    BANG_NOT_INITIALIZED = 100002,
    BANG_NO_DEVICE = 100004,
    BANG_BAD_DEVICE = 100005,
    BANG_BAD_ARGUMENT = 100006,
    BANG_NO_HOST_MEMORY = 100010,
    BANG_BAD_HANDLE = 100014,
    BANG_UNSUPPORTED = 100050,
    BANG_NOT_PERMITTED = 100051,
    BANG_QUEUE_FAILED = 100060,
    BANG_NO_MEMORY = 100100,
    BANG_BAD_ADDRESS = 100102,
    BANG_ASSERTION = 100128,
    BANG_KERNEL_FAULT = 100131,
    BANG_BAD_CONTEXT = 100201,
    BANG_BAD_BINARY = 100300,
    BANG_NOT_FOUND = 100301,
    CNRT_BAD_DIRECTION = 632013,
    CNRT_DRIVER_CALL_FAILED = 632015,
    CNRT_NO_CONTEXT = 632019,
};

enum { PER_THREAD_QUEUE = 1, LEGACY_QUEUE = 2, CLUSTERS = 8, CORES_PER_CLUSTER = 4 };

static inline int driver_code(Status status) {
    switch (status) {
    case BAD_VALUE:
    case BAD_ADDRESS:
    case NOT_TIMED: return BANG_BAD_ARGUMENT;
    case BAD_DEVICE: return BANG_BAD_DEVICE;
    case BAD_HANDLE:
    case WRONG_DEVICE: return BANG_BAD_HANDLE;
    case BAD_IMAGE: return BANG_BAD_BINARY;
    case NO_CONTEXT:
    case CONTEXT_GONE: return BANG_BAD_CONTEXT;
    case NO_MEMORY: return BANG_NO_MEMORY;
    case NO_HOST_MEMORY: return BANG_NO_HOST_MEMORY;
    case NOT_READY: return (int)setting("busy_code", BANG_NOT_READY);
    case NOT_FOUND: return BANG_NOT_FOUND;
    case CAPTURE_FORBIDS:
    case CAPTURE_INVALIDATED:
    case NOT_PERMITTED: return BANG_NOT_PERMITTED;
    case NOT_RECORDED: return CNRT_DRIVER_CALL_FAILED;
    case NO_PEER: return BANG_UNSUPPORTED;
    case ILLEGAL_ACCESS: return BANG_KERNEL_FAULT;
    case ASSERTION: return BANG_ASSERTION;
    default: return status < 0 ? BANG_BAD_ARGUMENT : status;
    }
}

#ifdef BANG_DRIVER
#define bang_code driver_code
#else
/* CNRT has its own code for only three of the faults that CNDrv tells apart. */
static inline int bang_code(Status status) {
    enum { ECC = 100016, FIRST_FAULT = 100121, TRAP = 100132, USER_TRAP = 100133, LAST_FAULT = 100200 };
    int code = driver_code(status);
    bool is_fault = code == ECC || (code >= FIRST_FAULT && code <= LAST_FAULT);
    return is_fault && code != BANG_ASSERTION && code != TRAP && code != USER_TRAP ? CNRT_DRIVER_CALL_FAILED : code;
}
#endif

static inline const char *bang_text(int code) {
    switch (code) {
    case 0: return "success";
    case BANG_NOT_READY: return "not ready";
    case BANG_NOT_INITIALIZED: return "the driver is not initialized";
    case BANG_NO_DEVICE: return "no device was found";
    case BANG_BAD_DEVICE: return "invalid device";
    case BANG_BAD_ARGUMENT: return "invalid argument";
    case BANG_NO_HOST_MEMORY: return "out of host memory";
    case BANG_BAD_HANDLE: return "invalid handle";
    case BANG_UNSUPPORTED: return "not supported";
    case BANG_NOT_PERMITTED: return "not permitted";
    case BANG_QUEUE_FAILED: return "earlier work on the queue failed";
    case BANG_NO_MEMORY: return "out of device memory";
    case BANG_BAD_ADDRESS: return "invalid device address";
    case BANG_ASSERTION: return "a device-side assertion failed";
    case BANG_KERNEL_FAULT: return "a kernel faulted";
    case BANG_BAD_CONTEXT: return "invalid context";
    case BANG_BAD_BINARY: return "invalid kernel binary";
    case BANG_NOT_FOUND: return "the name was not found";
    case CNRT_BAD_DIRECTION: return "invalid copy direction";
    case CNRT_DRIVER_CALL_FAILED: return "a driver call failed";
    case CNRT_NO_CONTEXT: return "no context";
    default: return "unknown error";
    }
}

static inline Status bang_queue(int device, Handle handle, Stream **queue) {
    if (handle != PER_THREAD_QUEUE) return stream_find(device, handle == LEGACY_QUEUE ? 0 : handle, queue);
    *queue = stream_per_thread(device);
    return OK;
}

static inline int bang_version(int64_t version, int *major, int *minor, int *patch) {
    if (!major || !minor || !patch) return BANG_BAD_ARGUMENT;
    *major = (int)(version / 10000);
    *minor = (int)(version / 100 % 100);
    *patch = (int)(version % 100);
    return 0;
}

/* The device that cnrtSetDevice chose for this thread. CNDrv has a context of its own. */
static inline Status bang_runtime_device(int *device) {
    *device = thread_device();
    if (*device == ANY_DEVICE) return violation(CNRT_NO_CONTEXT, "this thread has set no device");
    device_open_for_good(*device);
    return device_usable(*device);
}

/* Returns from an exported function unless the core's call succeeds. */
#define CHECK(call) TRY(bang_code(call))

#define EXPECT(condition) CHECK((condition) ? OK : BAD_VALUE)

/* For CNRT. Also declares `device`. */
#define ENTER_BOUND \
    ENTER;          \
    int device;     \
    CHECK(bang_runtime_device(&device))

/* Also declares `queue`. */
#define ENTER_QUEUE(handle) \
    ENTER_BOUND;            \
    Stream *queue;          \
    CHECK(bang_queue(device, handle, &queue))
