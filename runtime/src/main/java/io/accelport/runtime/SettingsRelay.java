package io.accelport.runtime;

import io.accelport.allocator.settings.AllocatorSettings;
import io.accelport.runtime.driver.BackendTenant;
import io.accelport.spi.DeviceType;
import java.util.function.Predicate;
import org.slf4j.LoggerFactory;

/** Carries new settings to the allocators that are in use, and warnings to the log. */
final class SettingsRelay implements AllocatorSettings.Listener {
    private final Core core;

    SettingsRelay(Core core) {
        this.core = core;
    }

    @Override
    public void warn(String warning) {
        LoggerFactory.getLogger(Accelport.class).warn("{}", warning);
    }

    /** Leaves other types alone: an arriving provider must not wait for an allocator whose call is waiting for it. */
    @Override
    public void changed(Predicate<DeviceType> affected) {
        core.liveTenants().stream()
                .filter(tenant -> affected.test(tenant.lineage().info().type()))
                .forEach(BackendTenant::reconfigure);
    }
}
