/* CUDA's allocation, copies, fills and IPC. */
#include "cuda_double.h"

CUresult cuMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    ENTER_BOUND;
    if (free_bytes) *free_bytes = device_free_bytes(device);
    if (total_bytes) *total_bytes = device_capacity();
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
    ENTER_BOUND;
    return cuda_code(memory_allocate(device, bytes, (Address *)address));
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags) {
    ENTER_BOUND;
    if (!setting("mapped_memory", 1)) return CUDA_ERROR_NOT_SUPPORTED;
    EXPECT(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST);
    return cuda_code(memory_allocate_managed(device, bytes, (Address *)address));
}

/* The header says only that it may wait for queued work. */
CUresult cuMemFree(CUdeviceptr address) {
    ENTER_BOUND;
    if (setting("free_waits", 0)) CHECK(device_synchronize(device));
    return address ? cuda_code(memory_free(device, address)) : CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange(CUdeviceptr *base, size_t *bytes, CUdeviceptr address) {
    ENTER_BOUND;
    return cuda_code(memory_range(address, (Address *)base, bytes));
}

CUresult cuMemHostAlloc(void **host, size_t bytes, unsigned flags) {
    ENTER_BOUND;
    EXPECT(flags < 2 * CU_MEMHOSTALLOC_WRITECOMBINED);
    return cuda_code(pinned_allocate(device, bytes, flags & CU_MEMHOSTALLOC_DEVICEMAP && setting("mapped_memory", 1), host));
}

CUresult cuMemFreeHost(void *host) {
    ENTER_BOUND;
    return cuda_code(pinned_free(host));
}

CUresult cuMemHostRegister(void *host, size_t bytes, unsigned flags) {
    ENTER_BOUND;
    EXPECT(flags < 2 * CU_MEMHOSTREGISTER_READ_ONLY);
    return cuda_code(pinned_register(device, host, bytes, flags & CU_MEMHOSTREGISTER_DEVICEMAP));
}

CUresult cuMemHostUnregister(void *host) {
    ENTER_BOUND;
    return cuda_code(pinned_unregister(host));
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *host, unsigned flags) {
    ENTER_BOUND;
    EXPECT(flags == 0);
    return cuda_code(pinned_on_device(host, (Address *)address));
}

static CUresult copy_and_wait(int device, End target, End source, size_t bytes) {
    CHECK(copy(device, stream_default(device), target, source, bytes));
    return cuda_code(stream_synchronize(stream_default(device)));
}

CUresult cuMemcpyHtoD(CUdeviceptr target, const void *source, size_t bytes) {
    ENTER_BOUND;
    return copy_and_wait(device, END(target, device), END(source, ON_HOST), bytes);
}

CUresult cuMemcpyDtoH(void *target, CUdeviceptr source, size_t bytes) {
    ENTER_BOUND;
    return copy_and_wait(device, END(target, ON_HOST), END(source, device), bytes);
}

/* Without the host at either end, the calls that sound synchronous are not. */
CUresult cuMemcpyDtoD(CUdeviceptr target, CUdeviceptr source, size_t bytes) {
    ENTER_STREAM(NULL);
    return cuda_code(copy(device, stream, END(target, device), END(source, device), bytes));
}

CUresult cuMemcpy(CUdeviceptr target, CUdeviceptr source, size_t bytes) {
    ENTER_BOUND;
    return copy_and_wait(device, END(target, INFERRED), END(source, INFERRED), bytes);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr target, const void *source, size_t bytes, CUstream handle) {
    ENTER_STREAM(handle);
    return cuda_code(copy(device, stream, END(target, device), END(source, ON_HOST), bytes));
}

CUresult cuMemcpyDtoHAsync(void *target, CUdeviceptr source, size_t bytes, CUstream handle) {
    ENTER_STREAM(handle);
    return cuda_code(copy(device, stream, END(target, ON_HOST), END(source, device), bytes));
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr target, CUdeviceptr source, size_t bytes, CUstream handle) {
    ENTER_STREAM(handle);
    return cuda_code(copy(device, stream, END(target, device), END(source, device), bytes));
}

CUresult cuMemcpyAsync(CUdeviceptr target, CUdeviceptr source, size_t bytes, CUstream handle) {
    ENTER_STREAM(handle);
    return cuda_code(copy(device, stream, END(target, INFERRED), END(source, INFERRED), bytes));
}

static CUresult copy_peer(int device, Stream *stream, CUdeviceptr target, CUcontext target_context, CUdeviceptr source,
                          CUcontext source_context, size_t bytes) {
    int target_device, source_device;
    CHECK(context_device((Handle)target_context, &target_device));
    CHECK(context_device((Handle)source_context, &source_device));
    return cuda_code(copy(device, stream, END(target, target_device), END(source, source_device), bytes));
}

CUresult cuMemcpyPeer(CUdeviceptr target, CUcontext target_context, CUdeviceptr source, CUcontext source_context,
                      size_t bytes) {
    ENTER_STREAM(NULL);
    return copy_peer(device, stream, target, target_context, source, source_context, bytes);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr target, CUcontext target_context, CUdeviceptr source, CUcontext source_context,
                           size_t bytes, CUstream handle) {
    ENTER_STREAM(handle);
    return copy_peer(device, stream, target, target_context, source, source_context, bytes);
}

CUresult cuMemsetD8(CUdeviceptr address, unsigned char value, size_t bytes) {
    ENTER_STREAM(NULL);
    return cuda_code(fill(device, stream, address, value, bytes));
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t bytes, CUstream handle) {
    ENTER_STREAM(handle);
    return cuda_code(fill(device, stream, address, value, bytes));
}

CUresult cuIpcGetMemHandle(CUipcMemHandle *handle, CUdeviceptr address) {
    ENTER_BOUND;
    uint64_t key;
    EXPECT(handle);
    CHECK(ipc_export(device, address, false, &key));
    ipc_pack(key, handle, sizeof *handle);
    return CUDA_SUCCESS;
}

CUresult cuIpcOpenMemHandle(CUdeviceptr *address, CUipcMemHandle handle, unsigned flags) {
    ENTER_BOUND;
    uint64_t key;
    EXPECT(flags == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    CHECK(ipc_unpack(&handle, sizeof handle, &key));
    return cuda_code(ipc_import(device, key, true, (Address *)address));
}

CUresult cuIpcCloseMemHandle(CUdeviceptr address) {
    ENTER_BOUND;
    return cuda_code(ipc_close_import(device, address));
}
