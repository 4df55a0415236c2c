/* The table of live objects, which checks handles and counts leaks. */
#include <inttypes.h>

#include "internal.h"

enum { SLOT_BITS = 24, KINDS = LIBRARY_HANDLE + 1 };

static const char *const KIND_NAMES[KINDS] = {"context", "stream", "event",        "memory", "reservation", "page",
                                              "module",  "kernel", "communicator", "graph",  "executable",  "library handle"};

static Object **slots;
static size_t *vacant;
static size_t slot_count, slot_capacity, vacant_count;
static int64_t abandoned[KINDS];

static size_t slot_of(Handle handle) {
    return (handle >> 4) & ((1u << SLOT_BITS) - 1);
}

static size_t take_slot(void) {
    if (vacant_count) return vacant[--vacant_count];
    if (slot_count == slot_capacity) {
        slot_capacity = slot_capacity ? 2 * slot_capacity : 256;
        slots = must(realloc(slots, slot_capacity * sizeof *slots));
        vacant = must(realloc(vacant, slot_capacity * sizeof *vacant));
    }
    return slot_count++;
}

void object_adopt(Object *object, Kind kind, int device) {
    /* Starts above 32 bits, so that a binding that truncates a handle is caught. */
    static uint64_t serial = 1 << 12;
    size_t slot = take_slot();
    *object = (Object){.kind = kind, .device = device, .handle = (++serial << SLOT_BITS | slot) << 4};
    slots[slot] = object;
}

void *object_new(size_t bytes, Kind kind, int device) {
    Object *object = must(calloc(1, bytes));
    object_adopt(object, kind, device);
    return object;
}

void object_delete(Object *object) {
    size_t slot = slot_of(object->handle);
    slots[slot] = NULL;
    vacant[vacant_count++] = slot;
    if (object->dispose) {
        object->dispose(object);
    } else {
        free(object);
    }
}

void *object_peek(Handle handle, Kind kind) {
    Object *object = slot_of(handle) < slot_count ? slots[slot_of(handle)] : NULL;
    return object && object->handle == handle && object->kind == kind ? object : NULL;
}

Status object_find(Handle handle, Kind kind, int device, void *found) {
    Object *object = object_peek(handle, kind);
    if (!object) return violation(BAD_HANDLE, "%#" PRIx64 " is not a live %s", handle, KIND_NAMES[kind]);
    if (device != ANY_DEVICE && object->device != device) {
        return violation(WRONG_DEVICE, "the %s belongs to device %d, but device %d is current", KIND_NAMES[kind],
                         object->device, device);
    }
    memcpy(found, &object, sizeof object);
    return OK;
}

Object *object_next(size_t *cursor) {
    while (*cursor < slot_count) {
        Object *object = slots[(*cursor)++];
        if (object) return object;
    }
    return NULL;
}

/* Deletes an object that goes on counting as a leak. */
void object_abandon(Object *object) {
    abandoned[object->kind] += !object->builtin;
    object_delete(object);
}

/* Destroying a context takes its objects with it, which must not hide that nobody released them. */
void objects_abandon(int device, bool leaked) {
    size_t cursor = 0;
    for (Object *object; (object = object_next(&cursor));) {
        if (object->device != device || object->kind == CONTEXT || (object->kind == STREAM && object->builtin)) continue;
        if (object->kind == MEMORY && region_is_host((Region *)object)) ((Region *)object)->backing->unmap = false;
        (leaked ? object_abandon : object_delete)(object);
    }
}

/* Writes a line "count kind" for each kind of object that is held. */
void double_leaks(char *text, size_t bytes) {
    LOCKED;
    int64_t counts[KINDS];
    memcpy(counts, abandoned, sizeof counts);
    size_t cursor = 0, used = 0;
    for (Object *object; (object = object_next(&cursor));) counts[object->kind] += !object->builtin;
    for (int device = 0; device < MAX_DEVICES; device++) counts[CONTEXT] += devices[device].references;
    text[0] = 0;
    for (int kind = 0; kind < KINDS && used < bytes; kind++) {
        if (!counts[kind]) continue;
        used += (size_t)snprintf(text + used, bytes - used, "%" PRId64 " %s\n", counts[kind], KIND_NAMES[kind]);
    }
}
