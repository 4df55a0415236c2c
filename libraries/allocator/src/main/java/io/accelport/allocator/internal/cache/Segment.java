package io.accelport.allocator.internal.cache;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One driver allocation, or one reserved range of addresses. Its blocks cover it exactly. */
final class Segment {
    final BlockPool pool;
    final long address;
    final long size;
    final List<StackTraceElement> frames;

    /** The pages of a range; null for a plain segment. */
    final @Nullable PageTable pages;

    /** Its edge, and the first of its unused block objects; see {@link BlockTable}. */
    int edgeNumber;

    int spareNumber;

    /** Made while caching was off, so it goes back as soon as it is free. */
    boolean uncached;

    boolean oversize;

    /** The device's count of searches when it last became wholly free. */
    long freeSince;

    Segment(BlockPool pool, long address, long size, @Nullable PageTable pages, List<StackTraceElement> frames) {
        this.pool = pool;
        this.address = address;
        this.size = size;
        this.pages = pages;
        this.frames = frames;
    }

    /** Returns null once it has gone back to the driver. The caller holds the stream's lock. */
    @Nullable
    Block first() {
        return pool.table.get(edgeNumber).next();
    }

    boolean isReleased() {
        return edgeNumber == BlockTable.NONE;
    }

    PageTable table() {
        return Objects.requireNonNull(pages);
    }

    /** Rounds an address in a range down to its page. */
    long pageStart(long at) {
        return at - (at - address) % table().pageSize;
    }

    /** Rounds an address in a range up to a page. */
    long nextPageBoundary(long at) {
        return pageStart(at + table().pageSize - 1);
    }

    boolean isPlain() {
        return pages == null;
    }

    /** Tells whether it is a plain segment that could go back to the driver. */
    boolean isIdle() {
        Block first = first();
        return pages == null && first != null && first.state == Block.FREE && first.isWholeSegment();
    }

    boolean contains(long from, long bytes) {
        return bytes > 0 && from >= address && bytes <= size - (from - address);
    }

    /** Returns the block that holds this whole stretch, if there is one and it is in that state. */
    @Nullable
    Block covering(long from, long bytes, int state) {
        Block block = first();
        while (block != null && block.end() <= from) {
            block = block.next();
        }
        return block != null && block.covers(from, bytes, state) ? block : null;
    }

    List<Block> blocks() {
        List<Block> blocks = new ArrayList<>();
        for (Block block = first(); block != null; block = block.next()) {
            blocks.add(block);
        }
        return blocks;
    }

    /** The first identity hash of an object takes a call into the JVM. */
    @Override
    public int hashCode() {
        return Long.hashCode(address * 0x9E3779B97F4A7C15L);
    }
}
