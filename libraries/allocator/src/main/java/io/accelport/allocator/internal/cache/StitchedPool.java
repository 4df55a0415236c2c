package io.accelport.allocator.internal.cache;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link SharedPool} keeps under {@code backend:stitched}, beyond its blocks. The caller holds its lock.
 *
 * <p>Requests of all sizes share one range, which is mapped up to a <em>frontier</em> and served by best fit. A request
 * that fits no hole is <em>stitched</em>: it claims <em>parts</em> of several holes, and gets an <em>alias</em>, a second
 * mapping in which their pages lie side by side. The parts come from blocks that the stream could also
 * take whole, so their reuse is safe.
 *
 * <p>When the pool holds no block, the frontier moves back and the pages behind it lie <em>dormant</em>: still mapped,
 * and woken before any new page is made. Placement thus depends only on the requests since then, so work that repeats
 * from an empty pool needs the same aliases each time, and finds them cached.
 */
final class StitchedPool {
    record Stitch(AliasCache.Alias alias, List<Block> parts) {}

    final AliasCache aliases;

    private final BlockPool pool;
    private final Map<Block, Stitch> stitched = new LinkedHashMap<>();
    private @Nullable Block dormant;

    StitchedPool(BlockPool pool) {
        this.pool = pool;
        this.aliases = new AliasCache(pool.home.device);
    }

    /** Improves on the smallest free block that is large enough. */
    Block choose(Block smallest, long size) {
        Block next = smallest.next();
        if (next != null && next.state != Block.DORMANT && next.state != Block.UNMAPPED) {
            return smallest;
        }
        if (smallest.previous() == null && isEmptyAfter(smallest)) {
            return startOver(smallest, size);
        }
        // The block at the frontier can grow without a stitch, so it is used last.
        Block other = pool.free.after(smallest);
        return other == null ? smallest : other;
    }

    private boolean isEmptyAfter(Block block) {
        Block next = block.next();
        Block rest = next != null && next == dormant ? next.next() : next;
        return pool.segments.size() == 1 && (rest == null || (rest.state == Block.UNMAPPED && rest.next() == null));
    }

    private Block startOver(Block only, long size) {
        long pageSize = only.segment.table().pageSize;
        long kept = (size + pageSize - 1) & -pageSize;
        if (only.size == kept) {
            return only;
        }
        Block all = dormant == null ? only : pool.release(dormant);
        Block rest = pool.claimAt(all, all.address + kept, all.size - kept);
        rest.state = Block.DORMANT;
        dormant = rest;
        return Objects.requireNonNull(rest.previous());
    }

    long dormantBytes() {
        return dormant == null ? 0 : dormant.size;
    }

    /** Returns the size of the free block that the next pages will extend; 0 if there is none. */
    long freeAtFrontier() {
        Block edge = dormant != null || pool.gaps.isEmpty()
                ? dormant
                : pool.gaps.firstEntry().getValue();
        return edge == null ? 0 : ExpandableSegments.freeBefore(edge);
    }

    /** Makes up to so many dormant bytes free, and returns how many there were. */
    long wake(long bytes) {
        Block sleeping = dormant;
        if (sleeping == null || bytes == 0) {
            return 0;
        }
        if (bytes < sleeping.size) {
            pool.release(pool.cutFront(sleeping, bytes));
            return bytes;
        }
        long all = sleeping.size;
        dormant = null;
        pool.release(sleeping);
        return all;
    }

    /** Makes the dormant bytes below an address free. */
    void wakeUpTo(Segment range, long address) {
        if (dormant != null && dormant.segment == range && dormant.address < address) {
            wake(address - dormant.address);
        }
    }

    /** Returns the block that stands for all the claimed parts, at their alias. */
    Block stitch(List<Block> parts, AliasCache.Alias alias) {
        Block first = parts.get(0);
        Block whole = new Block(pool, first.segment, BlockTable.NONE);
        whole.address = alias.address + (first.address - first.segment.pageStart(first.address));
        for (Block part : parts) {
            part.state = Block.PART;
            whole.size += part.size;
        }
        whole.isStitched = true;
        alias.users.incrementAndGet();
        stitched.put(whole, new Stitch(alias, parts));
        return whole;
    }

    /** Returns the parts, for the caller to take back. */
    List<Block> unstitch(Block whole) {
        Stitch stitch = Objects.requireNonNull(stitched.remove(whole));
        whole.state = Block.CLAIMED;
        stitch.alias().users.decrementAndGet();
        return stitch.parts();
    }

    /** Returns the stitched blocks that are live or pending. They are in no segment's chain. */
    List<Block> blocks() {
        return List.copyOf(stitched.keySet());
    }
}
