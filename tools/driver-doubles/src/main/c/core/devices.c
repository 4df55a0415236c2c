/* Devices, their reference counts, peers, and each thread's stack of contexts. */
#include "internal.h"

enum { CONTEXT_DEPTH = 64 };

Device devices[MAX_DEVICES];
Traits traits;

static bool initialized;
static _Thread_local Handle contexts[CONTEXT_DEPTH];
static _Thread_local int context_depth;
static _Thread_local int chosen_device = ANY_DEVICE;

static void device_close(int device) {
    Device *state = &devices[device];
    device_drain(device);
    objects_abandon(device, state->fault == OK);
    state->open = state->open_for_good = false;
    state->peers = 0;
}

void driver_loaded(Traits vendor_traits) {
    LOCKED;
    traits = vendor_traits;
}

/* A test keeps the core loaded to read its counts, but a driver that was unloaded remembers nothing. */
void driver_unloaded(void) {
    LOCKED;
    tally("unloads");
    initialized = false;
    for (int device = 0; device < MAX_DEVICES; device++) devices[device].open = devices[device].open_for_good = false;
}

bool driver_initialized(void) {
    return initialized;
}

void driver_set_initialized(bool now) {
    if (now != initialized) tally(now ? "initializations" : "finalizations");
    initialized = now;
}

int device_count(void) {
    return (int)setting("devices", 2);
}

Status device_check(int device) {
    return device >= 0 && device < device_count() ? OK : BAD_DEVICE;
}

Status device_usable(int device) {
    return devices[device].fault;
}

size_t device_capacity(void) {
    return (size_t)setting("capacity", INT64_C(8) << 30);
}

size_t device_free_bytes(int device) {
    size_t capacity = device_capacity(), used = devices[device].used_bytes;
    return used < capacity ? capacity - used : 0;
}

static Handle device_open(int device) {
    Device *state = &devices[device];
    if (!state->primary_context) {
        Object *context = object_new(sizeof *context, CONTEXT, device);
        context->builtin = true;
        state->primary_context = context->handle;
    }
    if (!state->open) objects_abandon(device, state->fault == OK); /* Left by a driver that was unloaded. */
    state->open = true;
    return state->primary_context;
}

Handle device_open_for_good(int device) {
    devices[device].open_for_good = true;
    return device_open(device);
}

Handle device_retain(int device) {
    devices[device].references++;
    return device_open(device);
}

Status device_release(int device) {
    Device *state = &devices[device];
    if (!state->references) return violation(NO_CONTEXT, "device %d was released more often than retained", device);
    if (--state->references == 0 && !state->open_for_good) device_close(device);
    return OK;
}

int device_references(int device) {
    return devices[device].references;
}

void device_reset(int device) {
    devices[device].references = 0;
    device_close(device);
}

bool peer_possible(int device, int peer) {
    return device != peer && setting("peers", 1);
}

bool peer_enabled(int device, int peer) {
    return devices[device].peers >> peer & 1;
}

Status peer_enable(int device, int peer, bool enabled) {
    TRY(device_check(peer));
    if (!peer_possible(device, peer)) return NO_PEER;
    if (peer_enabled(device, peer) == enabled) return enabled ? PEER_ENABLED : PEER_DISABLED;
    devices[device].peers ^= 1u << peer;
    return OK;
}

int thread_device(void) {
    return chosen_device;
}

void thread_set_device(int device) {
    chosen_device = device;
}

Handle context_create(int device) {
    device_retain(device);
    return ((Object *)object_new(sizeof(Object), CONTEXT, device))->handle;
}

Status context_destroy(Handle handle) {
    Object *context;
    if (object_find(handle, CONTEXT, ANY_DEVICE, &context)) return NO_CONTEXT;
    if (context->builtin) return violation(NO_CONTEXT, "a device's own context cannot be destroyed");
    int device = context->device;
    if (context_current() == handle) context_depth--;
    object_delete(context);
    return device_release(device);
}

Status context_device(Handle handle, int *device) {
    Object *context = object_peek(handle, CONTEXT);
    if (!context) return handle ? CONTEXT_GONE : NO_CONTEXT;
    *device = context->device;
    return devices[*device].open ? OK : CONTEXT_GONE;
}

Handle context_current(void) {
    return context_depth ? contexts[context_depth - 1] : 0;
}

Status context_push(Handle context) {
    if (!object_peek(context, CONTEXT)) return violation(NO_CONTEXT, "that is not a context");
    if (context_depth == CONTEXT_DEPTH) return violation(BAD_VALUE, "contexts are pushed and never popped");
    contexts[context_depth++] = context;
    return OK;
}

Status context_pop(Handle *context) {
    if (!context_depth) return violation(NO_CONTEXT, "there is no context to pop");
    *context = contexts[--context_depth];
    return OK;
}

Status context_set(Handle context) {
    if (context && !object_peek(context, CONTEXT)) return violation(NO_CONTEXT, "that is not a context");
    if (context_depth) context_depth--;
    return context ? context_push(context) : OK;
}

Status context_bound(int *device) {
    Status status = context_device(context_current(), device);
    if (status) return violation(status, "this thread has no live context");
    return device_usable(*device);
}

int64_t double_used_bytes(int device) {
    LOCKED;
    return (int64_t)devices[device].used_bytes;
}

int double_references(int device) {
    LOCKED;
    return devices[device].references;
}

int double_is_open(int device) {
    LOCKED;
    return devices[device].open;
}
