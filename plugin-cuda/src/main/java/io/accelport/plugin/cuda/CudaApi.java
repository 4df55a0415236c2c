package io.accelport.plugin.cuda;

import io.accelport.plugin.support.ByValue;
import io.accelport.plugin.support.OptionalSymbol;
import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.gpu.GpuCalls;

/**
 * The CUDA driver API, from CUDA 11 on. Each suffix is chosen: the plain name is often an older call with 32-bit sizes,
 * and the highest suffix is sometimes a newer one with more arguments.
 */
interface CudaApi extends GpuCalls {
    int ATTRIBUTE_MOST_THREADS = 1;
    int ATTRIBUTE_WARP_SIZE = 10;
    int ATTRIBUTE_MULTIPROCESSORS = 16;
    int ATTRIBUTE_CAN_MAP_HOST_MEMORY = 19;
    int ATTRIBUTE_UNIFIED_ADDRESSING = 41;
    int ATTRIBUTE_CAPABILITY_MAJOR = 75;
    int ATTRIBUTE_CAPABILITY_MINOR = 76;
    int ATTRIBUTE_MOST_SHARED_BYTES = 97;
    int ATTRIBUTE_VIRTUAL_MEMORY = 102;
    int ATTRIBUTE_IPC = 125;
    int KERNEL_MOST_THREADS = 0;
    int KERNEL_STATIC_SHARED_BYTES = 1;
    int KERNEL_MOST_DYNAMIC_SHARED_BYTES = 8;
    int JIT_ERROR_LOG = 5;
    int JIT_ERROR_LOG_BYTES = 6;
    int IPC_LAZY_PEER_ACCESS = 1;
    int LAUNCH_END = 0;

    int cuInit(int flags);

    int cuDriverGetVersion(long versionOut);

    int cuGetErrorName(int status, long textOut);

    int cuGetErrorString(int status, long textOut);

    int cuDeviceGetCount(long countOut);

    int cuDeviceGet(long deviceOut, int ordinal);

    int cuDeviceGetName(long nameOut, int length, int device);

    @Symbol("cuDeviceTotalMem_v2")
    int cuDeviceTotalMem(long bytesOut, int device);

    int cuDeviceGetAttribute(long valueOut, int attribute, int device);

    int cuDevicePrimaryCtxRetain(long contextOut, int device);

    @Symbol("cuDevicePrimaryCtxRelease_v2")
    int cuDevicePrimaryCtxRelease(int device);

    int cuCtxGetCurrent(long contextOut);

    int cuCtxSetCurrent(long context);

    @Override
    @Symbol("cuCtxSynchronize")
    int synchronizeDevice();

    @Override
    @Symbol("cuCtxGetStreamPriorityRange")
    int priorityRange(long leastOut, long greatestOut);

    @Override
    @Symbol("cuStreamCreateWithPriority")
    int createStream(long streamOut, int flags, int priority);

    @Override
    @Symbol("cuStreamDestroy_v2")
    int destroyStream(long stream);

    @Override
    @Symbol("cuStreamQuery")
    int queryStream(long stream);

    @Override
    @Symbol("cuStreamSynchronize")
    int synchronizeStream(long stream);

    @Override
    @Symbol("cuStreamWaitEvent")
    int waitForEvent(long stream, long event, int flags);

    @Override
    @Symbol("cuEventCreate")
    int createEvent(long eventOut, int flags);

    @Override
    @Symbol("cuEventRecord")
    int recordEvent(long event, long stream);

    @Override
    @Symbol("cuEventQuery")
    int queryEvent(long event);

    @OptionalSymbol
    int cuThreadExchangeStreamCaptureMode(long modeInOut);

    @OptionalSymbol
    int cuLaunchHostFunc(long stream, long function, long data);

    @Override
    @Symbol("cuEventSynchronize")
    int synchronizeEvent(long event);

    @Override
    @Symbol({"cuEventElapsedTime_v2", "cuEventElapsedTime"})
    int elapsedTime(long millisecondsOut, long start, long end);

    @Override
    @Symbol("cuEventDestroy_v2")
    int destroyEvent(long event);

    @Symbol("cuMemAlloc_v2")
    int cuMemAlloc(long addressOut, long bytes);

    @Symbol("cuMemFree_v2")
    int cuMemFree(long address);

    @Override
    @Symbol("cuMemGetInfo_v2")
    int memoryInfo(long freeOut, long totalOut);

    @Symbol("cuMemcpyHtoDAsync_v2")
    int cuMemcpyHtoDAsync(long target, long source, long bytes, long stream);

    @Symbol("cuMemcpyDtoHAsync_v2")
    int cuMemcpyDtoHAsync(long target, long source, long bytes, long stream);

    @Symbol("cuMemcpyDtoDAsync_v2")
    int cuMemcpyDtoDAsync(long target, long source, long bytes, long stream);

    int cuMemsetD8Async(long address, int unsignedByte, long bytes, long stream);

    @Override
    @Symbol("cuMemHostAlloc")
    int allocateHost(long addressOut, long bytes, int flags);

    @Override
    @Symbol("cuMemFreeHost")
    int freeHost(long address);

    @Override
    @Symbol("cuMemHostRegister_v2")
    int registerHost(long address, long bytes, int flags);

    @Override
    @Symbol("cuMemHostUnregister")
    int unregisterHost(long address);

    @Override
    @Symbol("cuMemHostGetDevicePointer_v2")
    int hostAddressOnDevice(long addressOut, long hostAddress, int flags);

    int cuDeviceCanAccessPeer(long answerOut, int device, int peer);

    int cuCtxEnablePeerAccess(long peerContext, int flags);

    int cuMemcpyPeerAsync(long target, long targetContext, long source, long sourceContext, long bytes, long stream);

    @Override
    @Symbol("cuIpcGetMemHandle")
    int exportMemory(long handleOut, long address);

    @Override
    @Symbol("cuIpcOpenMemHandle_v2")
    int importMemory(long addressOut, @ByValue(IPC_HANDLE_BYTES) long handle, int flags);

    @Override
    @Symbol("cuIpcCloseMemHandle")
    int closeImport(long address);

    @Override
    @OptionalSymbol
    @Symbol("cuMemGetAddressRange_v2")
    int addressRange(long startOut, long bytesOut, long address);

    @Override
    @Symbol("cuModuleLoadData")
    int loadModule(long moduleOut, long image);

    @OptionalSymbol
    int cuModuleLoadDataEx(long moduleOut, long image, int optionCount, long options, long values);

    @Override
    @Symbol("cuModuleUnload")
    int unloadModule(long module);

    @Override
    @Symbol("cuModuleGetFunction")
    int findKernel(long kernelOut, long module, long name);

    @OptionalSymbol
    int cuFuncGetAttribute(long valueOut, int attribute, long kernel);

    @OptionalSymbol
    int cuFuncGetParamInfo(long kernel, long index, long offsetOut, long bytesOut);

    @OptionalSymbol
    int cuFuncSetAttribute(long kernel, int attribute, int value);

    @Override
    @Symbol("cuLaunchKernel")
    int launch(
            long kernel,
            int gridX,
            int gridY,
            int gridZ,
            int blockX,
            int blockY,
            int blockZ,
            int sharedBytes,
            long stream,
            long pointers,
            long extra);
}
