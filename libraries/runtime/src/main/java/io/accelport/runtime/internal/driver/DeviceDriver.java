package io.accelport.runtime.internal.driver;

import io.accelport.allocator.internal.cache.MemoryDriver;
import io.accelport.registry.internal.discovery.PluginFailures;
import io.accelport.registry.internal.table.BackendGate;
import io.accelport.registry.internal.table.OpenBackend;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.Capability;
import io.accelport.spi.DeviceId;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.DriverException;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.kernel.Graphs;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The one way to call a plugin about a device: enter the gate, bind, call, restore, exit. It also remembers the
 * device's loss, after which nothing reaches the driver until the backend closes.
 */
public final class DeviceDriver {
    private final BackendGate gate;
    private final DeviceId id;
    private final CoreServices services;
    private final DriverWaits waits;
    private final CaptureWindows captureWindows = new CaptureWindows();
    private volatile @Nullable Throwable firstCause;
    private volatile @Nullable Thread releasingThread;
    private volatile @Nullable FaultMonitor faultMonitor;

    DeviceDriver(BackendGate gate, DeviceId id, CoreServices services) {
        this.gate = gate;
        this.id = id;
        this.services = services;
        this.waits = new DriverWaits(gate, services);
    }

    public DeviceId id() {
        return id;
    }

    public int ordinal() {
        return id.ordinal();
    }

    /** Makes driver calls with the device bound. The function must not block in Java, or call this class again. */
    public <R extends @Nullable Object> R call(Function<OpenBackend, R> calls) {
        return keep(calls, result -> {});
    }

    /** As {@link #call}, and registers what it made: once the binding is restored, but before the call ends. */
    public <R extends @Nullable Object> R keep(Function<OpenBackend, R> calls, Consumer<R> register) {
        OpenBackend generation = enter();
        try {
            long token = generation.devices().bind(id.ordinal());
            R result;
            try {
                result = calls.apply(generation);
            } catch (Throwable e) {
                restoreAfter(e, generation, token);
                throw e;
            }
            try {
                generation.devices().restore(token);
            } finally {
                register.accept(result);
            }
            return result;
        } catch (RuntimeException | LinkageError e) {
            throw translate(e);
        } finally {
            generation.exit();
        }
    }

    /** As {@link #call}, without a result. */
    public void run(Consumer<OpenBackend> calls) {
        OpenBackend generation = enter();
        try {
            long token = generation.devices().bind(id.ordinal());
            try {
                calls.accept(generation);
            } catch (Throwable e) {
                restoreAfter(e, generation, token);
                throw e;
            }
            generation.devices().restore(token);
        } catch (RuntimeException | LinkageError e) {
            throw translate(e);
        } finally {
            generation.exit();
        }
    }

    /** As {@link #run}, for calls that may wait for the whole device. The purpose completes "waited for cuda:0". */
    public void runBlocking(String purpose, Consumer<OpenBackend> calls) {
        waits.await(() -> id + " " + purpose, () -> run(calls));
    }

    public CaptureWindows captureWindows() {
        return captureWindows;
    }

    DriverWaits waits() {
        return waits;
    }

    /** Steps out of a driver call's binding, to run code that may block or make calls of its own. */
    public interface Unbound {
        <T> T get(Supplier<T> code);
    }

    /** As {@link #call}, for a plugin method that calls back into the core. */
    public <R> R callWithPauses(BiFunction<OpenBackend, Unbound, R> calls) {
        checkUsable();
        return gate.inScope(generation -> {
            try (Binding binding = new Binding(generation)) {
                return calls.apply(generation, binding);
            } catch (RuntimeException | LinkageError e) {
                throw translate(e);
            }
        });
    }

    private final class Binding implements Unbound, AutoCloseable {
        private final OpenBackend generation;
        private long token;
        private boolean bound;

        Binding(OpenBackend generation) {
            this.generation = generation;
            bindAgain();
        }

