package io.accelport.plugin.sim;

import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.Capability;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.Handover;
import io.accelport.spi.StreamProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** One opening of a simulated driver. Once closed or detached, it refuses to bind, and so to make any other call. */
final class SimBackend implements Backend {
    private final Driver driver;
    private final List<Capability> capabilities = new ArrayList<>();
    private final AtomicBoolean ended = new AtomicBoolean();
    private final DeviceGuardProvider devices = new Gate();

    SimBackend(Driver driver, String domain, Map<String, Object> state) {
        driver.calls.begin(Call.OPEN, Bindings.NONE);
        this.driver = driver;
        offer(driver.model.handover(), new Succession(domain, state));
        offer(driver.model.pinnedMemory(), driver.pinned);
        offer(driver.model.peerAccess(), driver.peers);
        offer(driver.model.virtualMemory(), driver.pages);
        offer(driver.model.ipc(), driver.ipc);
    }

    @Override
    public DeviceGuardProvider devices() {
        return devices;
    }

    @Override
    public AllocatorHooks memory() {
        return driver.memory;
    }

    @Override
    public StreamProvider streams() {
        return driver.streams;
    }

    @Override
    public <T extends Capability> Optional<T> capability(Class<T> type) {
        return capabilities.stream().filter(type::isInstance).map(type::cast).findFirst();
    }

    @Override
    public String driver() {
        return "Accelport simulator (no hardware)";
    }

    @Override
    public void close() {
        ended.set(true);
        driver.calls.begin(Call.CLOSE, Bindings.NONE);
    }

    private void offer(boolean enabled, Capability capability) {
        if (enabled) {
            capabilities.add(capability);
        }
    }

    private final class Gate implements DeviceGuardProvider {
        @Override
        public int count() {
            return driver.guard.count();
        }

        @Override
        public DeviceProperties properties(int device) {
            return driver.guard.properties(device);
        }

        @Override
        public long bind(int device) {
            if (ended.get()) {
                driver.note(device, Call.BIND, "the backend was closed or detached");
                throw new BackendGoneException(driver.name(device) + " was used after its backend had ended.");
            }
            return driver.guard.bind(device);
        }

        @Override
        public void restore(long token) {
            driver.guard.restore(token);
        }

        @Override
        public long context(int device) {
            return driver.guard.context(device);
        }
    }

    private final class Succession implements Handover {
        private final String domain;
        private final Map<String, Object> state;

        Succession(String domain, Map<String, Object> state) {
            this.domain = domain;
            this.state = state;
        }

        @Override
        public String domain() {
            return domain;
        }

        @Override
        public Map<String, Object> state() {
            return state;
        }

        @Override
        public void detach() {
            ended.set(true);
            driver.calls.begin(Call.DETACH, Bindings.NONE);
        }
    }
}
