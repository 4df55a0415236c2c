package io.accelport.spi;

import io.accelport.spi.internal.OffHeap;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * A range of off-heap host memory, seen as an address by native code and through {@link #window}s by Java. It does not
 * own the memory: using it after that is freed can crash the JVM. Immutable.
 */
public final class HostRegion {
    private static final int LARGEST_WINDOW = 1 << 30;

    private final long address;
    private final long size;

    /** Keeps a direct buffer from being collected, and makes windows without any restricted call. */
    private final @Nullable ByteBuffer owner;

    private HostRegion(long address, long size, @Nullable ByteBuffer owner) {
        this.address = address;
        this.size = size;
        this.owner = owner;
    }

    /**
     * Views the remaining bytes of a direct buffer, and keeps it reachable.
     *
     * @throws BadArgumentException if the buffer is on the heap
     */
    public static HostRegion of(ByteBuffer buffer) {
        if (!buffer.isDirect()) {
            throw new BadArgumentException("A host region needs a direct buffer, but this one is on the heap.");
        }
        ByteBuffer view = buffer.slice();
        return new HostRegion(OffHeap.ACCESS.addressOf(view), view.capacity(), view);
    }

    /**
     * Views memory at an address, which the caller vouches for.
     *
     * @throws BadArgumentException if the size is negative, or the address is null for a size above zero
     */
    public static HostRegion at(long address, long size) {
        if (size < 0 || (address == 0 && size > 0)) {
            throw new BadArgumentException(
                    "There is no host region of " + size + " bytes at 0x" + Long.toHexString(address) + ".");
        }
        return new HostRegion(address, size, null);
    }

    /** Returns the address of the first byte. */
    public long address() {
        return address;
    }

    /** Returns the length in bytes. */
    public long size() {
        return size;
    }

    /**
     * Views a part of this region.
     *
     * @throws BadArgumentException if the part is not inside it
     */
    public HostRegion slice(long offset, long length) {
        checkInside(offset, length);
        return new HostRegion(address + offset, length, owner == null ? null : owner.slice((int) offset, (int) length));
    }

    /**
     * Returns a new buffer, in native byte order, over a part of this region.
     *
     * @throws BadArgumentException if the part is not inside it
     */
    public ByteBuffer window(long offset, int length) {
        checkInside(offset, length);
        ByteBuffer window =
                owner == null ? OffHeap.ACCESS.view(address + offset, length) : owner.slice((int) offset, length);
        return window.order(ByteOrder.nativeOrder());
    }

    /**
     * Copies all of this region to the start of another, which it must not overlap.
     *
     * @throws BadArgumentException if the target is shorter
     */
    public void copyTo(HostRegion target) {
        target.checkInside(0, size);
        for (long done = 0; done < size; done += LARGEST_WINDOW) {
            int length = (int) Math.min(LARGEST_WINDOW, size - done);
            target.window(done, length).put(window(done, length));
        }
    }

    private void checkInside(long offset, long length) {
        if (offset < 0 || length < 0 || length > size - offset) {
            throw new BadArgumentException(
                    length + " bytes at offset " + offset + " are outside a host region of " + size + " bytes.");
        }
    }

    @Override
    public String toString() {
        return size + " host bytes at 0x" + Long.toHexString(address);
    }
}
