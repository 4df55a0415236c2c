package io.accelport.spi;

import java.nio.ByteBuffer;

/** Fills device memory with copies alone, in stream order and without waiting. */
final class FillByCopying {
    private static final int RUN = 256;

    /** A run of each byte value. It is never freed or changed, so an upload may read it at any later time. */
    private static final HostRegion RUNS = runs();

    private FillByCopying() {}

    static void fill(AllocatorHooks memory, int device, long stream, long address, long bytes, byte value) {
        long filled = Math.min(bytes, RUN);
        memory.upload(device, stream, RUNS.slice((long) Byte.toUnsignedInt(value) * RUN, filled), address);
        while (filled < bytes) {
            long more = Math.min(filled, bytes - filled);
            memory.copy(device, stream, address, address + filled, more);
            filled += more;
        }
    }

    private static HostRegion runs() {
        ByteBuffer runs = ByteBuffer.allocateDirect(256 * RUN);
        for (int i = 0; i < runs.capacity(); i++) {
            runs.put(i, (byte) (i / RUN));
        }
        return HostRegion.of(runs);
    }
}
