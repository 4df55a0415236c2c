package io.accelport.plugin.opencl;

import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Reads a concurrent map by handle without boxing the key, which would be garbage on every launch. */
final class HandleMap<V> {
    private static final int SLOT_BITS = 10;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private record Entry<V>(long handle, V value) {}

    private final Map<Long, V> all;
    private final AtomicReferenceArray<@Nullable Entry<V>> recent = new AtomicReferenceArray<>(1 << SLOT_BITS);

    HandleMap(Map<Long, V> all) {
        this.all = all;
    }

    @Nullable
    V get(long handle) {
        Entry<V> entry = recent.get(slot(handle));
        return entry != null && entry.handle() == handle ? entry.value() : fetch(handle);
    }

    private synchronized @Nullable V fetch(long handle) {
        V value = all.get(handle);
        if (value != null) {
            recent.set(slot(handle), new Entry<>(handle, value));
        }
        return value;
    }

    synchronized void put(long handle, V value) {
        recent.set(slot(handle), null);
        all.put(handle, value);
    }

    synchronized @Nullable V remove(long handle) {
        recent.set(slot(handle), null);
        return all.remove(handle);
    }

    private static int slot(long handle) {
        return (int) ((handle * GOLDEN_RATIO) >>> (Long.SIZE - SLOT_BITS));
    }
}
