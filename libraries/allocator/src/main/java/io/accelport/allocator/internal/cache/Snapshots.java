package io.accelport.allocator.internal.cache;

import io.accelport.allocator.HistoryEntry;
import io.accelport.allocator.HistoryEntry.Action;
import io.accelport.allocator.MemorySnapshot;
import io.accelport.allocator.MemorySnapshot.BlockState;
import io.accelport.allocator.PoolId;
import io.accelport.spi.DeviceId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Copies the layout of the pools into immutable values. */
final class Snapshots {
    private record Whole(
            DeviceId device,
            List<MemorySnapshot.Segment> segments,
            List<HistoryEntry> history,
            List<Annotation> annotations)
            implements MemorySnapshot {}

    private record Run(
            long address,
            long totalSize,
            long stream,
            boolean isSmall,
            boolean isExpandable,
            PoolId pool,
            List<MemorySnapshot.Block> blocks,
            List<StackTraceElement> frames)
            implements MemorySnapshot.Segment {}

    private record Piece(long address, long size, long requestedSize, BlockState state, List<StackTraceElement> frames)
            implements MemorySnapshot.Block {}

    private Snapshots() {}

    /** Stops every stream, so that the layout is exactly the one the history ends in. */
    static MemorySnapshot take(DeviceState device, Predicate<BlockPool> chosen) {
        DeviceId id = device.driver.device();
        List<MemorySnapshot.Segment> runs = new ArrayList<>();
        List<Stripe> stripes = device.ledger.lockAll();
        try {
            for (StreamCache stream : device.ledger.lockedStreams()) {
                stream.pools().stream().filter(chosen).forEach(pool -> runs.addAll(runsOf(pool, segment -> true)));
            }
            runs.sort(Comparator.comparingLong(MemorySnapshot.Segment::address));
            long active =
                    runs.stream().mapToLong(MemorySnapshot.Segment::activeSize).sum();
            device.journal.record(Action.SNAPSHOT, 0, active, 0, PoolId.DEFAULT, List.of());
            return new Whole(id, List.copyOf(runs), device.journal.entries(), device.journal.annotations());
        } finally {
            device.ledger.unlockAll(stripes);
        }
    }

    static List<LiveBlock> liveBlocks(DeviceState device, Predicate<BlockPool> chosen) {
        List<LiveBlock> live = new ArrayList<>();
        for (BlockPool pool : device.pools(chosen)) {
            pool.home.locked(() -> pool.activeBlocks().stream()
                    .filter(block -> block.state == Block.LIVE)
                    .forEach(block -> live.add(new LiveBlock(block.address, block.requested, block.stream().handle))));
        }
        live.sort(Comparator.comparingLong(LiveBlock::address));
        return live;
    }

    /** Returns the segment or run of mapped pages around an address. */
    static MemorySnapshot.@Nullable Segment around(DeviceState device, long address) {
        for (BlockPool pool : device.pools(pool -> true)) {
            List<MemorySnapshot.Segment> found =
                    pool.home.compute(() -> runsOf(pool, segment -> segment.contains(address, 1)).stream()
                            .filter(run -> address >= run.address() && address - run.address() < run.totalSize())
                            .toList());
            if (!found.isEmpty()) {
                return found.get(0);
            }
        }
        return null;
    }

    /** A stitched block counts as a run of its own, at the address that its user has, and not where its parts are. */
    private static List<MemorySnapshot.Segment> runsOf(BlockPool pool, Predicate<Segment> chosen) {
        List<MemorySnapshot.Segment> runs = new ArrayList<>();
        pool.segments.stream().filter(chosen).forEach(segment -> runs.addAll(mappedRuns(segment)));
        if (pool.stitches != null) {
            pool.stitches.blocks().forEach(block -> runs.add(run(block.segment, List.of(piece(block)))));
        }
        return runs;
    }

    private static boolean isShown(@Nullable Block block) {
        return block != null && block.state != Block.UNMAPPED && block.state != Block.PART;
    }

    private static Run run(Segment segment, List<MemorySnapshot.Block> pieces) {
        BlockPool pool = segment.pool;
        return new Run(
                pieces.get(0).address(),
                pieces.stream().mapToLong(MemorySnapshot.Block::size).sum(),
                pool.home.handle,
                pool.isSmall,
                !segment.isPlain(),
                pool.id(),
                List.copyOf(pieces),
                segment.frames);
    }

    private static List<MemorySnapshot.Segment> mappedRuns(Segment segment) {
        List<MemorySnapshot.Segment> runs = new ArrayList<>();
        List<MemorySnapshot.Block> pieces = new ArrayList<>();
        for (Block block : segment.blocks()) {
            if (isShown(block)) {
                pieces.add(piece(block));
                if (!isShown(block.next())) {
                    runs.add(run(segment, pieces));
                    pieces.clear();
                }
            }
        }
        return runs;
    }

    private static Piece piece(Block block) {
        if (block.state != Block.LIVE && block.state != Block.PENDING) {
            return new Piece(block.address, block.size, 0, BlockState.INACTIVE, List.of());
        }
        BlockState state = block.state == Block.LIVE ? BlockState.ACTIVE_ALLOCATED : BlockState.ACTIVE_PENDING_FREE;
        return new Piece(block.address, block.size, block.requested, state, block.framesOrNone());
    }
}
