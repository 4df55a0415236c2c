package io.accelport.vendortests;

import io.accelport.doubles.Vendor;

/** The names, in each vendor's library, of the functions that the tests count or break. */
record VendorCalls(
        String initialize,
        String countDevices,
        String allocate,
        String queryEvent,
        String setBinding,
        String collectives,
        String asyncError,
        int outOfMemory) {

    static VendorCalls of(Vendor vendor) {
        return switch (vendor) {
            case CUDA ->
                new VendorCalls(
                        "cuInit",
                        "cuDeviceGetCount",
                        "cuMemAlloc_v2",
                        "cuEventQuery",
                        "cuCtxSetCurrent",
                        "libnccl.so.2",
                        "ncclCommGetAsyncError",
                        2);
            case HIP ->
                new VendorCalls(
                        "hipInit",
                        "hipGetDeviceCount",
                        "hipMalloc",
                        "hipEventQuery",
                        "hipSetDevice",
                        "librccl.so.1",
                        "ncclCommGetAsyncError",
                        2);
            case BANG ->
                new VendorCalls(
                        "cnInit",
                        "cnrtGetDeviceCount",
                        "cnrtMalloc",
                        "cnrtQueryNotifier",
                        "cnrtSetDevice",
                        "libcncl.so",
                        "cnclGetCommAsyncError",
                        100100);
            case NPU ->
                new VendorCalls(
                        "aclInit",
                        "aclrtGetDeviceCount",
                        "aclrtMallocAlign32",
                        "aclrtQueryEventStatus",
                        "aclrtSetCurrentContext",
                        "libhccl.so",
                        "HcclGetCommAsyncError",
                        207001);
        };
    }
}
