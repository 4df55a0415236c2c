package io.accelport.plugin.hip;

import io.accelport.plugin.support.ByValue;
import io.accelport.plugin.support.OptionalSymbol;
import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.gpu.GpuCalls;
import org.jspecify.annotations.Nullable;

/** The HIP runtime, from release 5 on. Its attribute numbers and its launch marker are not CUDA's. */
interface HipApi extends GpuCalls {
    int ATTRIBUTE_CAN_MAP_HOST_MEMORY = 3;
    int ATTRIBUTE_CAPABILITY_MAJOR = 23;
    int ATTRIBUTE_MOST_THREADS = 56;
    int ATTRIBUTE_CAPABILITY_MINOR = 61;
    int ATTRIBUTE_MULTIPROCESSORS = 63;
    int ATTRIBUTE_MOST_SHARED_BYTES = 74;
    int ATTRIBUTE_WARP_SIZE = 87;
    int ATTRIBUTE_VIRTUAL_MEMORY = 89;
    int KERNEL_MOST_THREADS = 0;
    int HOST_TO_DEVICE = 1;
    int DEVICE_TO_HOST = 2;
    int DEVICE_TO_DEVICE = 3;
    int HOST_COHERENT = 0x40000000;
    int LAUNCH_END = 3;

    int hipInit(int flags);

    int hipRuntimeGetVersion(long versionOut);

    @Nullable
    String hipGetErrorName(int status);

    @Nullable
    String hipGetErrorString(int status);

    int hipGetLastError();

    int hipGetDeviceCount(long countOut);

    int hipGetDevice(long deviceOut);

    int hipSetDevice(int device);

    int hipDeviceGetName(long nameOut, int length, int device);

    int hipDeviceTotalMem(long bytesOut, int device);

    int hipDeviceGetAttribute(long valueOut, int attribute, int device);

    @OptionalSymbol
    int hipGetDeviceProperties(long propertiesOut, int device);

    @OptionalSymbol
    int hipFuncGetAttribute(long valueOut, int attribute, long kernel);

    int hipMalloc(long addressOut, long bytes);

    int hipFree(long address);

    int hipMemcpyAsync(long target, long source, long bytes, int direction, long stream);

    int hipMemsetAsync(long address, int value, long bytes, long stream);

    int hipDeviceCanAccessPeer(long answerOut, int device, int peer);

    int hipDeviceEnablePeerAccess(int peer, int flags);

    int hipMemcpyPeerAsync(long target, int targetDevice, long source, int sourceDevice, long bytes, long stream);

    @Override
    @Symbol("hipDeviceSynchronize")
    int synchronizeDevice();

    @Override
    @Symbol("hipDeviceGetStreamPriorityRange")
    int priorityRange(long leastOut, long greatestOut);

    @Override
    @Symbol("hipStreamCreateWithPriority")
    int createStream(long streamOut, int flags, int priority);

    @Override
    @Symbol("hipStreamDestroy")
    int destroyStream(long stream);

    @Override
    @Symbol("hipStreamQuery")
    int queryStream(long stream);

    @Override
    @Symbol("hipStreamSynchronize")
    int synchronizeStream(long stream);

    @Override
    @Symbol("hipStreamWaitEvent")
    int waitForEvent(long stream, long event, int flags);

    @Override
    @Symbol("hipEventCreateWithFlags")
    int createEvent(long eventOut, int flags);

    @Override
    @Symbol("hipEventRecord")
    int recordEvent(long event, long stream);

    @Override
    @Symbol("hipEventQuery")
    int queryEvent(long event);

    @OptionalSymbol
    int hipThreadExchangeStreamCaptureMode(long modeInOut);

    @OptionalSymbol
    int hipLaunchHostFunc(long stream, long function, long data);

    @Override
    @Symbol("hipEventSynchronize")
    int synchronizeEvent(long event);

    @Override
    @Symbol("hipEventElapsedTime")
    int elapsedTime(long millisecondsOut, long start, long end);

    @Override
    @Symbol("hipEventDestroy")
    int destroyEvent(long event);

    @Override
    @Symbol("hipMemGetInfo")
    int memoryInfo(long freeOut, long totalOut);

    @Override
    @Symbol("hipHostMalloc")
    int allocateHost(long addressOut, long bytes, int flags);

    @Override
    @Symbol("hipHostFree")
    int freeHost(long address);

    @Override
    @Symbol("hipHostRegister")
    int registerHost(long address, long bytes, int flags);

    @Override
    @Symbol("hipHostUnregister")
    int unregisterHost(long address);

    @Override
    @Symbol("hipHostGetDevicePointer")
    int hostAddressOnDevice(long addressOut, long hostAddress, int flags);

    @Override
    @Symbol("hipIpcGetMemHandle")
    int exportMemory(long handleOut, long address);

    @Override
    @Symbol("hipIpcOpenMemHandle")
    int importMemory(long addressOut, @ByValue(IPC_HANDLE_BYTES) long handle, int flags);

    @Override
    @Symbol("hipIpcCloseMemHandle")
    int closeImport(long address);

    @Override
    @OptionalSymbol
    @Symbol("hipMemGetAddressRange")
    int addressRange(long startOut, long bytesOut, long address);

    @Override
    @Symbol("hipModuleLoadData")
    int loadModule(long moduleOut, long image);

    @Override
    @Symbol("hipModuleUnload")
    int unloadModule(long module);

    @Override
    @Symbol("hipModuleGetFunction")
    int findKernel(long kernelOut, long module, long name);

    @Override
    @Symbol("hipModuleLaunchKernel")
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