        @Override
        public <T> T get(Supplier<T> code) {
            close();
            try {
                return code.get();
            } finally {
                bindAgain();
            }
        }

        private void bindAgain() {
            token = generation.devices().bind(id.ordinal());
            bound = true;
        }

        @Override
        public void close() {
            if (bound) {
                bound = false;
                generation.devices().restore(token);
            }
        }
    }

    /** Asks something that needs no binding, and is answered even for a lost device. */
    public <R extends @Nullable Object> R ask(Function<OpenBackend, R> question) {
        OpenBackend generation = gate.enter();
        try {
            return question.apply(generation);
        } catch (RuntimeException | LinkageError e) {
            throw translate(e);
        } finally {
            generation.exit();
        }
    }

    public boolean supports(Class<? extends Capability> type) {
        return ask(generation -> generation.capability(type).isPresent());
    }

    /** Runs a user's code with the device bound. What that code throws passes unchanged. */
    public <R extends @Nullable Object> R inScope(Function<OpenBackend, R> body) {
        checkUsable();
        return gate.inScope(generation -> {
            long token = bind();
            try {
                return body.apply(generation);
            } catch (DeviceLostException e) {
                throw e.driverError()
                                .filter(error -> error.device().equals(id.toString()))
                                .isPresent()
                        ? translate(e)
                        : e;
            } finally {
                restore(token);
            }
        });
    }

    /** Written out, because a lambda here would be garbage on a hot path. */
    boolean isFinished(long event) {
        OpenBackend generation = enter();
        try {
            long token = generation.devices().bind(id.ordinal());
            boolean finished;
            try {
                finished = generation.streams().isFinished(id.ordinal(), event);
            } catch (Throwable e) {
                restoreAfter(e, generation, token);
                throw e;
            }
            generation.devices().restore(token);
            return finished;
        } catch (RuntimeException | LinkageError e) {
            throw translate(e);
        } finally {
            generation.exit();
        }
    }

    /** Does {@link MemoryDriver#peek} for a caller that the gate {@linkplain BackendGate#countAlso counts already}. */
    int peek(long[] events, int count) {
        OpenBackend generation = gate.servingCounted();
        if (generation == null || firstCause != null) {
            return MemoryDriver.UNKNOWN;
        }
        try {
            int ordinal = id.ordinal();
            StreamProvider streams = generation.streams();
            long token = generation.devices().bind(ordinal);
            int place = 0;
            try {
                while (place < count && !streams.isFinished(ordinal, events[place])) {
                    place++;
                }
            } catch (Throwable e) {
                restoreAfter(e, generation, token);
                throw e;
            }
            generation.devices().restore(token);
            return place;
        } catch (RuntimeException | LinkageError e) {
            throw translate(e);
        }
    }

    /** Written out, as {@link #isFinished} is. */
    void record(DriverEvent event, long stream) {
        OpenBackend generation = enter();
        try {
            long token = generation.devices().bind(id.ordinal());
            try {
                event.setHandle(generation.streams().record(id.ordinal(), event.handle(), stream));
            } catch (Throwable e) {
                restoreAfter(e, generation, token);
                throw e;
            }
            generation.devices().restore(token);
        } catch (RuntimeException | LinkageError e) {
            throw translate(e);
        } finally {
            generation.exit();
        }
    }

    /** Written out, as {@link #isFinished} is. */
    public void launch(long stream, long kernel, LaunchShape shape, KernelArguments arguments) {
        OpenBackend generation = enter();
        try {
            Kernels kernels = generation.kernels();
            long token = generation.devices().bind(id.ordinal());
            try {
                kernels.launch(id.ordinal(), stream, kernel, shape, arguments);
            } catch (Throwable e) {
                restoreAfter(e, generation, token);
                throw e;
            }
            generation.devices().restore(token);
        } catch (RuntimeException | LinkageError e) {
            throw translate(e);
        } finally {
            generation.exit();
        }
    }

