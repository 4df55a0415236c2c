package io.accelport.allocator.internal.cache;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.UnsupportedFeatureException;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A block lent to another process. Until this is closed the block is not reused, even if it is freed, and so its segment
 * stays exported. A segment is exported once, however many of its blocks are shared.
 */
public final class Share implements AutoCloseable {
    private final Block block;
    private final byte[] handle;
    private final long segmentSize;
    private final long offset;
    private final Runnable afterClose;
    private final AtomicBoolean closed = new AtomicBoolean();

    private Share(Block block, byte[] handle, Runnable afterClose) {
        this.block = block;
        this.handle = handle;
        this.segmentSize = block.segment.size;
        this.offset = block.address - block.segment.address;
        this.afterClose = afterClose;
    }

    /** The caller holds the device's lock. */
    static Share open(Block block, long ticket, PlainSegments plain, SegmentExporter exporter, Runnable afterClose) {
        block.pool.home.locked(() -> {
            requireShareable(block, ticket);
            block.shares++;
            block.holds++;
        });
        try {
            return new Share(block, plain.export(block.segment, exporter), afterClose);
        } catch (RuntimeException | Error e) {
            letGo(block);
            throw e;
        }
    }

    private static void requireShareable(Block block, long ticket) {
        if (!block.isLive(ticket)) {
            throw new BadArgumentException("Cannot share memory that has been freed.");
        }
        if (!block.segment.isPlain()) {
            throw new UnsupportedFeatureException(
                    "Only a whole driver allocation can be shared with another process,"
                            + " and this memory is mapped pages. Allocate it with expandable_segments:False and backend:native.");
        }
        if (block.pool.owner != null && block.pool.owner.source != null) {
            throw new UnsupportedFeatureException(
                    "Cannot share memory of pool " + block.pool.id() + ", whose segments do not come from the driver.");
        }
    }

    /** Returns the driver's handle of the whole segment. */
    public byte[] handle() {
        return handle.clone();
    }

    public long segmentSize() {
        return segmentSize;
    }

    /** Returns where the block starts in its segment. */
    public long offset() {
        return offset;
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            letGo(block);
            afterClose.run();
        }
    }

    private static void letGo(Block block) {
        block.pool.home.locked(() -> {
            if (block.shares > 0) {
                block.shares--;
                block.pool.dropHold(block);
            }
        });
    }
}
