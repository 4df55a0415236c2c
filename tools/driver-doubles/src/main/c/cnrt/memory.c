/* CNRT's allocation, copies, fills and IPC. */
#include "bang_double.h"

enum { HOST_TO_DEVICE, WITHIN_DEVICE, DEVICE_TO_HOST, HOST_TO_HOST, PEER_TO_PEER, NO_DIRECTION };

int cnrtMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    ENTER_BOUND;
    EXPECT(free_bytes && total_bytes);
    *free_bytes = device_free_bytes(device);
    *total_bytes = device_capacity();
    return 0;
}

int cnrtMalloc(Address *address, size_t bytes) {
    ENTER_BOUND;
    return bang_code(memory_allocate(device, bytes, address));
}

/* Nothing says that it waits for queued work. */
int cnrtFree(Address address) {
    ENTER_BOUND;
    if (setting("free_waits", 0)) CHECK(device_synchronize(device));
    return address ? bang_code(memory_free(device, address)) : 0;
}

int cnrtHostMalloc(void **host, size_t bytes) {
    ENTER_BOUND;
    EXPECT(host);
    *host = NULL;
    return bytes ? bang_code(pinned_allocate(device, bytes, false, host)) : 0;
}

int cnrtFreeHost(void *host) {
    ENTER_BOUND;
    return bang_code(pinned_free(host));
}

int cnrtMmap(Address address, void **host, size_t bytes) {
    ENTER_BOUND;
    if (!setting("mapped_memory", 1)) return BANG_UNSUPPORTED;
    return bang_code(memory_map_to_host(device, address, bytes, host));
}

int cnrtMunmap(void *host, size_t bytes) {
    ENTER_BOUND;
    return bang_code(memory_unmap_from_host(host, bytes));
}

static int copy_peer(int device, Stream *queue, End target, End source, size_t bytes) {
    CHECK(device_check(target.place));
    CHECK(device_check(source.place));
    if (!peer_possible(target.place, source.place)) return violation(BANG_BAD_ARGUMENT, "the two ends are not peers");
    return bang_code(copy(device, queue, target, source, bytes));
}

static int copy_towards(int device, Stream *queue, Address target, Address source, size_t bytes, int direction) {
    if (direction < HOST_TO_DEVICE || direction > NO_DIRECTION || (queue && direction == HOST_TO_HOST)) {
        return CNRT_BAD_DIRECTION;
    }
    if (direction == PEER_TO_PEER) {
        return copy_peer(device, queue, END(target, memory_device(target)), END(source, memory_device(source)), bytes);
    }
    int to = direction == HOST_TO_DEVICE || direction == WITHIN_DEVICE ? device : ON_HOST;
    int from = direction == DEVICE_TO_HOST || direction == WITHIN_DEVICE ? device : ON_HOST;
    if (direction == NO_DIRECTION) to = from = INFERRED;
    return bang_code(copy(device, queue, END(target, to), END(source, from), bytes));
}

int cnrtMemcpy(Address target, Address source, size_t bytes, int direction) {
    ENTER_BOUND;
    return copy_towards(device, NULL, target, source, bytes, direction);
}

#define ASYNCHRONOUS_COPY(name)                                                          \
    int name(Address target, Address source, size_t bytes, Handle handle, int direction) { \
        ENTER_QUEUE(handle);                                                             \
        return copy_towards(device, queue, target, source, bytes, direction);            \
    }

ASYNCHRONOUS_COPY(cnrtMemcpyAsync)
ASYNCHRONOUS_COPY(cnrtMemcpyAsync_V2)
ASYNCHRONOUS_COPY(cnrtMemcpyAsync_V3)

int cnrtMemcpyPeer(Address target, int target_device, Address source, int source_device, size_t bytes) {
    ENTER_BOUND;
    return copy_peer(device, NULL, END(target, target_device), END(source, source_device), bytes);
}

int cnrtMemcpyPeerAsync(Address target, int target_device, Address source, int source_device, size_t bytes, Handle handle) {
    ENTER_QUEUE(handle);
    return copy_peer(device, queue, END(target, target_device), END(source, source_device), bytes);
}

int cnrtMemset(Address address, int value, size_t bytes) {
    ENTER_BOUND;
    return bang_code(fill(device, NULL, address, value, bytes));
}

int cnrtMemsetAsync(Address address, int value, size_t bytes, Handle handle) {
    ENTER_QUEUE(handle);
    return bang_code(fill(device, queue, address, value, bytes));
}

int cnrtAcquireMemHandle(uint64_t *handle, Address address) {
    ENTER_BOUND;
    EXPECT(handle);
    if (ipc_is_exported(address)) return violation(BANG_NOT_PERMITTED, "an allocation gives its handle only once");
    return bang_code(ipc_export(device, address, false, handle));
}

int cnrtMapMemHandle(Address *address, uint64_t handle, int flags) {
    ENTER_BOUND;
    EXPECT(flags == 0);
    return bang_code(ipc_import(device, handle, true, address));
}

int cnrtUnMapMemHandle(Address address) {
    ENTER_BOUND;
    return bang_code(ipc_close_import(device, address));
}
