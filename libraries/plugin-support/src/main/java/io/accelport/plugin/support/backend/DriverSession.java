package io.accelport.plugin.support.backend;

import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.LibrarySearch;
import io.accelport.plugin.support.SignalGuard;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.Capability;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.Handover;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.internal.Failures;
import java.lang.invoke.MethodHandles;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One backend's use of a driver: its libraries, what it shares with the backends before and after it, and what the last
 * of them must undo. Only {@link #shared} and {@link #signals} may be called once the backend is assembled.
 *
 * <p>The libraries stay mapped until the process ends, since drivers start threads and register exit handlers.
 *
 * @since 0.2
 */
public final class DriverSession implements Handover {
    private static final String SHARED = "shared";

    private final BackendContext context;
    private final DriverLibrary library;
    private final String domain;
    private final boolean succeedsAnother;
    private final ConcurrentMap<String, Object> shared;
    private final List<Capability> capabilities = new ArrayList<>();
    private final Deque<Runnable> lastSteps = new ArrayDeque<>();
    private final Deque<Runnable> ownSteps = new ArrayDeque<>();
    private final List<Runnable> handoverSteps = new ArrayList<>();
    private final AtomicBoolean ended = new AtomicBoolean();

    @SuppressWarnings("unchecked") // The domain vouches for the layout of the state.
    private DriverSession(BackendContext context, String layout, DriverLibrary library) {
        this.context = context;
        this.library = library;
        domain = layout + " " + library.identity();
        Object inherited =
                context.predecessorState(domain).map(state -> state.get(SHARED)).orElse(null);
        succeedsAnother = inherited != null;
        shared = inherited != null ? (ConcurrentMap<String, Object>) inherited : new ConcurrentSkipListMap<>();
    }

    /**
     * Loads a driver and assembles a backend over it. If that fails, nothing is kept and a predecessor loses nothing.
     *
     * @param layout names what the plugin keeps in {@link #shared} and in its binding tokens, and changes when that does
     */
    public static Backend open(
            BackendContext context, String layout, LibrarySearch search, Function<DriverSession, Backend> assemble) {
        DriverLibrary library = search.keepLoaded().open(context);
        DriverSession session = null;
        try {
            session = new DriverSession(context, layout, library);
            return assemble.apply(session);
        } catch (RuntimeException | Error failure) {
            try (library) {
                if (session != null) {
                    session.end(!session.succeedsAnother);
                }
            } catch (RuntimeException another) {
                failure.addSuppressed(another);
            }
            throw failure;
        }
    }

    /** Returns the backend's options and settings. */
    public BackendContext context() {
        return context;
    }

    /** Returns the driver's main library. */
    public DriverLibrary library() {
        return library;
    }

    /** Returns the guard for the driver's calls that may start a compiler. */
    public SignalGuard signals() {
        return SignalGuard.of(context);
    }

    /** Binds a group of functions that are of use only together, if the library has all that are not optional. */
    public static <T> Optional<T> bindIfComplete(
            DriverLibrary library, MethodHandles.Lookup caller, Class<T> declarations) {
        try {
            return Optional.of(library.bind(caller, declarations));
        } catch (BackendUnavailableException lacksSymbol) {
            return Optional.empty();
        }
    }

    /**
     * Returns the value that all backends of this line see under a key, making it if there is none. It must be of JDK
     * types alone. Where threads race, all get the first value, and the others are dropped.
     */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Each key has one user, who knows its type.
    public <T> T shared(String key, Supplier<? extends T> initial) {
        return (T) shared.computeIfAbsent(key, absent -> initial.get());
    }

    Optional<Object> sharedIfPresent(String key) {
        return Optional.ofNullable(shared.get(key));
    }

    /** Adds a step for {@link Backend#close}, which a handover skips. Later steps run first. */
    public void onLastClose(Runnable step) {
        lastSteps.push(step);
    }

    /** Adds a step for when this backend ends in either way. */
    public void onEnd(Runnable step) {
        ownSteps.push(step);
    }

    /** Adds a step for each time that the shared values are offered to a successor, which may still be refused. */
    public void beforeHandover(Runnable step) {
        handoverSteps.add(step);
    }

    /** Adds a capability to the backend. It has {@link Handover} from the start. */
    public void offer(Capability capability) {
        capabilities.add(capability);
    }

    /**
     * Finishes the backend.
     *
     * @param driver the driver's name and version
     */
    public Backend backend(String driver, DeviceGuardProvider devices, AllocatorHooks memory, StreamProvider streams) {
        offer(this);
        return new NativeBackend(
                driver + " (" + library + ")", devices, memory, streams, List.copyOf(capabilities), this);
    }

    @Override
    public String domain() {
        return domain;
    }

    @Override
    public Map<String, Object> state() {
        handoverSteps.forEach(Runnable::run);
        return Map.of(SHARED, shared);
    }

    @Override
    public void detach() {
        end(false);
    }

    void end(boolean last) {
        if (ended.getAndSet(true)) {
            return;
        }
        List<Runnable> steps = new ArrayList<>(last ? lastSteps : List.of());
        steps.addAll(ownSteps);
        steps.add(library::close);
        Failures failures = new Failures();
        for (Runnable step : steps) {
            try {
                step.run();
            } catch (DeviceLostException lost) {
                // What a lost device held cannot be given back, and the loss has been reported already.
            } catch (RuntimeException failure) {
                failures.add(failure);
            }
        }
        failures.throwIfAny();
    }
}
