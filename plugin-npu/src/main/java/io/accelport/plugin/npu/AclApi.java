package io.accelport.plugin.npu;

import io.accelport.plugin.support.OptionalSymbol;
import io.accelport.plugin.support.Symbol;
import org.jspecify.annotations.Nullable;

/** The part of AscendCL that every backend needs. Each capability that may be absent declares its own. */
interface AclApi {
    int ATTRIBUTE_AI_CORES = 101;
    int ATTRIBUTE_VECTOR_CORES = 201;
    int ATTRIBUTE_TOTAL_BYTES = 301;

    /** Chips without it answer for their ordinary memory. */
    int HIGH_BANDWIDTH_MEMORY = 1;

    /** The two queries disagree about which number means finished. */
    int STREAM_COMPLETE = 0;

    int EVENT_COMPLETE = 1;

    /** An event's flags turn features on. */
    int EVENT_FOR_WAITING = 0x1;

    int EVENT_FOR_TIMING = 0x8;
    int HUGE_PAGES_FIRST = 0;
    int GIGANTIC_PAGES_ONLY = 6;
    int HOST_TO_DEVICE = 1;
    int DEVICE_TO_HOST = 2;
    int DEVICE_TO_DEVICE = 3;
    int REGISTER_MAPPED = 0x2;
    int STOP_ON_FAILURE = 1;
    int VERSION_TEXT_BYTES = 128;

    int aclInit(long configPath);

    int aclFinalize();

    @OptionalSymbol
    int aclFinalizeReference(long remainingOut);

    @Nullable
    String aclGetRecentErrMsg();

    /** Deprecated in favour of the next one. */
    @OptionalSymbol
    int aclrtGetVersion(long majorOut, long minorOut, long patchOut);

    @OptionalSymbol
    int aclsysGetVersionStr(long packageName, long textOut);

    int aclrtGetDeviceCount(long countOut);

    @Nullable
    String aclrtGetSocName();

    @OptionalSymbol
    int aclrtGetDeviceInfo(int device, int attribute, long valueOut);

    int aclrtSetDevice(int device);

    int aclrtResetDevice(int device);

    int aclrtGetCurrentContext(long contextOut);

    int aclrtSetCurrentContext(long context);

    int aclrtSynchronizeDevice();

    int aclrtCreateStream(long streamOut);

    @OptionalSymbol
    int aclrtCreateStreamWithConfig(long streamOut, int priority, int flags);

    @OptionalSymbol
    int aclrtDeviceGetStreamPriorityRange(long leastOut, long greatestOut);

    @OptionalSymbol
    int aclrtSetStreamFailureMode(long stream, long mode);

    int aclrtDestroyStream(long stream);

    @OptionalSymbol
    int aclrtDestroyStreamForce(long stream);

    @OptionalSymbol
    int aclmdlRICaptureThreadExchangeMode(long modeInOut);

    int aclrtStreamQuery(long stream, long stateOut);

    int aclrtSynchronizeStream(long stream);

    int aclrtStreamWaitEvent(long stream, long event);

    /** Only events from this call can be recorded again. */
    int aclrtCreateEventExWithFlag(long eventOut, int flags);

    int aclrtRecordEvent(long event, long stream);

    int aclrtQueryEventStatus(long event, long stateOut);

    int aclrtSynchronizeEvent(long event);

    int aclrtEventElapsedTime(long millisecondsOut, long start, long end);

    int aclrtDestroyEvent(long event);

    int aclrtGetMemInfo(int memory, long freeOut, long totalOut);

    /** The plain call adds 32 bytes that the core has added already, which can cost a whole page. */
    @Symbol({"aclrtMallocAlign32", "aclrtMalloc"})
    int aclrtMalloc(long addressOut, long bytes, int policy);

    int aclrtFree(long address);

    int aclrtMallocHost(long addressOut, long bytes);

    int aclrtFreeHost(long address);

    @OptionalSymbol
    int aclrtHostRegisterV2(long address, long bytes, int flags);

    @OptionalSymbol
    int aclrtHostUnregister(long address);

    int aclrtMemcpy(long target, long capacity, long source, long bytes, int direction);

    int aclrtMemcpyAsync(long target, long capacity, long source, long bytes, int direction, long stream);

    int aclrtMemsetAsync(long address, long capacity, int value, long bytes, long stream);

    int aclrtDeviceCanAccessPeer(long answerOut, int device, int peer);

    int aclrtDeviceEnablePeerAccess(int peer, int flags);
}
