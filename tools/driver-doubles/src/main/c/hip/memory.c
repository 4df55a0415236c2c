/* HIP's allocation, copies, fills and IPC. */
#include "hip_double.h"

hipError_t hipMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    ENTER_BOUND;
    if (free_bytes) *free_bytes = device_free_bytes(device);
    if (total_bytes) *total_bytes = device_capacity();
    return hipSuccess;
}

hipError_t hipMalloc(void **address, size_t bytes) {
    ENTER_BOUND;
    EXPECT(address);
    *address = NULL;
    return bytes ? hip_code(memory_allocate(device, bytes, (Address *)address)) : hipSuccess;
}

hipError_t hipFree(void *address) {
    ENTER_BOUND;
    if (!address) return hipSuccess;
    CHECK(device_synchronize(device));
    return hip_code(memory_free(device, (Address)address));
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t *base, size_t *bytes, hipDeviceptr_t address) {
    ENTER_BOUND;
    return hip_code(memory_range((Address)address, (Address *)base, bytes));
}

hipError_t hipHostMalloc(void **host, size_t bytes, unsigned flags) {
    ENTER_BOUND;
    unsigned coherence = hipHostMallocCoherent | hipHostMallocNonCoherent;
    EXPECT((flags & ~coherence) < 2 * hipHostMallocWriteCombined && (flags & coherence) != coherence);
    return hip_code(pinned_allocate(device, bytes, flags & hipHostMallocMapped && setting("mapped_memory", 1), host));
}

hipError_t hipHostFree(void *host) {
    ENTER_BOUND;
    return hip_code(pinned_free(host));
}

hipError_t hipHostRegister(void *host, size_t bytes, unsigned flags) {
    ENTER_BOUND;
    EXPECT(flags < 2 * hipHostRegisterMapped);
    return hip_code(pinned_register(device, host, bytes, flags & hipHostRegisterMapped));
}

hipError_t hipHostUnregister(void *host) {
    ENTER_BOUND;
    return hip_code(pinned_unregister(host));
}

hipError_t hipHostGetDevicePointer(void **address, void *host, unsigned flags) {
    ENTER_BOUND;
    EXPECT(flags == 0);
    return hip_code(pinned_on_device(host, (Address *)address));
}

static hipError_t copy_of_kind(int device, Stream *stream, void *target, const void *source, size_t bytes, int kind) {
    if (kind < hipMemcpyHostToHost || kind > hipMemcpyDefault) return hipErrorInvalidMemcpyDirection;
    int to = kind == hipMemcpyHostToDevice || kind == hipMemcpyDeviceToDevice ? device : ON_HOST;
    int from = kind == hipMemcpyDeviceToHost || kind == hipMemcpyDeviceToDevice ? device : ON_HOST;
    if (kind == hipMemcpyDefault) to = from = INFERRED;
    return hip_code(copy(device, stream, END(target, to), END(source, from), bytes));
}

hipError_t hipMemcpyAsync(void *target, const void *source, size_t bytes, hipMemcpyKind kind, hipStream_t handle) {
    ENTER_STREAM(handle);
    return copy_of_kind(device, stream, target, source, bytes, kind);
}

static hipError_t copy_peer(int device, Stream *stream, End target, End source, size_t bytes) {
    CHECK(device_check(target.place));
    CHECK(device_check(source.place));
    return hip_code(copy(device, stream, target, source, bytes));
}

hipError_t hipMemcpyPeerAsync(void *target, int target_device, const void *source, int source_device, size_t bytes,
                              hipStream_t handle) {
    ENTER_STREAM(handle);
    return copy_peer(device, stream, END(target, target_device), END(source, source_device), bytes);
}

hipError_t hipMemsetAsync(void *address, int value, size_t bytes, hipStream_t handle) {
    ENTER_STREAM(handle);
    /* Before 6.4 the size is checked against one mapping, and not against the reservation. */
    Address base;
    size_t extent;
    if (hip_version() < 60400000 && memory_range((Address)address, &base, &extent) == OK && mapped_bytes_at(base)) {
        if ((Address)address + bytes > base + extent) return hipErrorInvalidValue;
    }
    return hip_code(fill(device, stream, (Address)address, value, bytes));
}

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t *handle, void *address) {
    ENTER_BOUND;
    uint64_t key;
    EXPECT(handle);
    CHECK(ipc_export(device, (Address)address, false, &key));
    ipc_pack(key, handle, sizeof *handle);
    return hipSuccess;
}

hipError_t hipIpcOpenMemHandle(void **address, hipIpcMemHandle_t handle, unsigned flags) {
    ENTER_BOUND;
    uint64_t key;
    unsigned lazy_peer_access = hip_version() < 60000000 ? 0 : 1;
    EXPECT(flags == lazy_peer_access);
    CHECK(ipc_unpack(&handle, sizeof handle, &key));
    return hip_code(ipc_import(device, key, true, (Address *)address));
}

hipError_t hipIpcCloseMemHandle(void *address) {
    ENTER_BOUND;
    return hip_code(ipc_close_import(device, (Address)address));
}
