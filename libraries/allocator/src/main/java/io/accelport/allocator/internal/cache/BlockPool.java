package io.accelport.allocator.internal.cache;

import io.accelport.allocator.HistoryEntry.Action;
import io.accelport.allocator.PoolId;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The small or the large segments of one stream and one owner: finds, splits and merges their blocks. The caller holds
 * the stream's lock, and nothing here calls the driver.
 *
 * <p>A block is in the free set exactly when it is {@link Block#FREE}, and in {@link #gaps} exactly when it is
 * {@link Block#UNMAPPED}. No two neighbours are both free, or both unmapped.
 */
final class BlockPool {
    final StreamCache home;
    final @Nullable PrivatePool owner;
    final PoolKind kind;
    final boolean isSmall;
    final @Nullable StitchedPool stitches;
    final BlockTable table;
    final FreeSet free;
    /** These two change only under the device's lock as well, so either lock is enough to read them. */
    final Set<Segment> segments = new LinkedHashSet<>();

    final NavigableMap<Long, Block> gaps = new TreeMap<>();

    private final DeviceState device;

    /** The least that is worth splitting off a plain block. */
    private final long leastRest;

    /** The tallies of its stream's stripe. */
    private Tally all;

    private Tally own;
    private boolean everMapped;

    BlockPool(StreamCache home, @Nullable PrivatePool owner, PoolKind kind) {
        this.home = home;
        this.owner = owner;
        this.kind = kind;
        this.isSmall = kind == PoolKind.SMALL;
        this.device = home.device;
        follow(home.stripe());
        this.leastRest = isSmall ? SizeRules.SMALLEST_BLOCK : SizeRules.LARGEST_SMALL_BLOCK + 1;
        this.table = new BlockTable(this);
        this.free = new FreeSet(table);
        this.stitches = kind == PoolKind.STITCHED ? new StitchedPool(this) : null;
    }

    void follow(Stripe stripe) {
        all = stripe.all;
        own = isSmall ? stripe.small : stripe.large;
    }

    PoolId id() {
        return owner == null ? PoolId.DEFAULT : owner.id;
    }

    /** Returns the one free block that PyTorch would consider, unless the split limit refuses it. */
    @Nullable
    Block bestFit(long size, SizeRules rules) {
        Block block = free.ceiling(size);
        if (block != null && !isPlain(block)) {
            if (stitches != null) {
                return stitches.choose(block, size);
            }
            block = rules.pages != null ? leastExpandable(block) : firstPlain(block);
        }
        return block == null || rules.mayServe(block.size, size) ? block : null;
    }

    /** Keeps the blocks that could grow for the requests that need them to. */
    private Block leastExpandable(Block first) {
        Block block = first;
        while (!block.segment.isPlain() && reach(block) > block.size) {
            Block larger = free.after(block);
            if (larger == null || reach(larger) >= reach(block)) {
                break;
            }
            block = larger;
        }
        return block;
    }

    private static long reach(Block block) {
        Block next = block.next();
        return next != null && next.state == Block.UNMAPPED ? block.size + next.size : block.size;
    }

    /** Once expandable segments are off, a caller may rely on getting plain memory, to share it for one. */
    private @Nullable Block firstPlain(Block first) {
        Block block = first;
        while (block != null && !block.segment.isPlain()) {
            block = free.after(block);
        }
        return block;
    }

    /** Hands out the low end of a free block. */
    Block allocate(Block block, long size, long requested, SizeRules rules, @Nullable List<StackTraceElement> frames) {
        Block taken = claim(block, bytesToTake(block, size, rules));
        handOut(taken, requested, rules, frames);
        return taken;
    }

    /** Returns the size, or that of the whole block if the rest is not worth splitting off. */
    long bytesToTake(Block block, long size, SizeRules rules) {
        long rest = block.size - size;
        // A small pool's requests are all below the split limit.
        boolean splits =
                rules.pages != null ? rest >= SizeRules.SMALLEST_BLOCK : rest >= leastRest && size < rules.maxSplitSize;
        return splits && (owner == null || owner.splits) ? size : block.size;
    }

    /** Makes a claimed block live. */
    void handOut(Block block, long requested, SizeRules rules, @Nullable List<StackTraceElement> frames) {
        block.state = Block.LIVE;
        block.requested = requested;
        block.advanceTicket();
        Tally tally = tallyOf(block);
        tally.countHandOut(block.size, requested);
        long room = tally.handOut(block.size, requested) | all.handOut(block.size, requested);
        if (block.size >= rules.maxSplitSize) {
            block.oversize = true;
            room |= all.oversize(1);
        }
        if (room < 0) {
            home.stripe().overdrawn = true;
        }
        if (frames != null) {
            block.frames = frames;
            record(Action.ALLOC, block, frames);
        }
    }

    /** Takes back a live block, and tells whether the caller must pass it to {@link PendingFrees}. */
    boolean giveBack(Block block, @Nullable List<StackTraceElement> frames) {
        block.advanceTicket();
        if (block.oversize) {
            block.oversize = false;
            all.oversize(-1);
        }
        if (frames != null) {
            record(Action.FREE_REQUESTED, block, frames.isEmpty() ? block.framesOrNone() : frames);
        }
        if ((block.useCount | block.holds) == 0) {
            all.free(block.size, block.requested);
            tallyOf(block).free(block.size, block.requested);
            reuse(block, block.user);
            return false;
        }
        all.freeRequested(block.size);
        tallyOf(block).freeRequested(block.size);
        block.state = Block.PENDING;
        if (block.user != null) {
            // It will be free for every stream, so it waits for its own as well.
            block.addUse(block.user);
        }
        if (block.useCount > 0) {
            block.holds++;
        }
        return block.useCount > 0;
    }

    void dropHold(Block block) {
        if (block.holds > 0 && --block.holds == 0 && block.state == Block.PENDING) {
            complete(block);
        }
    }

    /** Makes a block that was given back reusable. */
    void complete(Block block) {
        all.freeCompleted(block.size, block.requested);
        tallyOf(block).freeCompleted(block.size, block.requested);
        reuse(block, null);
    }

    private void record(Action action, Block block, List<StackTraceElement> frames) {
        device.journal.record(action, block.address, block.requested, block.stream().handle, id(), frames);
    }

    /** In the shared pool, the work of the given stream may still use the block. */
    private void reuse(Block block, @Nullable StreamCache user) {
        if (device.journal.isOn()) {
            record(Action.FREE_COMPLETED, block, block.framesOrNone());
        }
        if (block.frames != null) {
            block.frames = null;
        }
        if (block.segment.uncached || home.forgotten) {
            device.wantSweep(home);
        }
        SharedPool shared = home.shared;
        if (shared == null) {
            release(block);
        } else if (block.isStitched && stitches != null) {
            stitches.unstitch(block).forEach(part -> shared.takeBack(part, user));
        } else {
            shared.takeBack(block, user);
        }
    }

    private Tally tallyOf(Block block) {
        return stitches != null && block.size <= SizeRules.LARGEST_SMALL_BLOCK ? home.stripe().small : own;
    }

    /** Takes the first bytes of a free block out of the free set. The rest, if any, stays in the same object. */
    Block claim(Block block, long size) {
        return claimFrom(free, block, size);
    }

    Block claimFrom(FreeSet set, Block block, long size) {
        long rest = block.size - size;
        long wasSplit = block.splitMask();
        if (rest == 0) {
            set.remove(block);
            block.state = Block.CLAIMED;
            countSplit(block, -1 & wasSplit, -size & wasSplit);
            return block;
        }
        Block front = table.insertBefore(block, size);
        set.reshape(block, block.address + size, rest);
        countSplit(block, 1 & ~wasSplit, (rest & ~wasSplit) | (-size & wasSplit));
        return front;
    }

    /** Takes any stretch of a free block out of the free set. */
    Block claimAt(Block block, long address, long size) {
        if (address == block.address) {
            return claim(block, size);
        }
        Block front = claim(block, address - block.address);
        Block piece = claim(block, size);
        release(front);
        return piece;
    }

    /** Puts a block in the free set, and returns the free block that now covers it. */
    Block release(Block block) {
        long size = block.size;
        Block before = table.get(block.previousNumber);
        Block after = table.get(block.nextNumber);
        Block merged = block;
        long total = size;
        int absorbed = 0;
        if (after.state == Block.FREE) {
            merged = after;
            total += after.size;
            absorbed++;
        }
        long address = block.address;
        if (before.state == Block.FREE) {
            if (absorbed > 0) {
                free.remove(merged);
                table.discard(merged);
            }
            merged = before;
            address = before.address;
            total += before.size;
            absorbed++;
        }
        if (absorbed == 0) {
            block.state = Block.FREE;
            free.add(block);
        } else {
            table.discard(block);
            free.reshape(merged, address, total);
        }
        long isSplit = merged.splitMask();
        countSplit(merged, (1 & isSplit) - absorbed, (total & isSplit) - (total - size));
        long searches = device.searches.get();
        if (searches != 0 && merged.isWholeSegment()) {
            merged.segment.freeSince = searches;
        }
        return merged;
    }

    /** Puts a claimed block in another set than the free one, as it is. */
    void putInto(FreeSet set, Block block, int state) {
        block.state = state;
        set.add(block);
        if (!block.isWholeSegment()) {
            countSplit(block, 1, block.size);
        }
    }

    /** Adds the bytes of a claimed block to the claimed block before it. */
    void join(Block front, Block back) {
        front.size += back.size;
        table.discard(back);
    }

    /** Takes in a segment, and returns its one block: free if it is plain, and otherwise unmapped. */
    Block adopt(Segment segment) {
        Block block = table.add(segment);
        segments.add(segment);
        everMapped |= !segment.isPlain();
        return segment.isPlain() ? release(block) : markUnmapped(block);
    }

    /** Lets go of a segment whose one block is claimed or unmapped. */
    void abandon(Segment segment) {
        gaps.remove(segment.address);
        segments.remove(segment);
        table.remove(segment);
    }

    /** Turns a stretch of a gap into free memory, and returns the free block that covers it. */
    Block markMapped(Block gap, long address, long size) {
        gaps.remove(gap.address);
        if (address > gap.address) {
            Block skipped = cutFront(gap, address - gap.address);
            skipped.state = Block.UNMAPPED;
            gaps.put(skipped.address, skipped);
        }
        if (size == gap.size) {
            return release(gap);
        }
        Block front = cutFront(gap, size);
        gaps.put(gap.address, gap);
        return release(front);
    }

    /** Splits the first bytes off a block that is not in the free set. */
    Block cutFront(Block block, long size) {
        Block front = table.insertBefore(block, size);
        block.address += size;
        block.size -= size;
        return front;
    }

    /** Turns a claimed block into a gap, and returns the gap that covers it. */
    Block markUnmapped(Block block) {
        Block after = block.next();
        if (after != null && after.state == Block.UNMAPPED) {
            gaps.remove(after.address);
            block.size += after.size;
            table.discard(after);
        }
        Block before = block.previous();
        if (before != null && before.state == Block.UNMAPPED) {
            before.size += block.size;
            table.discard(block);
            return before;
        }
        block.state = Block.UNMAPPED;
        gaps.put(block.address, block);
        return block;
    }

    /** Returns the free blocks, smallest first. */
    List<Block> freeBlocks(long fromSize) {
        return free.from(fromSize);
    }

    /** Returns the blocks that are live or pending. */
    List<Block> activeBlocks() {
        Stream<Block> stitched = stitches == null ? Stream.empty() : stitches.blocks().stream();
        return Stream.concat(segments.stream().flatMap(segment -> segment.blocks().stream()), stitched)
                .filter(block -> block.state == Block.LIVE || block.state == Block.PENDING)
                .toList();
    }

    /** Lets go of the objects that only a past burst of blocks needed. */
    void trim() {
        table.trim(segments);
    }

    private void countSplit(Block block, long blocks, long bytes) {
        if (isPlain(block)) {
            own.countSplit(blocks, bytes);
            if ((own.split(blocks, bytes) | all.split(blocks, bytes)) < 0) {
                home.stripe().overdrawn = true;
            }
        }
    }

    /** Either lock is enough to ask. */
    boolean hasHadRanges() {
        return everMapped;
    }

    /** Most pools never get a range, and then the segment need not be loaded. */
    private boolean isPlain(Block block) {
        return !everMapped || block.segment.isPlain();
    }
}
