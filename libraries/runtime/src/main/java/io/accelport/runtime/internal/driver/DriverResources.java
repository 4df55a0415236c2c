package io.accelport.runtime.internal.driver;

import io.accelport.registry.internal.table.OpenBackend;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;

/** A device's modules, library handles and the like. Each is destroyed once: by its owner, or when the backend closes. */
public final class DriverResources {
    private final DeviceDriver driver;
    private final AtomicLong lastNumber = new AtomicLong();

    /** Newest first. It never blocks, so it can be changed while the device is bound. */
    private final NavigableSet<Resource> live =
            new ConcurrentSkipListSet<>(Comparator.comparingLong(resource -> -resource.number));

    DriverResources(DeviceDriver driver) {
        this.driver = driver;
    }

    /** Makes a resource with a driver call. A later generation may be the one to destroy it. */
    public Resource create(Function<OpenBackend, Long> create, ObjLongConsumer<OpenBackend> destroy) {
        return driver.keep(backend -> new Resource(create.apply(backend), destroy), live::add);
    }

    void release(Cleanup cleanup) {
        live.forEach(resource -> cleanup.attempt(resource::destroy));
    }

    /** One handle of the driver's. */
    public final class Resource {
        private final long number = lastNumber.incrementAndGet();
        private final long handle;
        private final ObjLongConsumer<OpenBackend> destroy;

        private Resource(long handle, ObjLongConsumer<OpenBackend> destroy) {
            this.handle = handle;
            this.destroy = destroy;
        }

        public long handle() {
            return handle;
        }

        /** If the driver cannot be reached now, this leaves it for the backend's close. */
        public void destroy() {
            Cleanup.unlessGone(() -> driver.runBlocking("to unload a module or end a library's handle", backend -> {
                if (live.remove(this)) {
                    destroy.accept(backend, handle);
                }
            }));
        }
    }
}
