package io.accelport.registry.internal.table;

import io.accelport.registry.BackendEvent;
import io.accelport.registry.internal.discovery.ScanResult;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.ConfigParserHook;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.DeviceType;
import io.accelport.spi.Handover;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A registry with one open backend, and the least that its plugins and its runtime need in order to keep count. */
final class Bookkeeper implements RegistryOwner<Bookkeeper.Handles> {
    private static final DeviceType TYPE = DeviceType.of("raced");
    private static final AllocatorHooks UNUSED = (AllocatorHooks) Proxy.newProxyInstance(
            Bookkeeper.class.getClassLoader(), new Class<?>[] {AllocatorHooks.class}, (proxy, method, arguments) -> {
                throw new AssertionError(method);
            });

    final Registry<Handles> registry = new Registry<>(this, "nowhere");
    private final List<Plugin> opened = new CopyOnWriteArrayList<>();
    private final List<Throwable> breaches = new CopyOnWriteArrayList<>();
    private final AtomicInteger ranks = new AtomicInteger();
    private final AtomicInteger unreleased = new AtomicInteger();
    private final Handles first;

    Bookkeeper() {
        swap(true);
        first = registry.lookup(TYPE);
    }

    void run(Consumer<Bookkeeper> step) {
        try {
            step.accept(this);
        } catch (BackendGoneException lostTheRace) {
            // That is a fair outcome, unless a step says otherwise.
        } catch (RuntimeException | AssertionError e) {
            breaches.add(e);
        }
    }

    void swap(boolean adopts) {
        unreleased.incrementAndGet();
        registry.add(ScanResult.of(new Plugin(ranks.incrementAndGet(), adopts), "test")
                .releasing(unreleased::decrementAndGet));
    }

    void call() {
        OpenBackend generation = first.gate.enter();
        try {
            generation.devices().restore(generation.devices().bind(0));
        } finally {
            generation.exit();
        }
    }

    void callThatMustSucceed() {
        try {
            call();
        } catch (BackendGoneException e) {
            breaches.add(e);
        }
    }

    void openHandle() {
        first.open.incrementAndGet();
        first.gate.confirmNewHandle();
    }

    void closeHandle() {
        first.open.decrementAndGet();
        first.gate.closeIfDrained();
    }

    void closeAndAudit() {
        registry.close();
        require(unreleased.get() == 0, "each provider is released once");
        for (Plugin plugin : opened) {
            require(plugin.endings.get() == 1, "each generation ends once");
            require(plugin.driverCloses.get() == 1, "each driver closes once");
        }
        if (!breaches.isEmpty()) {
            throw new AssertionError(breaches.get(0));
        }
    }

    private void require(boolean holds, String rule) {
        if (!holds) {
            breaches.add(new AssertionError(rule));
        }
    }

    @Override
    public Handles createResources(BackendGate gate) {
        return new Handles(gate);
    }

    @Override
    public Optional<String> option(DeviceType type, String name) {
        return Optional.empty();
    }

    @Override
    public Optional<String> setting(DeviceType type, String key) {
        return Optional.empty();
    }

    @Override
    public Runnable admit(DeviceType type, ConfigParserHook hook) {
        return () -> {};
    }

    @Override
    public Duration successorTimeout() {
        return Duration.ZERO;
    }

    @Override
    public void publish(BackendEvent event) {
        require(event.kind() != BackendEvent.Kind.REFUSED, "no successor is refused");
    }

    private final class Plugin implements BackendProvider, Backend, DeviceGuardProvider, Handover {
        private final BackendInfo info;
        private final boolean adopts;
        private final AtomicInteger endings = new AtomicInteger();
        private AtomicInteger driverCloses = new AtomicInteger();

        Plugin(int rank, boolean adopts) {
            this.info = BackendInfo.builder(SPI_VERSION, TYPE.name()).rank(rank).build();
            this.adopts = adopts;
        }

        @Override
        public BackendInfo info() {
            return info;
        }

        @Override
        public Backend open(BackendContext context) {
            context.predecessorState(domain()).ifPresent(state -> driverCloses = (AtomicInteger) state.get("closes"));
            opened.add(this);
            return this;
        }

        @Override
        public String domain() {
            return adopts ? "shared" : "alone";
        }

        @Override
        public Map<String, Object> state() {
            return Map.of("closes", driverCloses);
        }

        @Override
        public long bind(int device) {
            require(endings.get() == 0 && driverCloses.get() == 0, "no call starts after the end");
            return 0;
        }

        @Override
        public void restore(long token) {
            require(endings.get() == 0 && driverCloses.get() == 0, "no call is in flight at the end");
        }

        @Override
        public void detach() {
            require(driverCloses.get() == 0, "the driver closes last");
            endings.incrementAndGet();
        }

        @Override
        public void close() {
            driverCloses.incrementAndGet();
            endings.incrementAndGet();
        }

        @Override
        public DeviceGuardProvider devices() {
            return this;
        }

        @Override
        public AllocatorHooks memory() {
            return UNUSED;
        }

        @Override
        public int count() {
            return 1;
        }

        @Override
        public DeviceProperties properties(int device) {
            return DeviceProperties.of("none", 0);
        }
    }

    static final class Handles implements GatedResources {
        private final BackendGate gate;
        private final AtomicInteger open = new AtomicInteger();

        Handles(BackendGate gate) {
            this.gate = gate;
        }

        @Override
        public Map<Integer, Long> allocateForSelfTest() {
            return Map.of();
        }

        @Override
        public void beginDrain() {}

        @Override
        public boolean hasOpenHandles() {
            return open.get() > 0;
        }

        @Override
        public List<String> describeOpenHandles() {
            return List.of();
        }

        @Override
        public long reservedBytes() {
            return 0;
        }

        @Override
        public void abandon(String reason) {}

        @Override
        public void release() {
            gate.enter().exit();
        }
    }
}
