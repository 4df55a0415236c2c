/* CUDA's initialization, devices, contexts and peers. */
#include <stdio.h>

#include "cuda_double.h"

__attribute__((constructor)) static void loaded(void) {
    driver_loaded((Traits){.alignment = 256, .default_stream_joins = true});
}

__attribute__((destructor)) static void unloaded(void) {
    driver_unloaded();
}

CUresult cuInit(unsigned flags) {
    ENTER;
    EXPECT(flags == 0);
    if (!device_count()) return CUDA_ERROR_NO_DEVICE;
    driver_set_initialized(true);
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) {
    ENTER;
    EXPECT(version);
    *version = (int)setting("version", CUDA_VERSION);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    ENTER_INITIALIZED;
    EXPECT(count);
    *count = device_count();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    ENTER_INITIALIZED;
    EXPECT(device);
    CHECK(device_check(ordinal));
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
    ENTER_INITIALIZED;
    EXPECT(name && length > 0);
    CHECK(device_check(device));
    snprintf(name, (size_t)length, "CUDA test double %d", device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) {
    ENTER_INITIALIZED;
    EXPECT(bytes);
    CHECK(device_check(device));
    *bytes = device_capacity();
    return CUDA_SUCCESS;
}

static int attribute_value(CUdevice_attribute attribute) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return 1024;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return 99 << 10;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 4;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return (int)setting("capability_major", 8);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return 6;
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING: return 1;
    case CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED: return (int)setting("ipc", 1);
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS: return (int)setting("mapped_memory", 1);
    case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED: return (int)setting("virtual_memory", 1);
    default: return -1;
    }
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    ENTER_INITIALIZED;
    CHECK(device_check(device));
    EXPECT(value && attribute_value(attribute) >= 0);
    *value = attribute_value(attribute);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    ENTER_INITIALIZED;
    EXPECT(context);
    CHECK(device_check(device));
    *context = (CUcontext)device_retain(device);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
    ENTER_INITIALIZED;
    CHECK(device_check(device));
    return cuda_code(device_release(device));
}

/* The header of each release hides all versions of this call but one. */
CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) {
    ENTER_INITIALIZED;
    EXPECT(context && flags <= CU_CTX_FLAGS_MASK);
    CHECK(device_check(device));
    *context = (CUcontext)context_create(device);
    return cuda_code(context_push((Handle)*context));
}

CUresult cuCtxDestroy(CUcontext context) {
    ENTER_INITIALIZED;
    return cuda_code(context_destroy((Handle)context));
}

CUresult cuCtxSetCurrent(CUcontext context) {
    ENTER_INITIALIZED;
    return cuda_code(context_set((Handle)context));
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    ENTER_INITIALIZED;
    EXPECT(context);
    *context = (CUcontext)context_current();
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
    ENTER_INITIALIZED;
    return cuda_code(context_push((Handle)context));
}

CUresult cuCtxPopCurrent(CUcontext *context) {
    ENTER_INITIALIZED;
    Handle popped;
    CHECK(context_pop(&popped));
    if (context) *context = (CUcontext)popped;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
    ENTER_INITIALIZED;
    EXPECT(device);
    return cuda_code(context_device(context_current(), device));
}

CUresult cuCtxSynchronize(void) {
    ENTER_BOUND;
    return cuda_code(device_synchronize(device));
}

CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext context) {
    ENTER_INITIALIZED;
    EXPECT(device);
    return cuda_code(context_device(context ? (Handle)context : context_current(), device));
}

CUresult cuCtxSynchronize_v2(CUcontext context) {
    ENTER_INITIALIZED;
    int device;
    CHECK(context_device(context ? (Handle)context : context_current(), &device));
    return cuda_code(device_synchronize(device));
}

CUresult cuDeviceCanAccessPeer(int *possible, CUdevice device, CUdevice peer) {
    ENTER_INITIALIZED;
    EXPECT(possible);
    CHECK(device_check(device));
    CHECK(device_check(peer));
    *possible = peer_possible(device, peer);
    return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext context, unsigned flags) {
    ENTER_BOUND;
    int peer;
    EXPECT(flags == 0);
    CHECK(context_device((Handle)context, &peer));
    return cuda_code(peer_enable(device, peer, true));
}

CUresult cuCtxDisablePeerAccess(CUcontext context) {
    ENTER_BOUND;
    int peer;
    CHECK(context_device((Handle)context, &peer));
    return cuda_code(peer_enable(device, peer, false));
}
