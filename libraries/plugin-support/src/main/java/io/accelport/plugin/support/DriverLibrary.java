package io.accelport.plugin.support;

import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BackendUnavailableException;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One backend's use of a native library, from {@link LibrarySearch#open}. Thread-safe. The library is unmapped once every
 * user in the process has closed it and every {@link #retain}ed reference is released.
 *
 * <p>A backend that supports handover goes through these steps:
 *
 * <pre>{@code
 * // open
 * Map<String, Object> state = context.predecessorState("acme/1 " + library.identity())
 *         .orElseGet(() -> Map.of("driver", library.retain(() -> initialize(api))));
 * // detach
 * library.close();
 * // close
 * library.release(state.get("driver"), () -> api.acmeFinalize());
 * library.close();
 * }</pre>
 */
public final class DriverLibrary implements AutoCloseable {
    private final SystemLoader loader;
    private final Binding binding;
    private final String location;
    private final long handle;
    private final AtomicBoolean open = new AtomicBoolean(true);
    private final List<Linker.Table> tables = new ArrayList<>();

    private DriverLibrary(SystemLoader loader, Binding binding, String location, long handle) {
        this.loader = loader;
        this.binding = binding;
        this.location = location;
        this.handle = handle;
    }

    static DriverLibrary open(String location, Binding binding, boolean keepLoaded) throws SystemLoader.Refusal {
        SystemLoader loader = SystemLoader.of(binding);
        long handle = loader.open(location);
        if (keepLoaded) {
            loader.open(location);
        }
        return new DriverLibrary(loader, binding, location, handle);
    }

    /**
     * Opens the C library that this process already uses.
     *
     * @throws BackendUnavailableException if this JVM cannot call native code
     */
    public static DriverLibrary openC(BackendContext context) {
        try {
            return open(SystemLoader.C_LIBRARY, Binding.chosenBy(context), false);
        } catch (SystemLoader.Refusal refusal) {
            throw new BackendUnavailableException("Cannot open the C library: " + refusal.getMessage() + ".");
        }
    }

    /**
     * Implements an interface by calls to this library, until {@link #close}. Each abstract method is one C function, of
     * the method's name or its {@link Symbol}.
     *
     * <p>Parameters are {@code byte}, {@code short}, {@code int}, {@code long}, {@code float} or {@code double}; a
     * pointer is a {@code long}, usually from a {@link Scratch}. Declare an {@code unsigned char} as an {@code int}. The
     * result has one of these types, or is {@code void}, or a {@code String} that is copied from a {@code char*} and may be null.
     * Calls with primitives alone make no garbage.
     *
     * @param caller {@code MethodHandles.lookup()} in a class that can see the interface, which need not be public
     * @throws BackendUnavailableException naming each required symbol that the library lacks; it stays open
     * @throws IllegalArgumentException if a method cannot stand for a C function
     */
    public synchronized <T> T bind(MethodHandles.Lookup caller, Class<T> declarations) {
        List<NativeFunction> functions = resolve(declarations);
        List<String> missing = new ArrayList<>();
        for (NativeFunction function : functions) {
            if (!function.isPresent() && !function.optional()) {
                missing.add(function.symbol());
            }
        }
        if (!missing.isEmpty()) {
            throw lacks(missing);
        }
        Linker.Table table = loader.linker().link(functions);
        tables.add(table);
        return Glue.implement(caller, declarations, functions, table, open, location);
    }

    private BackendUnavailableException lacks(List<String> symbols) {
        int shown = Math.min(symbols.size(), 8);
        return new BackendUnavailableException(location + " lacks the required symbol"
                + (symbols.size() == 1 ? " " : "s ") + String.join(", ", symbols.subList(0, shown))
                + (shown < symbols.size() ? " and " + (symbols.size() - shown) + " more" : "")
                + ". It is too old, or not the library that this backend needs: install a current one.");
    }

    /** Tells whether the library exports all of these symbols. */
    public synchronized boolean has(String... symbols) {
        checkOpen();
        for (String symbol : symbols) {
            if (loader.find(handle, symbol) == 0) {
                return false;
            }
        }
        return true;
    }

    /** Names the functions of an interface, optional or not, that the library exports under none of their symbols. */
    public synchronized List<String> missingSymbols(Class<?> declarations) {
        return resolve(declarations).stream()
                .filter(function -> !function.isPresent())
                .map(NativeFunction::symbol)
                .toList();
    }

    private List<NativeFunction> resolve(Class<?> declarations) {
        checkOpen();
        return NativeFunction.declaredBy(declarations, symbol -> loader.find(handle, symbol));
    }

    /**
     * Takes a reference that keeps the library mapped and initialised, also after this object is closed and its class
     * loader is gone. References to one library are counted across the process, whichever class loader takes them.
     *
     * @param initialize runs only for the first reference, while others wait. It returns false if other code in the
     *     process had initialised the driver already, which then is never finalised here. If it throws, nothing is kept.
     * @return the reference, of JDK types alone, for {@link io.accelport.spi.Handover#state} and {@link #release}
     */
    public Object retain(BooleanSupplier initialize) {
        checkOpen();
        try {
            loader.open(location);
        } catch (SystemLoader.Refusal refusal) {
            throw new BackendUnavailableException("Cannot keep " + location + " loaded: " + refusal.getMessage() + ".");
        }
        try {
            InitializationCount.increment(identity(), initialize);
        } catch (RuntimeException | Error e) {
            loader.close(handle);
            throw e;
        }
        return new AtomicLong(handle);
    }

    /**
     * Gives up a reference from {@link #retain}, which may have been taken by a predecessor. Repeating it is harmless.
     *
     * @param finish runs only for the last reference in the process. If it throws, the reference is still given up.
     * @throws IllegalArgumentException if it is not a reference to this library
     */
    public void release(@Nullable Object reference, Runnable finish) {
        if (!(reference instanceof AtomicLong held) || (held.get() != handle && held.get() != 0)) {
            throw new IllegalArgumentException(reference + " is not a reference to " + location + ".");
        }
        if (held.get() != 0) {
            checkOpen();
        }
        if (held.compareAndSet(handle, 0)) {
            try {
                InitializationCount.decrement(identity(), finish);
            } finally {
                loader.close(handle);
            }
        }
    }

    /**
     * Names the loaded copy, for {@link io.accelport.spi.Handover#domain}. While it stays loaded the name is the same for
     * every path, binding and class loader that reaches it, and differs from that of any other library.
     */
    public String identity() {
        return "library@" + Long.toHexString(handle);
    }

    /** Returns the path that was loaded, or the bare name if the system's loader found it. */
    public String location() {
        return location;
    }

    /** Returns how its functions are called. */
    public Binding binding() {
        return binding;
    }

    private void checkOpen() {
        if (!open.get()) {
            throw new BackendGoneException(location + " was closed.");
        }
    }

    /**
     * Unbinds every interface, whose calls then throw {@link BackendGoneException}, and lets go of the library. No call
     * may be in flight. Closing twice is harmless.
     */
    @Override
    public synchronized void close() {
        if (open.getAndSet(false)) {
            for (Linker.Table table : tables) {
                table.close();
            }
            tables.clear();
            loader.close(handle);
        }
    }

    @Override
    public String toString() {
        return location + (binding == Binding.JNA ? " through JNA" : " through the foreign-function API");
    }
}
