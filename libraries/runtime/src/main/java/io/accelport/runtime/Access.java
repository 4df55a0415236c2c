package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DriverStream;
import java.util.function.LongConsumer;

/**
 * How queued work touches a range, and the one way to hold the range while that work is queued. Holding it keeps the
 * memory from another thread's close, and orders the stream after the work that it depends on.
 */
enum Access {
    READ,
    /** May read and write. */
    WRITE;

    /** Queues work on the addresses of two ranges. */
    interface Pair {
        void queue(long source, long target);
    }

    /** Holds a range while a function queues work on its address. */
    void use(DeviceSlice range, DriverStream stream, LongConsumer queue) {
        long address = acquire(range, stream);
        try {
            queue.accept(address);
        } finally {
            release(range, stream);
        }
    }

    /** Holds one range for reading and one for writing, each for its own stream. */
    static void useBoth(
            DeviceSlice source, DriverStream sourceStream, DeviceSlice target, DriverStream targetStream, Pair pair) {
        READ.use(source, sourceStream, from -> WRITE.use(target, targetStream, to -> pair.queue(from, to)));
    }

    /** The first half of {@link #use}, for a caller that must make no garbage or holds the range for longer. */
    long acquire(DeviceSlice range, DriverStream stream) {
        return range.buffer().acquireFor(stream, this) + range.offset();
    }

    /** The second half of {@link #use}, which comes after the work is queued. */
    void release(DeviceSlice range, DriverStream stream) {
        range.buffer().noteWork(stream, this);
        range.buffer().release();
    }
}
