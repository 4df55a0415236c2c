package io.accelport.plugin.opencl;

import io.accelport.spi.kernel.AssertionMemory;

/** Fine-grained shared virtual memory, which the host reads without mapping it. */
final class OpenClAssertionMemory implements AssertionMemory {
    private final OpenClApi api;
    private final OpenClDevices devices;

    OpenClAssertionMemory(OpenClApi api, OpenClDevices devices) {
        this.api = api;
        this.devices = devices;
    }

    @Override
    public long allocateAssertions(int device) {
        // Without SVM atomics, the host is sure to see a failure only once its kernel has finished.
        boolean atomics = devices.facts(device).hasSvm(OpenClApi.CL_DEVICE_SVM_ATOMICS);
        long flags = OpenClApi.CL_MEM_READ_WRITE
                | OpenClApi.CL_MEM_SVM_FINE_GRAIN_BUFFER
                | (atomics ? OpenClApi.CL_MEM_SVM_ATOMICS : 0);
        long address = api.clSVMAlloc(devices.context(device), flags, BYTES, 0);
        if (address == 0) {
            throw OpenClMemory.refusal(device, BYTES, "clSVMAlloc refused fine-grained memory");
        }
        return address;
    }

    @Override
    public long assertionsOnDevice(int device, long hostAddress) {
        return hostAddress;
    }

    @Override
    public void freeAssertions(int device, long hostAddress) {
        api.clSVMFree(devices.context(device), hostAddress);
    }
}
