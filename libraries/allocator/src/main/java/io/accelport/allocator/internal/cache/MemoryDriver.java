package io.accelport.allocator.internal.cache;

import io.accelport.spi.DeviceId;
import org.jspecify.annotations.Nullable;

/** One device as the allocator sees it. The methods mean what their counterparts in the SPI do. */
public interface MemoryDriver {
    int UNKNOWN = -1;

    DeviceId device();

    long totalBytes();

    long freeBytes();

    default long maxAllocationBytes() {
        return Long.MAX_VALUE;
    }

    int alignment();

    int padding();

    long allocate(long bytes);

    void free(long address, long bytes);

    /** Records an event on the stream. The caller gives it back with {@link #recycle}. */
    long record(long stream);

    /** Does {@link #recycle} and {@link #record} in one step. The event is given back even if that fails. */
    default long recordAgain(long event, long stream) {
        recycle(event);
        return record(stream);
    }

    boolean isFinished(long event);

    /** Returns what {@link #peek} takes for an event, until that is recorded again. It calls no driver. */
    default long handleOf(long event) {
        return event;
    }

    /**
     * Returns the index of the first of some events that has finished, their count if none has, or {@link #UNKNOWN} if the
     * driver cannot be asked without a wait. It is called only while {@link CachingAllocator#isPeeking}.
     */
    default int peek(long[] handles, int count) {
        int index = 0;
        while (index < count && !isFinished(handles[index])) {
            index++;
        }
        return index;
    }

    void synchronize(long event);

    void recycle(long event);

    /** Tells whether the stream is known to have no unfinished work. Saying no only costs an event. */
    default boolean isIdle(long stream) {
        return false;
    }

    /** Holds back the stream's later work until an event is reached. */
    default void waitFor(long stream, long event) {
        synchronize(event);
    }

    /** Returns the device's virtual memory, if it has any. */
    @Nullable
    PageDriver pages();
}
