/* CNNL's handles, each tied to a queue that has to outlive it. */
#include "../cnrt/bang_double.h"

enum { NOT_INITIALIZED = 1, BAD_PARAMETER = 3 };

typedef struct {
    Object object;
    Handle queue;
} Cnnl;

/* Also declares `cnnl`. */
#define ENTER_HANDLE(handle)                                    \
    ENTER;                                                      \
    int device;                                                 \
    Cnnl *cnnl;                                                 \
    if (bang_runtime_device(&device)) return NOT_INITIALIZED;   \
    if (object_find(handle, LIBRARY_HANDLE, device, &cnnl)) return BAD_PARAMETER

int cnnlCreate(Handle *handle) {
    ENTER;
    int device;
    if (bang_runtime_device(&device)) return NOT_INITIALIZED;
    if (!handle) return BAD_PARAMETER;
    *handle = ((Cnnl *)object_new(sizeof(Cnnl), LIBRARY_HANDLE, device))->object.handle;
    return 0;
}

int cnnlSetQueue(Handle handle, Handle queue) {
    ENTER_HANDLE(handle);
    Stream *found;
    if (bang_queue(device, queue, &found)) return BAD_PARAMETER;
    cnnl->queue = queue;
    return 0;
}

int cnnlGetQueue(Handle handle, Handle *queue) {
    ENTER_HANDLE(handle);
    if (!queue) return BAD_PARAMETER;
    *queue = cnnl->queue;
    return 0;
}

int cnnlDestroy(Handle handle) {
    ENTER_HANDLE(handle);
    if (cnnl->queue > LEGACY_QUEUE && !object_peek(cnnl->queue, STREAM)) violation(0, "its queue was destroyed first");
    object_delete(&cnnl->object);
    return 0;
}

const char *cnnlGetErrorString(unsigned status) {
    static const char *const TEXTS[] = {"success",        "not initialized",    "allocation failed",
                                        "bad parameter",  "internal error",     "wrong architecture",
                                        "execution failed", "not supported",    "numerical overflow"};
    return status < sizeof TEXTS / sizeof *TEXTS ? TEXTS[status] : "unknown status";
}
