package io.accelport.plugin.support.backend;

import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.LibrarySearch;
import io.accelport.plugin.support.internal.CurrentThread;
import io.accelport.spi.BackendContext;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A further library of a driver, loaded on first use. A successor gets the same copy whatever its own options say, since
 * the handles that it adopts belong to that copy.
 *
 * @param <T> its bound functions
 * @since 0.2
 */
public final class LazyLibrary<T> {
    private final DriverSession session;
    private final String option;
    private final Supplier<LibrarySearch> search;
    private final Function<DriverLibrary, T> bind;
    private volatile @Nullable T functions;
    private @Nullable DriverLibrary library;

    /**
     * Describes the library, which is looked for beside the main one first.
     *
     * @param option the backend's option that names the exact file
     */
    public LazyLibrary(
            DriverSession session, String option, Supplier<LibrarySearch> search, Function<DriverLibrary, T> bind) {
        this.session = session;
        this.option = option;
        this.search = search;
        this.bind = bind;
        session.onEnd(this::close);
    }

    /**
     * Returns the functions. After a failure the next call tries again.
     *
     * @throws io.accelport.spi.BackendUnavailableException if the library is missing or unusable
     */
    public T get() {
        T loaded = functions;
        if (loaded != null) {
            return loaded;
        }
        return CurrentThread.isVirtual() ? loadAside() : load();
    }

    /** Loading takes locks, and a virtual thread that waited for one could leave the OS thread that has its device. */
    private T loadAside() {
        CompletableFuture<T> result =
                CompletableFuture.supplyAsync(this::load, task -> new Thread(task, "accelport-library").start());
        while (!result.isDone()) {
            Thread.onSpinWait();
        }
        try {
            return result.join();
        } catch (CompletionException wrapped) {
            throw wrapped.getCause() instanceof RuntimeException failure ? failure : wrapped;
        }
    }

    private synchronized T load() {
        T loaded = functions;
        while (loaded == null) {
            DriverLibrary opened = search.get()
                    .option(option)
                    .beside(session.library())
                    .keepLoaded()
                    .open(options());
            try {
                T bound = bind.apply(opened);
                // Another backend of this line may have settled on another copy meanwhile.
                if (opened.location().equals(session.shared(option, opened::location))) {
                    library = opened;
                    loaded = bound;
                }
            } finally {
                if (loaded == null) {
                    opened.close();
                }
            }
        }
        functions = loaded;
        return loaded;
    }

    private BackendContext options() {
        Optional<String> settled = session.sharedIfPresent(option).map(Object::toString);
        return name -> name.equals(option) && settled.isPresent()
                ? settled
                : session.context().option(name);
    }

    private synchronized void close() {
        if (library != null) {
            library.close();
        }
    }
}
