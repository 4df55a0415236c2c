package io.accelport.plugin.bang;

/** CNDrv. It names a device by a 64-bit handle, and not by its ordinal. */
interface CndrvApi {
    int ATTRIBUTE_VIRTUAL_MEMORY = 0x30b;

    int cnInit(int flags);

    int cnGetErrorName(int status, long textOut);

    int cnGetErrorString(int status, long textOut);

    int cnDeviceGet(long deviceOut, int ordinal);

    int cnDeviceGetName(long nameOut, int length, long device);

    int cnDeviceTotalMem(long bytesOut, long device);

    int cnDeviceGetAttribute(long valueOut, int attribute, long device);

    int cnSharedContextAcquire(long contextOut, long device);

    int cnSharedContextRelease(long device);

    int cnCtxGetCurrent(long contextOut);

    int cnCtxSetCurrent(long context);

    int cnCtxSync();

    int cnQueryQueue(long queue);

    int cnQueryNotifier(long notifier);

    int cnModuleLoadFatBinary(long image, long moduleOut);

    int cnModuleUnload(long module);

    int cnModuleGetKernel(long module, long name, long kernelOut);

    int cnInvokeKernel(
            long kernel, int x, int y, int z, int kernelClass, int reserved, long queue, long pointers, long extra);
}
