package io.accelport.allocator.internal.cache;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The blocks of the {@link SharedPool} that one stream has freed, and that its unfinished work may still use. That
 * stream can take them at once. The caller holds the shared pool's spin lock, and nothing here calls the driver.
 *
 * <p>Each {@link Block#HELD} block is in one free set here and behind one fence. A fence with no block left is dropped,
 * so there are never more events than held blocks. No two neighbours are held by the same stream.
 */
final class HeldBlocks {
    /** A point in the stream's work, after which some blocks are free for all. {@link Fences} gives it its event. */
    static final class Fence {
        final HeldBlocks holder;
        final long number;
        final Set<Block> blocks = new LinkedHashSet<>();

        /** The lock of {@link Fences} guards these three. */
        boolean recorded;

        long event;
        int waiters;

        Fence(HeldBlocks holder, long number) {
            this.holder = holder;
            this.number = number;
        }
    }

    final StreamCache stream;

    private final Fences all;
    private final Map<PoolKind, FreeSet> byKind = new EnumMap<>(PoolKind.class);

    /** Oldest first. */
    private final Set<Fence> fences = new LinkedHashSet<>();

    /** The newest fence, while no event is being recorded for it, so that it can still take blocks. */
    private @Nullable Fence open;

    HeldBlocks(StreamCache stream, Fences all) {
        this.stream = stream;
        this.all = all;
    }

    /** Holds a claimed block behind the work that is queued now, together with its held neighbours. */
    void hold(Block block) {
        Block before = block.previous();
        Block after = block.next();
        Block merged = block;
        if (after != null && holds(after)) {
            block.pool.join(merged, claim(after, after.size));
        }
        if (before != null && holds(before)) {
            merged = claim(before, before.size);
            block.pool.join(merged, block);
        }
        if (open == null) {
            open = new Fence(this, all.nextNumber());
            fences.add(open);
            all.addHolder(this);
        }
        put(merged, open);
    }

    private void put(Block block, Fence fence) {
        block.fence = fence;
        fence.blocks.add(block);
        block.pool.putInto(setOf(block.pool), block, Block.HELD);
    }

    boolean holds(Block block) {
        return block.state == Block.HELD && block.fence != null && block.fence.holder == this;
    }

    /** Takes the first bytes of a held block. */
    Block claim(Block block, long size) {
        return claimAt(block, block.address, size);
    }

    /** Takes any stretch of a held block. What is left stays behind the same fence. */
    Block claimAt(Block block, long address, long size) {
        Fence fence = Objects.requireNonNull(block.fence);
        FreeSet set = setOf(block.pool);
        Block front = address == block.address ? null : block.pool.claimFrom(set, block, address - block.address);
        Block piece = block.pool.claimFrom(set, block, size);
        if (front != null) {
            put(front, fence);
        }
        if (piece == block) {
            block.fence = null;
            fence.blocks.remove(block);
            if (fence.blocks.isEmpty()) {
                drop(fence);
            }
        }
        return piece;
    }

    private void drop(Fence fence) {
        fences.remove(fence);
        if (fence == open) {
            open = null;
        } else {
            all.addSpent(fence);
        }
        if (fences.isEmpty()) {
            all.removeHolder(this);
        }
    }

    /** Makes the blocks behind the fences up to this number free for all. */
    void passThrough(long number) {
        for (Fence fence = oldest(); fence != null && fence.number <= number; fence = oldest()) {
            List.copyOf(fence.blocks).forEach(this::pass);
        }
    }

    void pass(Block block) {
        block.pool.release(claim(block, block.size));
    }

    @Nullable
    Fence oldest() {
        return fences.isEmpty() ? null : fences.iterator().next();
    }

    @Nullable
    Fence newest() {
        return fences.stream().reduce((older, newer) -> newer).orElse(null);
    }

    /** Closes the open fence to further blocks and returns it, if there is one. */
    @Nullable
    Fence seal() {
        Fence sealed = open;
        open = null;
        return sealed;
    }

    /** Returns the smallest held block of a pool that may serve a request. */
    @Nullable
    Block bestFit(BlockPool pool, long size, SizeRules rules) {
        FreeSet set = byKind.get(pool.kind);
        Block block = set == null ? null : set.ceiling(size);
        boolean usable = block != null && rules.mayServe(block.size, size) && rules.accepts(block.segment);
        return usable ? block : null;
    }

    /** Returns a pool's held blocks from a size on, smallest first. */
    List<Block> blocks(BlockPool pool, long fromSize) {
        FreeSet set = byKind.get(pool.kind);
        return set == null ? new ArrayList<>() : set.from(fromSize);
    }

    long largest() {
        return byKind.values().stream().mapToLong(FreeSet::largestSize).max().orElse(0);
    }

    private FreeSet setOf(BlockPool pool) {
        return byKind.computeIfAbsent(pool.kind, kind -> new FreeSet(pool.table));
    }
}
