package io.accelport.langchain4j.internal.encoder;

import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceSlice;

/** Cuts one buffer into aligned parts. One allocation wastes less than many, and is closed in one step. */
final class Layout {
    private static final int ALIGNMENT = 256;

    private final DeviceBuffer buffer;
    private long used;

    Layout(DeviceBuffer buffer) {
        this.buffer = buffer;
    }

    /** Returns the room that a part of this many floats or ints takes. */
    static long bytesFor(long elements) {
        return (elements * Float.BYTES + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    }

    DeviceSlice take(long elements) {
        DeviceSlice part = buffer.slice(used, elements * Float.BYTES);
        used += bytesFor(elements);
        return part;
    }
}
