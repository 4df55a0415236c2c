package io.accelport.runtime;

import io.accelport.registry.internal.table.Registry;
import io.accelport.spi.DeviceType;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;

/** Puts a {@link Reconfiguration} into force. Whatever can refuse it is asked before anything changes. */
final class Reconfigurer {
    private final ReentrantLock lock = new ReentrantLock();
    private final SharedServices core;
    private final Registry<?> registry;

    Reconfigurer(SharedServices core, Registry<?> registry) {
        this.core = core;
        this.registry = registry;
    }

    void apply(Reconfiguration next) {
        registry.checkNotInScope();
        lock.lock();
        try {
            Reconfiguration before = core.reconfiguration();
            Set<DeviceType> changed = new HashSet<>(before.backendOptions.keySet());
            changed.addAll(next.backendOptions.keySet());
            changed.removeIf(type -> Objects.equals(before.backendOptions.get(type), next.backendOptions.get(type)));
            for (DeviceType type : changed) {
                registry.rehearse(type, name -> core.backendOptions().get(next.backendOptions, type, name));
            }
            if (!Objects.equals(before.settings, next.settings)) {
                core.allocatorSettings().replaceChanges("the configuration", next.settings);
            }
            core.reconfigure(next);
            changed.forEach(registry::renew);
        } finally {
            lock.unlock();
        }
    }
}