    /** Written out, as {@link #isFinished} is. */
    public void launchGraph(long stream, long executable) {
        OpenBackend generation = enter();
        try {
            Graphs graphs = generation.require(Graphs.class);
            long token = generation.devices().bind(id.ordinal());
            try {
                graphs.launchGraph(id.ordinal(), stream, executable);
            } catch (Throwable e) {
                restoreAfter(e, generation, token);
                throw e;
            }
            generation.devices().restore(token);
        } catch (RuntimeException | LinkageError e) {
            throw translate(e);
        } finally {
            generation.exit();
        }
    }

    /** Written out, as {@link #isFinished} is. */
    public void setArguments(long executable, long node, long kernel, LaunchShape shape, KernelArguments arguments) {
        OpenBackend generation = enter();
        try {
            Graphs graphs = generation.require(Graphs.class);
            long token = generation.devices().bind(id.ordinal());
            try {
                graphs.setArguments(id.ordinal(), executable, node, kernel, shape, arguments);
            } catch (Throwable e) {
                restoreAfter(e, generation, token);
                throw e;
            }
            generation.devices().restore(token);
        } catch (RuntimeException | LinkageError e) {
            throw translate(e);
        } finally {
            generation.exit();
        }
    }

    public @Nullable FaultMonitor faultMonitor() {
        return faultMonitor;
    }

    public void watch(FaultMonitor monitor) {
        faultMonitor = monitor;
    }

    /** Throws if a kernel has recorded a failure. */
    public void checkFaults() {
        FaultMonitor monitor = faultMonitor;
        if (monitor != null) {
            monitor.check();
        }
    }

    /** Binds the device until {@link #restore}, which a later generation may serve. */
    public long bind() {
        checkUsable();
        return ask(generation -> generation.devices().bind(id.ordinal()));
    }

    public void restore(long token) {
        try {
            ask(generation -> {
                generation.devices().restore(token);
                return true;
            });
        } catch (BackendGoneException nothingLeftToRestore) {
            // The driver was closed while the guard was open.
        }
    }

    public boolean isLost() {
        return firstCause != null;
    }

    /** Throws if the backend is gone or the device is lost. It never waits. */
    public void checkUsable() {
        gate.checkAlive();
        checkNotLost();
    }

    /** Lets this thread reach the driver of a lost device too, to give back what it still can. */
    void beginRelease() {
        releasingThread = Thread.currentThread();
    }

    private OpenBackend enter() {
        if (firstCause != null && releasingThread != Thread.currentThread()) {
            checkUsable();
        }
        return gate.enter();
    }

    private void checkNotLost() {
        Throwable cause = firstCause;
        if (cause != null) {
            throw lost(cause);
        }
    }

    private DeviceLostException lost(Throwable cause) {
        FaultMonitor monitor = faultMonitor;
        String faults = monitor == null ? "" : monitor.describe();
        return new DeviceLostException(
                id + " is lost. The first cause was: " + cause.getMessage() + (faults.isEmpty() ? "" : "\n" + faults),
                cause);
    }

    private static void restoreAfter(Throwable failure, OpenBackend generation, long token) {
        try {
            generation.devices().restore(token);
        } catch (RuntimeException alsoFailed) {
            if (alsoFailed != failure) {
                failure.addSuppressed(alsoFailed);
            }
        }
    }

    private AccelportException translate(Throwable failure) {
        if (failure instanceof DeviceLostException) {
            return lost(noteLoss(failure));
        }
        return failure instanceof AccelportException ours
                ? ours
                : new DriverException(id + ": the plugin " + gate.info() + " failed: " + failure, failure);
    }

    private synchronized Throwable noteLoss(Throwable failure) {
        Throwable cause = firstCause;
        if (cause == null) {
            cause = PluginFailures.copy(failure);
            firstCause = cause;
            services.deviceLost(id, lost(cause));
        }
        return cause;
    }
}
