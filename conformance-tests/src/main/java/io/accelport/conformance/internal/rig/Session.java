package io.accelport.conformance.internal.rig;

import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.Capability;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.TransportConverter;
import io.accelport.spi.memory.PinnedMemory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One open backend and what a rule has made on it. Its parts bind the device around each call, as the core does, and
 * add nothing else: no cache and no checks stand between a rule and the plugin.
 */
public final class Session {
    private final Rig rig;
    private final Map<Integer, Bench> benches = new TreeMap<>();
    private final Deque<Runnable> undo = new ArrayDeque<>();
    private volatile Parts parts;
    private boolean closed;
    private boolean lossExpected;

    Session(Rig rig, Backend backend) {
        this.rig = rig;
        this.parts = new Parts(backend);
    }

    Rig rig() {
        return rig;
    }

    /** Returns the plugin's own object. */
    public Backend backend() {
        return parts.backend;
    }

    public DeviceGuardProvider guard() {
        return parts.get(DeviceGuardProvider.class, Backend::devices);
    }

    public AllocatorHooks memory() {
        return bound(AllocatorHooks.class, Backend::memory);
    }

    public StreamProvider streams() {
        return bound(StreamProvider.class, Backend::streams);
    }

    public TransportConverter transport() {
        return bound(TransportConverter.class, Backend::transport);
    }

    public boolean has(Class<? extends Capability> type) {
        return backend().capability(type).isPresent();
    }

    /** Tells whether the core would give this backend's copies no pageable memory. */
    public boolean takesOnlyPinnedMemory() {
        return memory().needsPinnedMemory() && has(PinnedMemory.class);
    }

    /** Returns host memory for this backend's copies, with undefined contents. It is pinned only if it must be. */
    public HostRegion host(long bytes) {
        return takesOnlyPinnedMemory() ? pinned(bytes) : rig.pageable(bytes);
    }

    /** Returns pinned memory, or ends the rule as unsupported. */
    public HostRegion pinned(long bytes) {
        PinnedMemory memory = capability(PinnedMemory.class);
        // Having a bench makes the clean-up wait for the device's copies.
        device(0);
        long address = memory.allocatePinned(0, bytes);
        atEnd(() -> memory.freePinned(0, address, bytes));
        Expect.that(address != 0, "an address for " + bytes + " pinned bytes", "allocatePinned returned 0");
        return HostRegion.at(address, bytes);
    }

    /** Returns a capability, or ends the rule as unsupported. */
    public <T extends Capability> T capability(Class<T> type) {
        if (!has(type)) {
            throw new Inapplicable("The backend has no " + type.getSimpleName() + " capability.");
        }
        return bound(type, backend -> backend.capability(type).orElseThrow());
    }

    /** Returns a device, or ends the rule as untested. */
    public synchronized Bench device(int ordinal) {
        int count = guard().count();
        if (ordinal >= count) {
            throw Inapplicable.here("It needs " + (ordinal + 1) + " devices, and the backend has " + count + ".");
        }
        return benches.computeIfAbsent(ordinal, key -> new Bench(this, key));
    }

    /** Sends all later calls, the clean-up included, to a backend that shares this one's handles. */
    public synchronized void switchTo(Backend other) {
        parts = new Parts(other);
        closed = false;
    }

    /** Keeps the clean-up away from a backend that is about to detach, until {@link #switchTo} brings another. */
    public synchronized void orphan() {
        closed = true;
    }

    /** Has the action run when the rule ends, after all queued work and before the actions that were added earlier. */
    public synchronized void atEnd(Runnable action) {
        undo.push(action);
    }

    /** Lets any call of the clean-up report a lost device, as the core does. */
    public synchronized void expectLoss() {
        lossExpected = true;
    }

    /** Gives everything back and closes the backend, as the core would. Does nothing the second time. */
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        // If this fails, work may still be running, and leaking is the only safe course.
        benches.values().forEach(bench -> cleanUp(bench::settle));
        try {
            while (!undo.isEmpty()) {
                cleanUp(undo.pop());
            }
        } finally {
            backend().close();
        }
    }

    private void cleanUp(Runnable step) {
        try {
            step.run();
        } catch (DeviceLostException e) {
            if (!lossExpected) {
                throw e;
            }
        }
    }

    private <T> T bound(Class<T> type, Function<Backend, T> lookup) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> call(parts.get(type, lookup), method, arguments)));
    }

    private @Nullable Object call(Object part, Method method, Object[] arguments) throws Throwable {
        boolean onDevice = method.getParameterCount() > 0 && method.getParameterTypes()[0] == int.class;
        DeviceGuardProvider guard = guard();
        long token = onDevice ? guard.bind((Integer) arguments[0]) : 0;
        try {
            return method.invoke(part, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        } finally {
            if (onDevice) {
                guard.restore(token);
            }
        }
    }

    /** Asks a backend for each part once. */
    private static final class Parts {
        final Backend backend;
        private final Map<Class<?>, Object> known = new ConcurrentHashMap<>();

        Parts(Backend backend) {
            this.backend = backend;
        }

        <T> T get(Class<T> type, Function<Backend, T> lookup) {
            Object part = known.computeIfAbsent(type, key -> lookup.apply(backend));
            if (part == null) {
                throw new Violation("the backend to have a " + type.getSimpleName(), "it returned null");
            }
            return type.cast(part);
        }
    }
}
