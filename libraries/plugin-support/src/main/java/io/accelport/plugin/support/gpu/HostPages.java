package io.accelport.plugin.support.gpu;

import io.accelport.spi.HostRegion;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;

/** Makes the operating system back fresh host memory, on several threads at once. */
final class HostPages {
    /** A multiple of every usual page size, so that two registered blocks never share a page. */
    static final int BYTES = 64 << 10;

    private static final int SMALLEST_PAGE = 4096;
    private static final int CHUNK_BYTES = 2 << 20;

    private final HostRegion region;
    private final AtomicLong claimed = new AtomicLong();
    private final AtomicLong touched = new AtomicLong();

    private HostPages(HostRegion region) {
        this.region = region;
    }

    /** Rounds up to whole pages. A size too large for that is left for the allocation to refuse. */
    static long roundUp(long bytes) {
        return Math.max(bytes, (bytes + BYTES - 1) & -BYTES);
    }

    /** Writes a zero to each page. No thread touches the memory after this returns or throws. */
    static void touch(long address, long bytes, int threads) {
        HostPages pages = new HostPages(HostRegion.at(address, bytes));
        try {
            for (int i = 1; i < Math.min(threads, bytes / CHUNK_BYTES); i++) {
                new Thread(pages::touchChunks, "accelport-pin").start();
            }
        } finally {
            pages.touchChunks();
            // The others have a chunk each at most. Joining them could move a virtual thread away from its device.
            while (pages.touched.get() < bytes) {
                Thread.onSpinWait();
            }
        }
    }

    private void touchChunks() {
        for (long start = claimed.getAndAdd(CHUNK_BYTES);
                start < region.size();
                start = claimed.getAndAdd(CHUNK_BYTES)) {
            int length = (int) Math.min(CHUNK_BYTES, region.size() - start);
            try {
                ByteBuffer chunk = region.window(start, length);
                for (int offset = 0; offset < length; offset += SMALLEST_PAGE) {
                    chunk.put(offset, (byte) 0);
                }
            } finally {
                touched.addAndGet(length);
            }
        }
    }
}
