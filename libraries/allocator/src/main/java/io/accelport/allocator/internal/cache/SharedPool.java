package io.accelport.allocator.internal.cache;

import io.accelport.allocator.internal.cache.HeldBlocks.Fence;
import io.accelport.spi.internal.Failures;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The segments that all streams allocate from, under {@code backend:shared} and {@code backend:stitched}. They belong to
 * a {@link StreamCache} that stands for no stream, whose spin lock the caller holds unless a method says otherwise.
 *
 * <p>A freed block is first <em>held</em> by its stream (see {@link HeldBlocks}), and becomes {@link Block#FREE}, which
 * here means free for any stream, once that stream's work up to the free has finished (see {@link Fences}).
 *
 * <p>While one stream alone allocates from a stitched pool, it is the {@link SoleUser}, whose frees are {@code FREE} at
 * once. When another stream asks, the free pages that the sole user may still use become held, and pass on as usual.
 */
final class SharedPool {
    /** After so many allocations in a row, a stream is the sole user again. */
    static final int SOLE_USER_AFTER = 256;

    final StreamCache home;
    final Fences fences;

    private @Nullable SoleUser soleUser;
    private @Nullable StreamCache lastUser;
    private int streak;

    SharedPool(DeviceState device) {
        home = new StreamCache(device, 0, this);
        fences = new Fences(home);
    }

    /** Serves a request from the smallest block that is free, or held by its stream. */
    @Nullable
    Block take(Request request) {
        BlockPool pool = request.pool();
        if (pool.stitches != null && request.stream() != soleUserOf(pool)) {
            noteUser(request.stream(), pool, pool.stitches);
        }
        Block free = pool.bestFit(request.size(), request.rules());
        HeldBlocks held = request.stream().held;
        Block own = held == null ? null : held.bestFit(pool, request.size(), request.rules());
        if (held != null && own != null && (free == null || own.size <= free.size)) {
            return takeHeld(request, held, own);
        }
        if (free != null) {
            return request.takeFrom(free);
        }
        return held == null ? null : takeAcross(request, pool, held);
    }

    private static Block takeHeld(Request request, HeldBlocks holder, Block block) {
        return request.handOut(holder.claim(block, block.pool.bytesToTake(block, request.size(), request.rules())));
    }

    /** Joins a stream's held blocks with the free ones between them, which no single set shows as one. */
    private @Nullable Block takeAcross(Request request, BlockPool pool, HeldBlocks held) {
        for (Block own : held.blocks(pool, 0)) {
            Block before = own.previous();
            Block first = before != null && before.state == Block.FREE ? before : own;
            List<Block> run = new ArrayList<>();
            long bytes = 0;
            for (Block next = first;
                    next != null && bytes < request.size() && (next.state == Block.FREE || held.holds(next));
                    next = next.next()) {
                run.add(next);
                bytes += next.size;
            }
            if (bytes >= request.size()
                    && bytes < request.rules().maxSplitSize
                    && request.rules().accepts(own.segment)) {
                return request.handOut(join(run, request));
            }
        }
        return null;
    }

    private Block join(List<Block> run, Request request) {
        Block joined = claimAt(run.get(0), run.get(0).address, run.get(0).size);
        for (Block next : run.subList(1, run.size())) {
            long missing = Math.min(request.size() - joined.size, next.size);
            long bytes = next.pool.bytesToTake(next, missing, request.rules());
            next.pool.join(joined, claimAt(next, next.address, bytes));
        }
        return joined;
    }

    /** Returns the blocks from a size on that a request may use, smallest first. */
    List<Block> holes(Request request, long fromSize) {
        List<Block> holes = request.pool().freeBlocks(fromSize);
        HeldBlocks held = request.stream().held;
        if (held != null && holes.addAll(held.blocks(request.pool(), fromSize))) {
            holes.sort(Comparator.comparingLong(Block::size).thenComparingLong(Block::address));
        }
        return holes;
    }

    /** Takes a stretch of a free or held block. */
    Block claimAt(Block block, long address, long size) {
        Fence fence = block.fence;
        return fence == null ? block.pool.claimAt(block, address, size) : fence.holder.claimAt(block, address, size);
    }

    /** Takes back a claimed block that the work queued on a stream may still use; null stands for no such work. */
    void takeBack(Block block, @Nullable StreamCache user) {
        if (user == null || user.detached || home.device.closed) {
            block.pool.release(block);
        } else if (soleUser != null && user == soleUserOf(block.pool)) {
            soleUser.noteFree(block);
            block.pool.release(block);
        } else {
            heldBy(user).hold(block);
        }
    }

    private HeldBlocks heldBy(StreamCache stream) {
        HeldBlocks held = stream.held;
        if (held == null) {
            held = new HeldBlocks(stream, fences);
            stream.held = held;
        }
        return held;
    }

    /** Returns the stream whose unfinished work may use a pool's free blocks, if there is one. */
    @Nullable
    StreamCache soleUserOf(BlockPool pool) {
        return pool.stitches == null || soleUser == null ? null : soleUser.stream;
    }

    private void noteUser(StreamCache stream, BlockPool pool, StitchedPool stitches) {
        SoleUser previous = soleUser;
        if (previous != null) {
            soleUser = null;
            holdBusyPages(previous, stitches);
        }
        streak = stream == lastUser ? streak + 1 : 1;
        if (lastUser == null || streak >= SOLE_USER_AFTER) {
            soleUser = new SoleUser(stream);
            HeldBlocks held = stream.held;
            if (held != null) {
                held.blocks(pool, 0).forEach(block -> takeBack(held.claim(block, block.size), stream));
            }
        }
        lastUser = stream;
    }

    private void holdBusyPages(SoleUser user, StitchedPool stitches) {
        Segment range = null;
        Block block = null;
        List<SoleUser.Run> runs = user.busyRuns();
        runs.forEach(run -> stitches.wakeUpTo(run.range(), run.end()));
        List<Block> busy = new ArrayList<>();
        for (SoleUser.Run run : runs) {
            if (run.range() != range) {
                range = run.range();
                block = range.first();
            }
            while (block != null && block.address < run.end()) {
                long start = Math.max(block.address, run.start());
                long end = Math.min(block.end(), run.end());
                if (block.state == Block.FREE && start < end) {
                    block = block.pool.claimAt(block, start, end - start);
                    busy.add(block);
                } else if (block.end() > run.end()) {
                    break;
                }
                block = block.next();
            }
        }
        busy.forEach(piece -> takeBack(piece, user.stream));
    }

    /** Serves a request from a block that another stream holds, behind that stream's work. The caller holds no spin lock. */
    @Nullable
    Block takeBehindWait(Request request) {
        Fence fence = home.compute(() -> fences.holders().stream()
                .map(holder -> holder.bestFit(request.pool(), request.size(), request.rules()))
                .filter(Objects::nonNull)
                .map(block -> Objects.requireNonNull(block.fence))
                .min(Comparator.comparingLong(candidate -> candidate.number))
                .orElse(null));
        if (fence == null) {
            return null;
        }
        fences.queueWait(request.stream(), fence);
        // The wait covers whatever is behind that fence now, since a sealed fence gains no bytes.
        return home.compute(() -> {
            Block block = fence.holder.bestFit(request.pool(), request.size(), request.rules());
            return block != null && block.fence == fence ? takeHeld(request, fence.holder, block) : take(request);
        });
    }

    /** Passes on all that a detached stream holds. The caller holds no spin lock. */
    void forget(StreamCache stream) {
        home.locked(() -> {
            soleUser = soleUser != null && soleUser.stream == stream ? null : soleUser;
            lastUser = lastUser == stream ? null : lastUser;
        });
        fences.abandon(stream.held);
        home.locked(() -> stream.held = null);
    }

    /** Frees every held block without a wait, because the driver waits when it takes the memory back. */
    void abandon(Failures failures) {
        home.compute(fences::holders).forEach(holder -> failures.attempt(() -> fences.abandon(holder)));
        failures.attempt(() -> fences.abandon(null));
    }

    /** The caller holds no spin lock. */
    long largestHeldBlock() {
        return home.compute(() ->
                fences.holders().stream().mapToLong(HeldBlocks::largest).max().orElse(0));
    }
}
