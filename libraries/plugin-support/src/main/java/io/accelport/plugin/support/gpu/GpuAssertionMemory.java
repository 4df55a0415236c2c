package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.spi.kernel.AssertionMemory;

/** Assertion records in mapped host memory, which unlike managed memory never moves to a device that may then fail. */
public final class GpuAssertionMemory implements AssertionMemory {
    private final GpuCalls calls;
    private final CallChecks checks;
    private final int flags;

    /**
     * Wraps a driver's calls.
     *
     * @param coherenceFlags what the driver needs so that a kernel's writes do not stay in its caches
     */
    public GpuAssertionMemory(GpuCalls calls, CallChecks checks, int coherenceFlags) {
        this.calls = calls;
        this.checks = checks;
        flags = GpuCalls.HOST_PORTABLE | GpuCalls.HOST_MAPPED | coherenceFlags;
    }

    @Override
    public long allocateAssertions(int device) {
        return checks.longFrom(device, "allocateHost", out -> calls.allocateHost(out, BYTES, flags));
    }

    @Override
    public long assertionsOnDevice(int device, long hostAddress) {
        return checks.longFrom(device, "hostAddressOnDevice", out -> calls.hostAddressOnDevice(out, hostAddress, 0));
    }

    @Override
    public void freeAssertions(int device, long hostAddress) {
        checks.check(calls.freeHost(hostAddress), device, "freeHost");
    }
}
