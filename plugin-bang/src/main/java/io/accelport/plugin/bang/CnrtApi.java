package io.accelport.plugin.bang;

import io.accelport.plugin.support.OptionalSymbol;
import io.accelport.plugin.support.Symbol;
import org.jspecify.annotations.Nullable;

/** CNRT, from release 5 on. Several calls take their arguments in another order than CUDA's do. */
interface CnrtApi {
    int ATTRIBUTE_CAPABILITY_MAJOR = 0x01;
    int ATTRIBUTE_CAPABILITY_MINOR = 0x02;
    int ATTRIBUTE_CLUSTERS = 0x205;
    int ATTRIBUTE_CORES_PER_CLUSTER = 0x206;
    int HOST_TO_DEVICE = 0;
    int DEVICE_TO_DEVICE = 1;
    int DEVICE_TO_HOST = 2;

    /** The flag that turns all timing off is missing from CNRT 6.0. */
    int NOTIFIER_WITHOUT_SOFTWARE_TIMING = 2;

    int cnrtGetLibVersion(long majorOut, long minorOut, long patchOut);

    @Nullable
    String cnrtGetErrorName(int status);

    @Nullable
    String cnrtGetErrorStr(int status);

    int cnrtGetLastError();

    int cnrtGetDeviceCount(long countOut);

    int cnrtGetDevice(long deviceOut);

    int cnrtSetDevice(int ordinal);

    int cnrtDeviceGetAttribute(long valueOut, int attribute, int ordinal);

    int cnrtSyncDevice();

    int cnrtDeviceGetQueuePriorityRange(long leastOut, long greatestOut);

    int cnrtQueueCreate(long queueOut);

    int cnrtQueueCreateWithPriority(long queueOut, int flags, int priority);

    int cnrtQueueDestroy(long queue);

    @OptionalSymbol
    int cnrtThreadExchangeQueueCaptureMode(long modeInOut);

    int cnrtQueueQuery(long queue);

    int cnrtQueueSync(long queue);

    int cnrtQueueWaitNotifier(long notifier, long queue, int flags);

    int cnrtNotifierCreateWithFlags(long notifierOut, int flags);

    int cnrtPlaceNotifier(long notifier, long queue);

    int cnrtQueryNotifier(long notifier);

    int cnrtWaitNotifier(long notifier);

    int cnrtNotifierElapsedTime(long start, long end, long millisecondsOut);

    int cnrtNotifierDestroy(long notifier);

    int cnrtMemGetInfo(long freeOut, long totalOut);

    int cnrtMalloc(long addressOut, long bytes);

    int cnrtFree(long address);

    int cnrtHostMalloc(long addressOut, long bytes);

    int cnrtFreeHost(long address);

    @Symbol({"cnrtMemcpyAsync_V3", "cnrtMemcpyAsync_V2", "cnrtMemcpyAsync"})
    int cnrtMemcpyAsync(long target, long source, long bytes, long queue, int direction);

    int cnrtMemsetAsync(long address, int value, long bytes, long queue);

    int cnrtGetPeerAccessibility(long answerOut, int device, int peer);

    int cnrtMemcpyPeerAsync(long target, int targetDevice, long source, int sourceDevice, long bytes, long queue);

    int cnrtAcquireMemHandle(long handleOut, long address);

    int cnrtMapMemHandle(long addressOut, long handle, int flags);

    int cnrtUnMapMemHandle(long address);
}
