package io.accelport.registry.internal.table;

import io.accelport.registry.BackendEvent;
import io.accelport.spi.ConfigParserHook;
import io.accelport.spi.DeviceType;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a registry needs from the runtime. It may hold a lock when it calls, so none of these runs a user's code. */
public interface RegistryOwner<T extends GatedResources> {
    /** Makes the resources of a new gate, without opening a device. */
    T createResources(BackendGate gate);

    Optional<String> option(DeviceType type, String name);

    Optional<String> setting(DeviceType type, String key);

    /** Takes a provider's hook, or throws to refuse the provider. Returns what to run when the provider leaves. */
    Runnable admit(DeviceType type, ConfigParserHook hook);

    /** Returns how long calls wait for the successor of a detached backend. */
    Duration successorTimeout();

    /** Returns how long a successor may take to open and pass its self-test, or null to try it on the calling thread. */
    default @Nullable Duration openTimeout() {
        return null;
    }

    default Watchdog watchdog() {
        return Watchdog.silent();
    }

    void publish(BackendEvent event);
}
