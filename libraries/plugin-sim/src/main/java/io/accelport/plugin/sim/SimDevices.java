package io.accelport.plugin.sim;

import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.DeviceProperties;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListSet;

/** The simulated devices. A binding token is the ordinal that was bound, plus a base that no stray number has. */
final class SimDevices implements DeviceGuardProvider {
    private static final long TOKEN_BASE = 0x51B0_0000_0000L;
    private static final long CONTEXT_BASE = 0xC0_0000L;

    private final Driver driver;
    private final Set<Integer> opened = new ConcurrentSkipListSet<>();

    SimDevices(Driver driver) {
        this.driver = driver;
    }

    @Override
    public int count() {
        return driver.devices.size();
    }

    @Override
    public DeviceProperties properties(int device) {
        return DeviceProperties.of("Simulated device " + driver.device(device).ordinal, driver.model.capacity())
                .withArchitecture("sim")
                .withMaxAllocationBytes(driver.model.capacity());
    }

    @Override
    public long bind(int device) {
        driver.calls.begin(Call.BIND, device);
        if (device < 0 || device >= count()) {
            throw driver.refusal(device, Call.BIND, "there is no such device");
        }
        opened.add(device);
        int previous = driver.bindings.current();
        driver.bindings.set(device);
        return TOKEN_BASE + previous;
    }

    @Override
    public void restore(long token) {
        driver.calls.begin(Call.RESTORE, Bindings.NONE);
        long previous = token - TOKEN_BASE;
        if (previous < Bindings.NONE || previous >= count()) {
            throw driver.refusal(Bindings.NONE, Call.RESTORE, token + " is not a token from bind");
        }
        driver.bindings.set((int) previous);
    }

    @Override
    public long context(int device) {
        return CONTEXT_BASE + device;
    }

    Set<Integer> opened() {
        return Collections.unmodifiableSet(new TreeSet<>(opened));
    }
}
