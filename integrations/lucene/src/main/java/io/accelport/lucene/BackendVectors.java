package io.accelport.lucene;

import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.AccelportException;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All that a cache holds on one backend: the kernel, a stream for uploads, and the fields' vectors. It survives a
 * handover. No lock is held during an upload, so no search and no close waits for one.
 */
final class BackendVectors implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DeviceVectorCache.class);

    private final Device device;
    private final long maxBytes;
    private final int largestBuffer;
    private final DeviceStream defaultStream;
    private final BoundsKernel kernel;
    private final DeviceStream uploads;
    private final Map<VectorField, Entry> entries = new ConcurrentHashMap<>();

    /** Includes the uploads that are under way. */
    private final AtomicLong bytes = new AtomicLong();

    private volatile boolean closed;

    private static final class Entry {
        volatile @Nullable DeviceVectors vectors;

        /** The search that counts this down to 0 uploads. It stays at 0 or below while that upload runs. */
        final AtomicInteger searchesUntilUpload = new AtomicInteger(1);

        volatile boolean refusedBefore;
    }

    BackendVectors(Device device, long maxBytes, int largestBuffer) throws IOException {
        this.device = device;
        this.maxBytes = maxBytes;
        this.largestBuffer = largestBuffer;
        defaultStream = device.defaultStream();
        kernel = new BoundsKernel(device);
        try {
            uploads = device.newStream();
        } catch (RuntimeException e) {
            kernel.close();
            throw e;
        }
    }

    /** Returns false, having done nothing, if the calling thread should do the whole scan. */
    boolean search(VectorField field, float[] target, Scan scan) throws IOException {
        // The device bounds every vector, so a narrow filter is quicker without it.
        if (scan.mostVisits() < field.size() / (kernel.isOnCpu() ? 8 : 64)) {
            return false;
        }
        Entry entry = entries.computeIfAbsent(field, absent -> new Entry());
        if (entry.vectors == null && entry.searchesUntilUpload.decrementAndGet() == 0) {
            upload(field, entry);
        }
        DeviceVectors vectors = entry.vectors;
        return vectors != null && vectors.search(kernel, target, scan);
    }

    private void upload(VectorField field, Entry entry) throws IOException {
        long needed = DeviceVectors.bytesFor(field);
        if (bytes.getAndUpdate(held -> needed <= maxBytes - held ? held + needed : held) > maxBytes - needed) {
            refuse(field, entry, "Its " + needed + " bytes would exceed the cache's limit of " + maxBytes + ".");
            return;
        }
        boolean kept = false;
        try {
            kept = keep(field, entry, DeviceVectors.upload(field, uploads, largestBuffer));
        } catch (OutOfDeviceMemoryException full) {
            refuse(field, entry, full.getMessage());
        } catch (IOException | RuntimeException | Error e) {
            entry.searchesUntilUpload.set(1);
            throw e;
        } finally {
            if (!kept) {
                bytes.addAndGet(-needed);
            }
        }
    }

    private synchronized boolean keep(VectorField field, Entry entry, DeviceVectors vectors) {
        if (closed || field.isClosed()) {
            vectors.close();
            entries.remove(field);
            return false;
        }
        entry.vectors = vectors;
        return true;
    }

    private void refuse(VectorField field, Entry entry, @Nullable String reason) {
        if (!entry.refusedBefore) {
            LOG.warn("The {} does not fit on {}, so it is searched without the device. {}", field, device, reason);
        }
        entry.refusedBefore = true;
        entry.searchesUntilUpload.set(DeviceVectorCache.SEARCHES_BETWEEN_ATTEMPTS);
    }

    /** Frees a field's vectors, and lets the fields that did not fit try again. */
    synchronized void forget(VectorField field) {
        Entry entry = entries.remove(field);
        DeviceVectors vectors = entry == null ? null : entry.vectors;
        if (vectors != null) {
            vectors.close();
            bytes.addAndGet(-vectors.bytes());
            entries.values().forEach(other -> other.searchesUntilUpload.updateAndGet(left -> Math.min(left, 1)));
        }
    }

    /** Tells whether the backend no longer gets new work. Each backend has a default stream of its own. */
    boolean isSuperseded() {
        try {
            return device.defaultStream() != defaultStream;
        } catch (AccelportException noBackend) {
            return true;
        }
    }

    long bytes() {
        return bytes.get();
    }

    @Override
    public void close() {
        try (kernel;
                uploads) {
            synchronized (this) {
                closed = true;
                entries.values().forEach(entry -> {
                    DeviceVectors vectors = entry.vectors;
                    if (vectors != null) {
                        vectors.close();
                    }
                });
                entries.clear();
            }
        }
    }
}
