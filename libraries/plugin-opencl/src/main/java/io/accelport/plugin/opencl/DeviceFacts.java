package io.accelport.plugin.opencl;

import io.accelport.spi.DeviceProperties;

/** What the driver says about one device, all of which it tells without a context. */
record DeviceFacts(
        long platform,
        long id,
        String driver,
        DeviceProperties properties,
        boolean isCpu,
        long svmCapabilities,
        long largestAllocation,
        long localBytes,
        boolean hasCompiler,
        boolean hasPriorities) {

    /** PoCL's drivers for the CPU start each command as it is queued. */
    boolean needsFlush() {
        return !(isCpu && driver.startsWith("Portable Computing Language "));
    }

    boolean hasSvm(long capability) {
        return (svmCapabilities & capability) != 0;
    }
}
