package io.accelport.plugin.host;

import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.DeviceKind;
import io.accelport.spi.DeviceProperties;

/** The host's devices. No call depends on a current device, so there is nothing to bind. */
final class HostDevices implements DeviceGuardProvider {
    private final int count;
    private final DeviceProperties properties;

    HostDevices(Machine machine, int cores) {
        count = machine.deviceCount();
        String architecture = System.getProperty("os.arch", "unknown");
        properties = DeviceProperties.of("Host CPU", machine.totalBytes())
                .withKind(DeviceKind.CPU)
                .withArchitecture(architecture)
                .withComputeUnits(cores)
                .withMaxAllocationBytes(machine.totalBytes())
                .withFp16(false)
                .withFp64(true)
                .withAttribute("architecture", architecture)
                .withAttribute("cores", Integer.toString(cores));
    }

    @Override
    public int count() {
        return count;
    }

    @Override
    public DeviceProperties properties(int device) {
        return properties;
    }

    @Override
    public long bind(int device) {
        return 0;
    }

    @Override
    public void restore(long token) {}
}
