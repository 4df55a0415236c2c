package io.accelport.runtime;

import io.accelport.runtime.internal.driver.Cleanup;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DriverResources.Resource;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.LibraryHandles;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.ReentrantLock;

/** The handles of vendors' libraries that are tied to one stream. */
final class StreamLibraries {
    private final DeviceStream stream;
    private final ReentrantLock lock = new ReentrantLock();
    private final Map<String, Resource> handles = new HashMap<>();

    StreamLibraries(DeviceStream stream) {
        this.stream = stream;
    }

    long handleOf(String library) {
        lock.lock();
        try {
            stream.checkOpen();
            stream.context().driver().checkUsable();
            return handles.computeIfAbsent(library.toLowerCase(Locale.ROOT), this::create)
                    .handle();
        } finally {
            lock.unlock();
        }
    }

    private Resource create(String library) {
        DeviceContext context = stream.context();
        int device = context.driver().ordinal();
        long queue = stream.driverStream().handle();
        Set<String> known = context.driver()
                .ask(backend -> new TreeSet<>(backend.capability(LibraryHandles.class)
                        .map(LibraryHandles::libraries)
                        .orElse(Set.of())));
        if (!known.contains(library)) {
            throw new UnsupportedFeatureException(stream.device() + " has no handles for the library '" + library + "'."
                    + (known.isEmpty() ? "" : " It has them for " + String.join(", ", known) + "."));
        }
        return context.resources()
                .create(
                        backend -> backend.require(LibraryHandles.class).createHandle(device, queue, library),
                        (backend, handle) ->
                                backend.require(LibraryHandles.class).destroyHandle(device, library, handle));
    }

    /** Waits for the stream if it has any handles, and destroys them. */
    void destroy() {
        List<Resource> all;
        lock.lock();
        try {
            all = List.copyOf(handles.values());
            handles.clear();
        } finally {
            lock.unlock();
        }
        if (!all.isEmpty()) {
            DriverStream driverStream = stream.driverStream();
            Cleanup.unlessGone(driverStream::synchronize);
            all.forEach(Resource::destroy);
        }
    }
}
