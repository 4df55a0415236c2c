package io.accelport.allocator.internal.cache;

import io.accelport.spi.DeviceId;
import io.accelport.spi.DriverException;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The driver that PyTorch's answers assume: a fixed capacity, addresses from a rising cursor, and events that finish
 * only when told. It throws an {@link AssertionError} at any misuse, and fails the calls that {@link #fails} picks.
 */
final class FakeDriver implements MemoryDriver, PageDriver {
    private record Event(long stream, long position) {}

    final TreeMap<Long, Long> segments = new TreeMap<>();
    final TreeMap<Long, Long> ranges = new TreeMap<>();
    final Map<Long, Long> pageSizes = new HashMap<>();
    final TreeMap<Long, Long> mappings = new TreeMap<>();
    final Map<Long, Set<Integer>> grants = new HashMap<>();
    int alignment = 512;
    int padding;
    long granularity = 2 << 20;
    boolean hasPages = true;
    boolean mapsTwice = true;
    Predicate<String> fails = call -> false;
    Consumer<String> beforeCall = call -> {};
    long held;

    private final long capacity;
    private final Map<Long, Event> events = new HashMap<>();
    private final Map<Long, Integer> mapCounts = new HashMap<>();
    private final Map<Long, Long> finishedUpTo = new HashMap<>();
    private long cursor = 1L << 40;
    private long clock;

    FakeDriver(long capacity) {
        this.capacity = capacity;
    }

    synchronized void finish(long stream) {
        finishedUpTo.put(stream, ++clock);
    }

    /** Returns a mark for work queued now, to ask {@link #hasFinished} about. */
    synchronized long queueWork() {
        return ++clock;
    }

    synchronized boolean hasFinished(long stream, long work) {
        return finishedUpTo.getOrDefault(stream, 0L) >= work;
    }

    KnownProgress progressOf(long stream) {
        return new KnownProgress() {
            @Override
            public long now() {
                return queueWork();
            }

            @Override
            public boolean hasFinished(long through) {
                return FakeDriver.this.hasFinished(stream, through);
            }
        };
    }

    synchronized boolean holdsNothing() {
        return held == 0 && ranges.isEmpty() && mappings.isEmpty() && events.isEmpty();
    }

    private void enter(String call) {
        beforeCall.accept(call);
        if (fails.test(call)) {
            throw new DriverException(call + " failed");
        }
    }

    private static void check(boolean condition, String misuse) {
        if (!condition) {
            throw new AssertionError(misuse);
        }
    }

    private void take(long bytes) {
        if (bytes > capacity - held) {
            throw new OutOfDeviceMemoryException("full");
        }
        held += bytes;
    }

    private long advance(long bytes, long multiple) {
        long address = SizeRules.roundUp(cursor, multiple);
        cursor = address + bytes;
        return address;
    }

    @Override
    public DeviceId device() {
        return DeviceId.parse("fake:0");
    }

    @Override
    public long totalBytes() {
        return capacity;
    }

    @Override
    public synchronized long freeBytes() {
        return capacity - held;
    }

    @Override
    public int alignment() {
        return alignment;
    }

    @Override
    public int padding() {
        return padding;
    }

    @Override
    public long allocate(long bytes) {
        enter("allocate");
        synchronized (this) {
            take(bytes);
            long address = advance(bytes, alignment);
            segments.put(address, bytes);
            return address;
        }
    }

    @Override
    public void free(long address, long bytes) {
        enter("free");
        synchronized (this) {
            check(segments.remove(address, bytes), "freed what is no allocation");
            held -= bytes;
        }
    }

    @Override
    public long record(long stream) {
        enter("record");
        synchronized (this) {
            events.put(++clock, new Event(stream, clock));
            return clock;
        }
    }

    @Override
    public boolean isFinished(long event) {
        enter("isFinished");
        synchronized (this) {
            return hasFinished(events.get(event).stream(), event);
        }
    }

    @Override
    public void synchronize(long event) {
        enter("synchronize");
        synchronized (this) {
            Event awaited = events.get(event);
            finishedUpTo.merge(awaited.stream(), awaited.position(), Math::max);
        }
    }

    @Override
    public synchronized void recycle(long event) {
        check(events.remove(event) != null, "recycled an event twice");
        enter("recycle");
    }

    @Override
    public PageDriver pages() {
        return hasPages ? this : null;
    }

    @Override
    public long granularity() {
        return granularity;
    }

    @Override
    public long reserve(long bytes) {
        enter("reserve");
        synchronized (this) {
            check(bytes % granularity == 0, "reserved part of a page");
            long address = advance(bytes, granularity);
            ranges.put(address, bytes);
            return address;
        }
    }

    @Override
    public void unreserve(long address, long bytes) {
        enter("unreserve");
        synchronized (this) {
            check(mappings.subMap(address, address + bytes).isEmpty(), "gave up a range with mappings");
            check(ranges.remove(address, bytes), "gave up what is no range");
        }
    }

    @Override
    public long createPage(long bytes) {
        enter("createPage");
        synchronized (this) {
            check(bytes % granularity == 0, "created part of a page");
            take(bytes);
            pageSizes.put(++clock, bytes);
            return clock;
        }
    }

    @Override
    public void destroyPage(long page, long bytes) {
        enter("destroyPage");
        synchronized (this) {
            check(mapCounts.getOrDefault(page, 0) == 0, "destroyed a mapped page");
            check(pageSizes.remove(page, bytes), "destroyed what is no page");
            held -= bytes;
        }
    }

    @Override
    public void map(long address, long bytes, long page) {
        enter("map");
        synchronized (this) {
            Map.Entry<Long, Long> range = ranges.floorEntry(address);
            check(address + bytes <= range.getKey() + range.getValue(), "mapped outside a range");
            check(address % granularity == 0 && pageSizes.get(page) == bytes, "mapped part of a page");
            check(mappings.put(address, page) == null, "mapped over a mapping");
            check(mapCounts.merge(page, 1, Integer::sum) == 1 || mapsTwice, "mapped a page twice");
        }
    }

    @Override
    public void unmap(long address, long bytes) {
        enter("unmap");
        synchronized (this) {
            Long page = mappings.remove(address);
            check(page != null && pageSizes.get(page) == bytes, "unmapped what is no mapping");
            mapCounts.merge(page, -1, Integer::sum);
            grants.remove(address);
        }
    }

    @Override
    public void grantAccess(long address, long bytes, int peer) {
        enter("grantAccess");
        synchronized (this) {
            check(mappings.containsKey(address), "granted access to what is no mapping");
            grants.computeIfAbsent(address, key -> new HashSet<>()).add(peer);
        }
    }

    @Override
    public boolean mapsPageTwice() {
        return mapsTwice;
    }
}
