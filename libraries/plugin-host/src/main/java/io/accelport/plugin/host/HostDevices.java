package io.accelport.plugin.host;

import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.DeviceProperties;

/** The host's devices. No call depends on a current device, so there is nothing to bind. */
final class HostDevices implements DeviceGuardProvider {
    private final int count;
    private final DeviceProperties properties;

    HostDevices(Machine machine, int cores) {
        count = machine.deviceCount();
        properties = DeviceProperties.of("Host CPU", machine.totalBytes())
                .withAttribute("architecture", System.getProperty("os.arch", "unknown"))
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
