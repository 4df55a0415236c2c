package io.accelport.lucene;

import io.accelport.registry.BackendEvent;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.Registration;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.apache.lucene.store.Directory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the vectors of {@link AccelportVectorsFormat} on a device. A segment's field is uploaded by its first search, and
 * freed when its last reader or this cache closes. Whenever the device cannot serve, a search gives the same results on
 * the calling thread. Any thread may call.
 *
 * @since 0.2
 */
public final class DeviceVectorCache implements AutoCloseable {
    /** After a failure, this many searches of a segment go without the device before it is tried again. */
    static final int SEARCHES_BETWEEN_ATTEMPTS = 256;

    private static final Logger LOG = LoggerFactory.getLogger(DeviceVectorCache.class);

    private final Accelport port;
    private final Device device;
    private final long maxBytes;
    private final int minVectors;
    private final int largestBuffer;
    private final Registration swaps;
    private final AtomicReference<@Nullable BackendVectors> current = new AtomicReference<>();

    /** The search that counts this down to 0 opens the backend. It stays at 0 or below while the backend is open. */
    private final AtomicInteger searchesUntilOpening = new AtomicInteger(1);

    private final LongAdder deviceSearches = new LongAdder();
    private final LongAdder fallbackSearches = new LongAdder();
    private volatile boolean failing;
    private volatile boolean closed;

    private DeviceVectorCache(Builder from) {
        port = from.port;
        device = from.device != null ? from.device : port.preferredDevice();
        maxBytes = from.maxBytes;
        minVectors = from.minVectors;
        largestBuffer = from.largestBuffer;
        swaps = port.onBackendEvent(this::onBackendEvent);
    }

    /** Starts a cache on the {@linkplain Accelport#preferredDevice preferred device}, for every index in the process. */
    public static Builder builder(Accelport port) {
        return new Builder(Objects.requireNonNull(port, "port"));
    }

    /** Returns the device that the vectors are kept on. */
    public Device device() {
        return device;
    }

    /** Returns how much device memory the vectors take now. */
    public long residentBytes() {
        BackendVectors vectors = current.get();
        return vectors == null ? 0 : vectors.bytes();
    }

    /** Counts the searches of one segment that the device has served. */
    public long deviceSearches() {
        return deviceSearches.sum();
    }

    /** Counts the searches of one segment that went without the device, because that was quicker or the only way. */
    public long fallbackSearches() {
        return fallbackSearches.sum();
    }

    void search(VectorField field, float[] target, Scan scan) throws IOException {
        if (field.size() >= minVectors && searchOnDevice(field, target, scan)) {
            deviceSearches.increment();
        } else {
            fallbackSearches.increment();
            scan.finish();
        }
    }

    private boolean searchOnDevice(VectorField field, float[] target, Scan scan) throws IOException {
        BackendVectors vectors = current.get();
        if (vectors == null) {
            vectors = searchesUntilOpening.decrementAndGet() == 0 ? open() : null;
        }
        try {
            boolean served = vectors != null && vectors.search(field, target, scan);
            if (served && failing) {
                failing = false;
                LOG.info("Vector searches use {} again.", device);
            }
            return served;
        } catch (OutOfDeviceMemoryException noRoomForOneSearch) {
            return false;
        } catch (AccelportException e) {
            // An interrupt or a reader closed too early ends one search, and says nothing about the device.
            if (!Thread.currentThread().isInterrupted()
                    && !field.isClosed()
                    && !dropIfSuperseded(vectors)
                    && drop(vectors)) {
                noteFailure(e);
            }
            return false;
        }
    }

    private @Nullable BackendVectors open() throws IOException {
        try {
            BackendVectors vectors = new BackendVectors(device, maxBytes, largestBuffer);
            current.set(vectors);
            if (closed) {
                drop(vectors);
            }
            return current.get();
        } catch (AccelportException e) {
            noteFailure(e);
            return null;
        } catch (IOException | RuntimeException | Error e) {
            searchesUntilOpening.set(1);
            throw e;
        }
    }

