package io.accelport.plugin.npu;

import io.accelport.plugin.support.backend.DriverSession;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;

/**
 * The memory that is mapped from other processes. Closing a key unmaps its oldest import, on whichever device that is. So
 * the imports of a key stay mapped until none of them is in use, and are then closed together.
 */
final class IpcImports {
    // An import is an array, since what outlives a plugin must be of JDK types.
    private static final int DEVICE = 0;
    private static final int ADDRESS = 1;
    private static final int IN_USE = 2;

    private final Map<String, List<long[]>> byKey;
    private final NavigableMap<Long, Long> endsByAddress;

    /** Spun on, because a virtual thread that blocked could leave the OS thread that has its device. */
    private final AtomicBoolean changing;

    IpcImports(DriverSession session) {
        byKey = session.shared("imports by key", ConcurrentSkipListMap::new);
        endsByAddress = session.shared("imported ranges", ConcurrentSkipListMap::new);
        changing = session.shared("changing imports", AtomicBoolean::new);
    }

    boolean contains(long address) {
        Map.Entry<Long, Long> range = endsByAddress.isEmpty() ? null : endsByAddress.floorEntry(address);
        return range != null && address < range.getValue();
    }

    /** Returns the device's import of a key: the one that is still mapped, or else a new one. */
    long open(int device, byte[] key, long bytes, LongSupplier map) {
        lock();
        try {
            long[] own = byKey.getOrDefault(text(key), List.of()).stream()
                    .filter(it -> it[DEVICE] == device)
                    .findFirst()
                    .orElse(null);
            if (own == null) {
                own = new long[] {device, map.getAsLong(), 0};
                byKey.computeIfAbsent(text(key), absent -> new ArrayList<>()).add(own);
            }
            own[IN_USE] = 1;
            endsByAddress.put(own[ADDRESS], own[ADDRESS] + bytes);
            return own[ADDRESS];
        } finally {
            changing.set(false);
        }
    }

    /** Ends the device's use of a key, and if it was the last, unmaps every import of the key. */
    void close(int device, byte[] key, Runnable unmapOldest) {
        lock();
        try {
            List<long[]> imports = byKey.get(text(key));
            if (imports == null) {
                // A predecessor that kept no such list made it.
                unmapOldest.run();
                return;
            }
            imports.stream().filter(it -> it[DEVICE] == device).forEach(it -> it[IN_USE] = 0);
            if (imports.stream().allMatch(it -> it[IN_USE] == 0)) {
                while (!imports.isEmpty()) {
                    unmapOldest.run();
                    endsByAddress.remove(imports.remove(0)[ADDRESS]);
                }
                byKey.remove(text(key));
            }
        } finally {
            changing.set(false);
        }
    }

    private void lock() {
        while (!changing.compareAndSet(false, true)) {
            Thread.onSpinWait();
        }
    }

    private static String text(byte[] key) {
        return new String(key, StandardCharsets.ISO_8859_1);
    }
}
