package io.accelport.plugin.opencl;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a concurrent map by handle without boxing the key, which would be garbage on every launch. */
final class HandleMap<V> {
    private static final int FIRST_SLOTS = 16;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private record Entry<V>(long handle, V value) {}

    private final Map<Long, V> all;

    /** What has been read, with linear probing and at most half full. A reader that misses an entry fetches it. */
    private volatile @Nullable Entry<V>[] known = newTable(FIRST_SLOTS);

    private int knownCount;

    HandleMap(Map<Long, V> all) {
        this.all = all;
    }

    @Nullable
    V get(long handle) {
        Entry<V> entry = find(handle);
        return entry != null ? entry.value() : fetch(handle);
    }

    synchronized void put(long handle, V value) {
        forget(handle);
        all.put(handle, value);
    }

    synchronized @Nullable V remove(long handle) {
        forget(handle);
        return all.remove(handle);
    }

    private @Nullable Entry<V> find(long handle) {
        @Nullable Entry<V>[] table = known;
        int slot = (int) ((handle * GOLDEN_RATIO) >>> Integer.SIZE);
        Entry<V> entry;
        do {
            entry = table[slot++ & (table.length - 1)];
        } while (entry != null && entry.handle() != handle);
        return entry;
    }

    private synchronized @Nullable V fetch(long handle) {
        V value = all.get(handle);
        if (value != null && find(handle) == null) {
            @Nullable Entry<V>[] table = known;
            if (2 * ++knownCount > table.length) {
                table = newTable(2 * table.length);
                for (Entry<V> entry : known) {
                    if (entry != null) {
                        insert(table, entry);
                    }
                }
            }
            insert(table, new Entry<>(handle, value));
            known = table;
        }
        return value;
    }

    /** Removals are rare beside reads, so the table starts anew. */
    private void forget(long handle) {
        if (find(handle) != null) {
            known = newTable(FIRST_SLOTS);
            knownCount = 0;
        }
    }

    private static <V> void insert(@Nullable Entry<V>[] table, Entry<V> entry) {
        int slot = (int) ((entry.handle() * GOLDEN_RATIO) >>> Integer.SIZE);
        while (table[slot & (table.length - 1)] != null) {
            slot++;
        }
        table[slot & (table.length - 1)] = entry;
    }

    @SuppressWarnings("unchecked") // Java cannot make an array of a generic type.
    private static <V> @Nullable Entry<V>[] newTable(int slots) {
        return (Entry<V>[]) new Entry<?>[slots];
    }
}
