package io.accelport.runtime;

import java.nio.Buffer;
import java.nio.ByteBuffer;

/**
 * A range of off-heap host memory: a whole {@link HostBuffer}, or a part of one that is valid until the buffer closes.
 * Nothing here waits for queued copies.
 */
public sealed interface HostSlice permits HostBuffer, HostPart {
    /** Returns the buffer that owns the memory. */
    HostBuffer buffer();

    /** Returns where in that buffer the range starts. */
    long offset();

    /** Returns the length in bytes. */
    long size();

    /** Returns the raw address, for native code. An empty buffer's address is 0. */
    default long address() {
        return buffer().address() + offset();
    }

    /** Returns a part of this range. It copies nothing, and needs no closing. */
    default HostSlice slice(long offset, long length) {
        buffer().checkOpen();
        Bounds.checkInside(offset, length, size(), this);
        return new HostPart(buffer(), offset() + offset, length);
    }

    /** Copies a buffer's remaining elements to the start of this range. Its position does not move. */
    default void write(Buffer source) {
        HostElements elements = new HostElements(source);
        Bounds.checkFits(elements.bytes(), size());
        buffer().access(elements, () -> elements.copyTo(0, buffer().region(offset(), elements.bytes())));
    }

    /** Copies all of this range to a buffer, from its position on. That does not move. */
    default void read(Buffer target) {
        HostElements elements = new HostElements(target);
        elements.checkCanTake(size());
        buffer().access(elements, () -> elements.copyFrom(buffer().region(offset(), size()), 0));
    }

    /**
     * Returns a direct view of this range in native byte order, as for reading a file into it. A stream's copy treats
     * the view, and any slice of it, as it treats this range. The view's own methods are not checked, as an address is not:
     * calling one after the buffer or its backend has closed can crash the JVM.
     *
     * @throws io.accelport.spi.BadArgumentException if the range is 2 GiB or more; take slices of it
     */
    default ByteBuffer asByteBuffer() {
        return buffer().view(offset(), size());
    }
}
