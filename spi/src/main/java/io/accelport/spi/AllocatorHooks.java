package io.accelport.spi;

/**
 * Allocates, frees and copies device memory, without caching.
 *
 * <p>Copies and fills are queued on a stream, and may return before they have run. They take any size and any
 * alignment, at any offset in an allocation, which may need all 64 bits (rule W4). The core keeps a host region's memory valid, and its bytes to itself, until the copy has finished; the
 * memory need not be pinned, unless the plugin {@link #needsPinnedMemory}.
 */
public interface AllocatorHooks {
    /**
     * Allocates memory whose contents are undefined, at a multiple of {@link #alignment}.
     *
     * @throws OutOfDeviceMemoryException if it does not fit; the device stays usable, and nothing is kept (rule U1)
     */
    long allocate(int device, long bytes);

    /**
     * Frees a whole allocation, given the size that it was asked with. Work already queued on any of the device's streams
     * may still use the memory, so where the driver's own call does not wait for that work, the plugin must.
     */
    void free(int device, long address, long bytes);

    /** Queues a copy of the whole region to the device. */
    void upload(int device, long stream, HostRegion source, long target);

    /** Queues a copy from the device that fills the whole region. */
    void download(int device, long stream, long source, HostRegion target);

    /**
     * Tells whether a copy with pageable memory would block the caller or fail; false by default. If so, the core gives
     * {@link #upload} and {@link #download} only memory from the backend's {@link io.accelport.spi.memory.PinnedMemory},
     * and stages all other memory. Such a plugin has that capability, and a {@link #fill} of its own. Nothing is bound.
     *
     * @since 0.2
     */
    default boolean needsPinnedMemory() {
        return false;
    }

    /** Queues a copy between two ranges of this device that do not overlap. */
    void copy(int device, long stream, long source, long target, long bytes);

    /** Queues setting each byte of a range. The default uploads a short run and doubles it by copying. */
    default void fill(int device, long stream, long address, long bytes, byte value) {
        FillByCopying.fill(this, device, stream, address, bytes, value);
    }

    /** Returns how much memory the driver has left, at most {@link DeviceProperties#totalBytes}. An estimate will do. */
    long freeBytes(int device);

    /**
     * Returns the power of two that every address from {@link #allocate} is a multiple of; 16 by default. The core keeps
     * it for the blocks that it cuts from an allocation.
     */
    default int alignment() {
        return 16;
    }

    /** Returns how many bytes past the end of a block the vendor's kernels may touch; 0 by default. The core adds them. */
    default int padding() {
        return 0;
    }
}
