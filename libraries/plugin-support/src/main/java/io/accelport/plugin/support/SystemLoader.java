package io.accelport.plugin.support;

import static java.lang.invoke.MethodType.methodType;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import io.accelport.spi.BackendUnavailableException;
import java.io.File;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The operating system's library loader. Calling it directly gives its own words for a failure, which the foreign-function
 * API drops, and a plain handle that either binding, in any class loader, can close.
 */
final class SystemLoader {
    static final String C_LIBRARY = "the C library";

    private static final boolean WINDOWS = OperatingSystem.CURRENT == OperatingSystem.WINDOWS;
    private static final int RTLD_LAZY = 1;
    private static final int RTLD_NOLOAD_ON_LINUX = 4;
    private static final int RTLD_LOCAL = OperatingSystem.CURRENT == OperatingSystem.MAC_OS ? 4 : 0;
    private static final int LOAD_WITH_ALTERED_SEARCH_PATH = 8;
    private static final Map<Binding, SystemLoader> LOADERS = new EnumMap<>(Binding.class);

    private final Binding binding;
    private final Linker linker;
    private final @Nullable SignalCalls signals;
    private final MethodHandle load;
    private final MethodHandle findSymbol;
    private final MethodHandle unload;
    private final MethodHandle lastError;

    /** The loader would not load a file. */
    static final class Refusal extends Exception {
        private static final long serialVersionUID = 1L;

        Refusal(String cause) {
            super(cause);
        }
    }

    private SystemLoader(Binding binding) throws ReflectiveOperationException {
        this.binding = binding;
        linker = binding == Binding.JNA ? new JnaLinker() : new ForeignLinker();
        signals = SignalCalls.SUPPORTED ? new SignalCalls(linker) : null;
        MethodType twoWords = methodType(long.class, long.class, long.class);
        load = WINDOWS
                ? linker.systemCall("LoadLibraryExW", twoWords.appendParameterTypes(int.class))
                : linker.systemCall("dlopen", methodType(long.class, long.class, int.class));
        findSymbol = linker.systemCall(WINDOWS ? "GetProcAddress" : "dlsym", twoWords);
        unload = linker.systemCall(WINDOWS ? "FreeLibrary" : "dlclose", methodType(void.class, long.class));
        // Windows keeps only a number, which the JVM may overwrite before it can be read.
        lastError = WINDOWS ? MethodHandles.zero(long.class) : linker.systemCall("dlerror", methodType(long.class));
    }

    static synchronized SystemLoader of(Binding binding) {
        SystemLoader loader = LOADERS.get(binding);
        if (loader == null) {
            loader = start(binding);
            LOADERS.put(binding, loader);
        }
        return loader;
    }

    private static SystemLoader start(Binding binding) {
        if ("32".equals(System.getProperty("sun.arch.data.model"))) {
            throw new BackendUnavailableException("Native drivers need a 64-bit JVM, and this one is 32-bit.");
        }
        try {
            if (binding == Binding.JNA) {
                JnaVersion.requireRecent();
            }
            return new SystemLoader(binding);
        } catch (ReflectiveOperationException e) {
            throw cannotStart(binding, ForeignLinker.failure(e));
        } catch (LinkageError | IllegalCallerException e) {
            throw cannotStart(binding, e);
        }
    }

    private static BackendUnavailableException cannotStart(Binding binding, Throwable cause) {
        String remedy = binding == Binding.JNA
                ? "Put JNA and ASM beside plugin-support, and if the temporary folder forbids running code, set the"
                        + " system property jna.tmpdir to one that allows it."
                : "Start Java with --enable-native-access=ALL-UNNAMED, or on the module path with"
                        + " --enable-native-access=io.accelport.spi,io.accelport.plugin.support.";
        return new BackendUnavailableException("Cannot call native code: " + cause + ".", List.of(), remedy, cause);
    }

    Linker linker() {
        return linker;
    }

    SignalCalls signals() {
        return Objects.requireNonNull(signals);
    }

    /** Loads a library, or takes one more reference to it. */
    long open(String location) throws Refusal {
        if (signals == null || location.equals(C_LIBRARY)) {
            return openUnguarded(location);
        }
        long loaded = openIfLoaded(location);
        if (loaded != 0) {
            return loaded;
        }
        // Loading runs the constructors of the library and of all that it needs, and some of those install handlers.
        Object outcome = new SignalGuard(binding).call(() -> {
            try {
                return openUnguarded(location);
            } catch (Refusal refusal) {
                return refusal;
            }
        });
        if (outcome instanceof Refusal refusal) {
            throw refusal;
        }
        return (Long) outcome;
    }

    /** On Linux, tells whether two names or paths reach the same library, without loading either. */
    boolean areOneLoadedLibrary(String one, String other) {
        long first = openIfLoaded(one);
        if (first == 0) {
            return false;
        }
        long second = openIfLoaded(other);
        close(first);
        if (second != 0) {
            close(second);
        }
        return first == second;
    }

    private long openIfLoaded(String location) {
        try (Scratch scratch = Scratch.open()) {
            return (long) load.invokeExact(scratch.string(location), RTLD_LAZY | RTLD_NOLOAD_ON_LINUX);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    private long openUnguarded(String location) throws Refusal {
        try (Scratch scratch = Scratch.open()) {
            return WINDOWS ? openOnWindows(scratch, location) : openOnPosix(scratch, location);
        } catch (Refusal refusal) {
            throw refusal;
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    private long openOnWindows(Scratch scratch, String location) throws Throwable {
        String name = location.equals(C_LIBRARY) ? "ucrtbase.dll" : location;
        int flags = new File(name).isAbsolute() ? LOAD_WITH_ALTERED_SEARCH_PATH : 0;
        long handle = (long) load.invokeExact(scratch.bytes((name + "\0").getBytes(UTF_16LE)), 0L, flags);
        if (handle == 0) {
            throw new Refusal("Windows refused " + name + " or a library that it needs");
        }
        return handle;
    }

    private long openOnPosix(Scratch scratch, String location) throws Throwable {
        long name = location.equals(C_LIBRARY) ? 0 : scratch.string(location);
        String cause = null;
        // The JVM links its own natives on first use, which wipes dlerror's message. The second round has none to link.
        for (int round = 0; round < 2; round++) {
            long handle = (long) load.invokeExact(name, RTLD_LAZY | RTLD_LOCAL);
            if (handle != 0) {
                return handle;
            }
            long message = (long) lastError.invokeExact();
            cause = Scratch.stringAt(round == 0 ? name : message);
        }
        throw new Refusal(Objects.requireNonNullElse(cause, "the system's loader refused " + location));
    }

    /** Returns a symbol's address in a library or in those that it needs, or 0. */
    long find(long library, String symbol) {
        try (Scratch scratch = Scratch.open()) {
            return (long) findSymbol.invokeExact(library, scratch.string(symbol));
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    void close(long library) {
        try {
            // It fails only for a handle that is not open, and then there is nothing to undo.
            unload.invokeExact(library);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Passes on what a method handle threw; none of ours throws a checked exception. */
    static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException runtime ? runtime : new IllegalStateException(thrown);
    }
}
