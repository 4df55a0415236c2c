package io.accelport.allocator.internal.cache;

import io.accelport.spi.internal.Failures;
import java.util.Arrays;

/**
 * Finished events, a few of which are recorded again without a trip through the driver's pool and its lock. The lock of
 * {@link PendingFrees} guards it.
 */
final class SpareEvents {
    static final int MOST_KEPT = 32;

    private final MemoryDriver driver;
    private long[] events = new long[2 * MOST_KEPT];
    private int size;

    SpareEvents(MemoryDriver driver) {
        this.driver = driver;
    }

    long record(long stream) {
        return size == 0 ? driver.record(stream) : driver.recordAgain(events[--size], stream);
    }

    /** Calls no driver, so the caller may hold a stream's lock. It calls {@link #trim} afterwards. */
    void add(long event) {
        if (size == events.length) {
            events = Arrays.copyOf(events, 2 * size);
        }
        events[size++] = event;
    }

    void trim() {
        while (size > MOST_KEPT) {
            driver.recycle(events[--size]);
        }
    }

    void recycleAll(Failures failures) {
        while (size > 0) {
            failures.attempt(() -> driver.recycle(events[--size]));
        }
    }
}
