package io.accelport.allocator.internal.cache;

import io.accelport.allocator.HistoryEntry.Action;
import io.accelport.allocator.SegmentSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * Takes whole allocations from the driver and gives them back. The caller holds the device's lock. No stream's lock is
 * held during the driver's call, so cached allocations go on meanwhile. Giving back lets go of the device's
 * lock too.
 */
final class PlainSegments {
    /** How another process finds an exported segment, and how to end that. */
    private static final class Export {
        final SegmentExporter exporter;
        final byte[] handle;

        Export(SegmentExporter exporter, byte[] handle) {
            this.exporter = exporter;
            this.handle = handle;
        }
    }

    private final Map<Segment, Export> exports = new HashMap<>();

    private final DeviceState device;
    /** Bytes asked of users' sources while the device's lock is released. */
    private long promised;

    PlainSegments(DeviceState device) {
        this.device = device;
    }

    boolean fitsUnderLimit(long bytes, SizeRules rules) {
        return rules.limit == CacheSettings.NO_LIMIT
                || bytes <= rules.limit - device.ledger.driver.reservedBytes() - promised;
    }

    /** Serves a request from a new segment. */
    Block allocate(Request request, long bytes) {
        SegmentSource source = request.source();
        long address = source == null ? device.driver.allocate(bytes) : allocateFrom(source, request, bytes);
        return request.home().compute(() -> {
            Block block = adopt(request.pool(), address, bytes, request.framesOrNone());
            block.segment.uncached = !request.rules().caching && request.owner() == null;
            return request.takeFrom(block);
        });
    }

    private long allocateFrom(SegmentSource source, Request request, long bytes) {
        long address;
        promised += bytes;
        try {
            address = device.unlocked(() -> source.allocate(bytes));
        } finally {
            promised -= bytes;
        }
        try {
            request.stream().requireUsable();
        } catch (RuntimeException goneMeanwhile) {
            freeTo(source, address, bytes);
            throw goneMeanwhile;
        }
        return address;
    }

    /** Adds a segment, and returns it as one free block. The caller also holds the stream's lock. */
    Block adopt(BlockPool pool, long address, long bytes, List<StackTraceElement> frames) {
        Segment segment = new Segment(pool, address, bytes, null, frames);
        segment.oversize = bytes >= device.rules.maxSplitSize;
        device.ledger.driver.changeSegments(segment, 1);
        device.journal.record(Action.SEGMENT_ALLOC, address, bytes, pool, frames);
        return pool.adopt(segment);
    }

    /** Returns the handle by which other processes find a segment. It stays valid until the segment is released. */
    byte[] export(Segment segment, SegmentExporter exporter) {
        return exports.computeIfAbsent(segment, key -> new Export(exporter, exporter.export(key.address, key.size)))
                .handle;
    }

    /** Returns the pool's wholly free segments that pass the test. */
    static List<Segment> idle(BlockPool pool, Predicate<Segment> test) {
        List<Segment> idle = new ArrayList<>();
        pool.home.locked(() -> {
            for (Segment segment : pool.segments) {
                if (segment.isIdle() && test.test(segment)) {
                    idle.add(segment);
                }
            }
        });
        return idle;
    }

    /** Gives a segment back, unless it has come into use. If the driver fails, it stays in the cache. */
    boolean release(Segment segment) {
        BlockPool pool = segment.pool;
        Block block = pool.home.compute(
                () -> segment.isIdle() ? pool.claim(Objects.requireNonNull(segment.first()), segment.size) : null);
        if (block == null) {
            return false;
        }
        try {
            giveToDriver(segment);
        } catch (RuntimeException | Error e) {
            pool.home.locked(() -> pool.release(block));
            throw e;
        }
        pool.home.locked(() -> {
            pool.abandon(segment);
            device.ledger.driver.changeSegments(segment, -1);
            device.journal.record(Action.SEGMENT_FREE, segment.address, segment.size, pool, segment.frames);
        });
        return true;
    }

    private void giveToDriver(Segment segment) {
        Export export = exports.get(segment);
        if (export != null) {
            export.exporter.withdraw(segment.address, export.handle);
            exports.remove(segment);
        }
        PrivatePool owner = segment.pool.owner;
        if (owner != null && owner.source != null) {
            freeTo(owner.source, segment.address, segment.size);
        } else {
            device.release(() -> device.driver.free(segment.address, segment.size));
        }
    }

    private void freeTo(SegmentSource source, long address, long bytes) {
        device.runUnlocked(() -> source.free(address, bytes));
    }
}
