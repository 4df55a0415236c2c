package io.accelport.runtime;

import io.accelport.allocator.internal.settings.AllocatorSettings;
import io.accelport.allocator.internal.settings.Paging;
import io.accelport.registry.internal.table.BackendGate;
import io.accelport.registry.internal.table.OpenBackend;
import io.accelport.runtime.internal.driver.BackendResources;
import io.accelport.spi.DeviceType;
import io.accelport.spi.internal.Printable;
import io.accelport.spi.memory.VirtualMemory;
import java.util.function.Predicate;
import org.slf4j.LoggerFactory;

/** Carries new settings to the allocators that are in use, and warnings to the log. */
final class SettingsRelay implements AllocatorSettings.Listener {
    private final SharedServices core;

    SettingsRelay(SharedServices core) {
        this.core = core;
    }

    /** Tells the settings what a newly opened backend can do. It opens no device. */
    static void describe(BackendGate gate, AllocatorSettings settings) {
        Paging paging;
        OpenBackend backend = gate.enter();
        try {
            paging = backend.capability(VirtualMemory.class)
                    .map(pages -> pages.mapsPageTwice() ? Paging.TWICE : Paging.ONCE)
                    .orElse(Paging.NONE);
        } catch (Throwable e) {
            // The first use of a device asks again, and reports the failure to a caller.
            return;
        } finally {
            backend.exit();
        }
        settings.describe(gate.info().type(), paging);
    }

    @Override
    public void warn(String warning) {
        LoggerFactory.getLogger(Accelport.class).warn("{}", Printable.line(warning));
    }

    /** Leaves other types alone: an arriving provider must not wait for an allocator whose call is waiting for it. */
    @Override
    public void changed(Predicate<DeviceType> affected) {
        core.liveResources().stream()
                .filter(backendResources ->
                        affected.test(backendResources.gate().info().type()))
                .forEach(BackendResources::reconfigure);
    }
}