    private void noteFailure(AccelportException cause) {
        if (!failing && !closed) {
            LOG.warn("Vector searches go without {} until it works again: {}", device, cause.getMessage());
        }
        failing = true;
        searchesUntilOpening.set(SEARCHES_BETWEEN_ATTEMPTS);
    }

    /** Frees everything on a backend, unless another thread was first. */
    private boolean drop(@Nullable BackendVectors vectors) {
        if (vectors == null || !current.compareAndSet(vectors, null)) {
            return false;
        }
        try {
            vectors.close();
        } catch (AccelportException e) {
            LOG.debug("Could not free the vectors on {}.", device, e);
        }
        return true;
    }

    /** A backend that drains stays open until the vectors are freed. */
    private boolean dropIfSuperseded(@Nullable BackendVectors vectors) {
        boolean dropped = vectors != null && vectors.isSuperseded() && drop(vectors);
        if (dropped) {
            searchesUntilOpening.set(1);
        }
        return dropped;
    }

    private void onBackendEvent(BackendEvent event) {
        if (event.backend().type().equals(device.id().type()) && event.kind() != BackendEvent.Kind.REFUSED) {
            if (event.kind() != BackendEvent.Kind.HANDED_OVER) {
                dropIfSuperseded(current.get());
            }
            // A new plugin may have mended what failed.
            searchesUntilOpening.updateAndGet(left -> Math.min(left, 1));
        }
    }

    void forget(VectorField field) {
        BackendVectors vectors = current.get();
        if (vectors != null) {
            vectors.forget(field);
        }
    }

    /** Frees the vectors. Open readers stay usable, and search without the device. Closing twice is harmless. */
    @Override
    public void close() {
        closed = true;
        InstalledCaches.remove(this);
        swaps.close();
        drop(current.get());
    }

    @Override
    public String toString() {
        return "vector cache on " + device;
    }

    /**
     * Collects the settings of a {@link DeviceVectorCache}.
     *
     * @since 0.2
     */
    public static final class Builder {
        private static final int DEFAULT_MIN_VECTORS = 256;

        private final Accelport port;
        private @Nullable Device device;
        private @Nullable Directory directory;
        private long maxBytes = Long.MAX_VALUE;
        private int minVectors = DEFAULT_MIN_VECTORS;
        private int largestBuffer = DeviceVectors.LARGEST_BUFFER;

        private Builder(Accelport port) {
            this.port = port;
        }

        /** Uses this device, which must be one of the same {@link Accelport}. */
        public Builder device(Device device) {
            this.device = Objects.requireNonNull(device, "device");
            return this;
        }

        /** Serves only the index in this directory. Such a cache takes precedence over one for every index. */
        public Builder directory(Directory directory) {
            this.directory = Objects.requireNonNull(directory, "directory");
            return this;
        }

        /** Limits the device memory that the vectors take. By default only the device limits it. */
        public Builder maxBytes(long bytes) {
            maxBytes = notNegative(bytes, "maxBytes");
            return this;
        }

        /** Leaves segments with fewer vectors off the device, since a launch would take longer. The default is 256. */
        public Builder minVectors(int count) {
            minVectors = (int) notNegative(count, "minVectors");
            return this;
        }

        /** Lets a test spread a small segment over several buffers. */
        Builder largestBuffer(int bytes) {
            largestBuffer = bytes;
            return this;
        }

        private static long notNegative(long value, String name) {
            if (value < 0) {
                throw new BadArgumentException(
                        "A vector cache's " + name + " cannot be negative, but is " + value + ".");
            }
            return value;
        }

        /**
         * Creates the cache, which serves readers that are already open too. Close it before the {@link Accelport}.
         *
         * @throws BadArgumentException if another cache is installed for the same directory, or both are for every index
         * @throws io.accelport.spi.BackendUnavailableException if no device was given and there is none
         */
        public DeviceVectorCache install() {
            DeviceVectorCache cache = new DeviceVectorCache(this);
            try {
                InstalledCaches.add(directory, cache);
                return cache;
            } catch (BadArgumentException taken) {
                cache.close();
                throw taken;
            }
        }
    }
}
