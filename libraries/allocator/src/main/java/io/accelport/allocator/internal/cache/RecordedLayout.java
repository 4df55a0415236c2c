package io.accelport.allocator.internal.cache;

import io.accelport.allocator.PoolId;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.internal.Failures;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Puts an allocator in the state that a recording started from, and repeats the releases that the recording shows. It
 * is for replays on one thread: the addresses given to it are taken on trust, and the driver is not asked for them.
 */
public final class RecordedLayout {
    private final DeviceState device;
    private final PlainSegments plain;
    private final ExpandableSegments expandable;
    private final PrivatePools privatePools;
    private final NavigableMap<Long, Segment> added = new TreeMap<>();

    /** The free block that {@link #addBlock} last left, so that blocks in address order take no search. */
    private @Nullable Block cursor;

    RecordedLayout(DeviceState device, PlainSegments plain, ExpandableSegments expandable, PrivatePools privatePools) {
        this.device = device;
        this.plain = plain;
        this.expandable = expandable;
        this.privatePools = privatePools;
    }

    /** Adds a free plain segment. The driver sees only its later {@code free}. A private pool must exist already. */
    public void addSegment(StreamCache stream, PoolId pool, long address, long size, boolean isSmall) {
        device.locked(() -> {
            BlockPool target = prepare(stream, pool, address, size, isSmall);
            stream.locked(() -> added.put(address, plain.adopt(target, address, size, List.of()).segment));
        });
    }

    /** Adds the reserved range of an expandable segment, with nothing mapped; see {@link #mapPages}. */
    public void addRange(StreamCache stream, PoolId pool, long address, long size, boolean isSmall) {
        PageDriver pages = device.driver.pages();
        if (pages == null) {
            throw new UnsupportedFeatureException(device.driver.device() + " has no virtual memory.");
        }
        device.locked(() -> {
            PageTable table = new PageTable(pages, device.rules.pageSize(pages, PoolKind.of(isSmall)));
            if (size % table.pageSize != 0) {
                throw misfit("range", address, size, "is not a whole number of pages");
            }
            BlockPool target = prepare(stream, pool, address, size, isSmall);
            Segment range = new Segment(target, address, size, table, List.of());
            stream.locked(() -> target.adopt(range));
            added.put(address, range);
        });
    }

    /** Maps new pages, through the driver, at an unmapped part of a range that was added. */
    public void mapPages(long address, long size) {
        Segment range = addedAround(address, size);
        device.locked(() -> {
            Block gap = range.pool.home.compute(() -> range.covering(address, size, Block.UNMAPPED));
            if (gap == null || !isWholePages(range, address, size)) {
                throw misfit("run of pages", address, size, "is not whole unmapped pages");
            }
            expandable.map(gap, address, size, List.of());
        });
    }

    /** Hands out exactly this stretch of an added segment or range, as if it had been allocated. */
    public Block addBlock(long address, long size, long requestedBytes) {
        return handOut(addedAround(address, size), address, size, requestedBytes);
    }

    private Block handOut(Segment segment, long address, long size, long requestedBytes) {
        BlockPool pool = segment.pool;
        return device.compute(() -> pool.home.compute(() -> {
            Block free = cursor != null && cursor.segment == segment && cursor.covers(address, size, Block.FREE)
                    ? cursor
                    : segment.covering(address, size, Block.FREE);
            if (free == null || requestedBytes < 0 || requestedBytes > size) {
                throw misfit("block", address, size, "overlaps another, or is smaller than its request");
            }
            Block block = pool.claimAt(free, address, size);
            pool.handOut(block, requestedBytes, device.rules, null);
            cursor = block.next();
            return block;
        }));
    }

    /**
     * Moves a block that was just allocated up to a multiple of the alignment, as torch_npu does, if the free block
     * after it has the room. Returns the block to use from then on.
     */
    public Block align(Block block, long alignment, Runnable free) {
        long shift = -block.address & (alignment - 1);
        Block next = block.next();
        if (shift == 0 || next == null || next.state != Block.FREE || next.size < shift) {
            return block;
        }
        Segment segment = block.segment;
        long address = block.address + shift;
        long size = block.size;
        long requested = block.requested;
        free.run();
        return handOut(segment, address, size, requested);
    }

    /** Gives the plain segment at this address back to the driver; false if there is none, or it is partly in use. */
    public boolean releaseSegment(long address) {
        return device.compute(() -> {
            Segment segment = find(candidate -> candidate.address == address);
            return segment != null && plain.release(segment);
        });
    }

    /** Gives these pages of any range back to the driver; false if they are not whole, mapped and free. */
    public boolean unmapPages(long address, long size) {
        return device.compute(() -> {
            Segment range = find(candidate -> candidate.contains(address, size));
            if (range == null || range.pool.stitches != null || !isWholePages(range, address, size)) {
                return false;
            }
            Block run = range.pool.home.compute(() -> {
                Block free = range.covering(address, size, Block.FREE);
                return free == null ? null : range.pool.claimAt(free, address, size);
            });
            if (run == null) {
                return false;
            }
            Failures failures = new Failures();
            expandable.unmap(run, range.pool::release, failures);
            failures.throwIfAny();
            return true;
        });
    }

    private static boolean isWholePages(Segment range, long address, long size) {
        PageTable table = range.pages;
        return table != null && (address - range.address) % table.pageSize == 0 && size % table.pageSize == 0;
    }

    private @Nullable Segment find(Predicate<Segment> test) {
        for (BlockPool pool : device.pools(pool -> true)) {
            for (Segment segment : pool.segments) {
                if (test.test(segment)) {
                    return segment;
                }
            }
        }
        return null;
    }

    private BlockPool prepare(StreamCache stream, PoolId pool, long address, long size, boolean isSmall) {
        stream.requireUsable();
        if (size <= 0 || size > SizeRules.LARGEST_REQUEST || address < 0 || address + size < 0) {
            throw misfit("segment", address, size, "is out of range");
        }
        Map.Entry<Long, Segment> below = added.lowerEntry(address + size);
        if (below != null && !below.getValue().isReleased() && below.getKey() + below.getValue().size > address) {
            throw misfit("segment", address, size, "overlaps another");
        }
        PrivatePool owner = pool.equals(PoolId.DEFAULT) ? null : privatePools.require(pool);
        device.ledger.enrol(stream);
        return stream.compute(() -> stream.pool(owner, isSmall ? 0 : Long.MAX_VALUE));
    }

    private Segment addedAround(long address, long size) {
        Map.Entry<Long, Segment> entry = added.floorEntry(address);
        if (entry == null || !entry.getValue().contains(address, size)) {
            throw misfit("stretch", address, size, "lies in no segment");
        }
        return entry.getValue();
    }

    private static BadArgumentException misfit(String what, long address, long size, String problem) {
        return new BadArgumentException(
                "The " + what + " of " + size + " bytes at 0x" + Long.toHexString(address) + " " + problem + ".");
    }
}
