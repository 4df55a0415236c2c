package io.accelport.plugin.support.backend;

import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.Capability;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.StreamProvider;
import java.util.List;
import java.util.Optional;

/** The assembled parts of a backend. */
record NativeBackend(
        String driver,
        DeviceGuardProvider devices,
        AllocatorHooks memory,
        StreamProvider streams,
        List<Capability> capabilities,
        DriverSession session)
        implements Backend {

    @Override
    public <T extends Capability> Optional<T> capability(Class<T> type) {
        for (Capability capability : capabilities) {
            if (type.isInstance(capability)) {
                return Optional.of(type.cast(capability));
            }
        }
        return Optional.empty();
    }

    @Override
    public void close() {
        session.end(true);
    }

    @Override
    public String toString() {
        return driver;
    }
}
