package io.accelport.lucene;

import io.accelport.spi.BadArgumentException;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FilterDirectory;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The open caches. They are static because Lucene creates a reader's format by name, and passes it nothing of the user's. */
final class InstalledCaches {
    private static final Object EVERY_DIRECTORY = new Object();
    private static final Map<Object, DeviceVectorCache> CACHES = new ConcurrentHashMap<>();
    private static final AtomicBoolean HINT_IS_DUE = new AtomicBoolean(true);

    private InstalledCaches() {}

    static void add(@Nullable Directory directory, DeviceVectorCache cache) {
        DeviceVectorCache other =
                CACHES.putIfAbsent(directory == null ? EVERY_DIRECTORY : FilterDirectory.unwrap(directory), cache);
        if (other != null) {
            throw new BadArgumentException("A " + other + " is installed already for "
                    + (directory == null ? "every directory" : directory)
                    + ". Close that cache first, or give each cache a directory of its own.");
        }
        HINT_IS_DUE.set(false);
    }

    static void remove(DeviceVectorCache cache) {
        CACHES.values().remove(cache);
    }

    static Collection<DeviceVectorCache> all() {
        return CACHES.values();
    }

    static @Nullable DeviceVectorCache serving(Directory directory) {
        DeviceVectorCache own = CACHES.get(FilterDirectory.unwrap(directory));
        DeviceVectorCache cache = own != null ? own : CACHES.get(EVERY_DIRECTORY);
        if (cache == null && HINT_IS_DUE.getAndSet(false)) {
            LoggerFactory.getLogger(DeviceVectorCache.class)
                    .warn("Vector searches use no device until DeviceVectorCache.builder(port).install() is called.");
        }
        return cache;
    }
}
