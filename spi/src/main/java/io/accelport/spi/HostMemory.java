package io.accelport.spi;

import io.accelport.spi.internal.OffHeap;

/**
 * Allocates ordinary off-heap host memory of any size, for plugins written in Java alone. The memory belongs to no class
 * loader, so another plugin may free it. Any thread may call.
 */
public final class HostMemory {
    private HostMemory() {}

    /**
     * Allocates memory whose contents are undefined.
     *
     * @param alignment a power of two
     * @return its address; see {@link HostRegion#at}
     * @throws OutOfDeviceMemoryException if the operating system refuses
     * @throws BadArgumentException if the size is not above zero or the alignment is not a power of two
     */
    public static long allocate(long bytes, int alignment) {
        if (bytes <= 0 || alignment <= 0 || Integer.bitCount(alignment) != 1) {
            throw new BadArgumentException("Cannot allocate " + bytes + " host bytes aligned to " + alignment + ".");
        }
        // The word before the aligned address remembers where the allocation starts.
        int step = Math.max(alignment, Long.BYTES);
        long start = bytes > Long.MAX_VALUE - 2L * step ? 0 : OffHeap.ACCESS.allocate(bytes + step);
        if (start == 0) {
            throw new OutOfDeviceMemoryException(
                    "The host is out of memory: asked for " + ByteSizes.format(bytes) + ".");
        }
        long address = (start + step) & -step;
        OffHeap.ACCESS.view(address - Long.BYTES, Long.BYTES).putLong(0, start);
        return address;
    }

    /** Frees memory from {@link #allocate}. Any other address, or a second call, can crash the JVM. */
    public static void free(long address) {
        OffHeap.ACCESS.free(
                OffHeap.ACCESS.view(address - Long.BYTES, Long.BYTES).getLong(0));
    }
}
