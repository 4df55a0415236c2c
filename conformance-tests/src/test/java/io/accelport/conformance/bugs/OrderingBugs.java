package io.accelport.conformance.bugs;

import io.accelport.spi.Backend;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamPriority;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Drivers that get streams and events wrong. */
final class OrderingBugs {
    private OrderingBugs() {}

    private static List<Long> key(int device, long handle) {
        return List.of((long) device, handle);
    }

    /**
     * A stream keeps four pending waits, and drops further ones until other work is queued on it or it is
     * synchronized.
     */
    static final class WaitListHoldsFour extends SoundDriver {
        private final Map<List<Long>, Integer> pending = new ConcurrentHashMap<>();

        WaitListHoldsFour(Backend real) {
            super(real);
        }

        @Override
        public void waitFor(int device, long stream, long event) {
            if (super.isFinished(device, event) || pending.merge(key(device, stream), 1, Integer::sum) <= 4) {
                super.waitFor(device, stream, event);
            }
        }

        @Override
        public long record(int device, long event, long stream) {
            pending.remove(key(device, stream));
            return super.record(device, event, stream);
        }

        @Override
        public void upload(int device, long stream, HostRegion source, long target) {
            pending.remove(key(device, stream));
            super.upload(device, stream, source, target);
        }

        @Override
        public void download(int device, long stream, long source, HostRegion target) {
            pending.remove(key(device, stream));
            super.download(device, stream, source, target);
        }

        @Override
        public void copy(int device, long stream, long source, long target, long bytes) {
            pending.remove(key(device, stream));
            super.copy(device, stream, source, target, bytes);
        }

        @Override
        public void fill(int device, long stream, long address, long bytes, byte value) {
            pending.remove(key(device, stream));
            super.fill(device, stream, address, bytes, value);
        }

        @Override
        public void synchronizeStream(int device, long stream) {
            pending.remove(key(device, stream));
            super.synchronizeStream(device, stream);
        }
    }

    /** A stream skips a wait for the event that it waited for last, even if that event was recorded again. */
    static final class WaitCacheIgnoresNewRecord extends SoundDriver {
        private final Map<List<Long>, Long> last = new ConcurrentHashMap<>();

        WaitCacheIgnoresNewRecord(Backend real) {
            super(real);
        }

        @Override
        public void waitFor(int device, long stream, long event) {
            if (!Long.valueOf(event).equals(last.put(key(device, stream), event))) {
                super.waitFor(device, stream, event);
            }
        }

        @Override
        public void destroyEvent(int device, long event) {
            last.values().removeIf(known -> known == event);
            super.destroyEvent(device, event);
        }

        @Override
        public void destroyStream(int device, long stream) {
            last.remove(key(device, stream));
            super.destroyStream(device, stream);
        }
    }

    /** To avoid priority inversion, a high-priority stream skips waits for events recorded on a low-priority one. */
    static final class HighPriorityIgnoresLowEvents extends SoundDriver {
        private final Map<List<Long>, StreamPriority> streams = new ConcurrentHashMap<>();
        private final Map<List<Long>, StreamPriority> events = new ConcurrentHashMap<>();

        HighPriorityIgnoresLowEvents(Backend real) {
            super(real);
        }

        @Override
        public long createStream(int device, StreamPriority priority) {
            long stream = super.createStream(device, priority);
            streams.put(key(device, stream), priority);
            return stream;
        }

        @Override
        public long record(int device, long event, long stream) {
            long handle = super.record(device, event, stream);
            events.put(key(device, handle), streams.getOrDefault(key(device, stream), StreamPriority.NORMAL));
            return handle;
        }

        @Override
        public void waitFor(int device, long stream, long event) {
            if (streams.get(key(device, stream)) != StreamPriority.HIGH
                    || events.get(key(device, event)) != StreamPriority.LOW) {
                super.waitFor(device, stream, event);
            }
        }
    }

    /** The device keeps its live streams in a 32-bit mask, so synchronizing it misses all that do not fit. */
    static final class DeviceSyncMaskHas32Bits extends SoundDriver {
        private final Map<Integer, List<Long>> live = new ConcurrentHashMap<>();

        DeviceSyncMaskHas32Bits(Backend real) {
            super(real);
        }

        private List<Long> of(int device) {
            return live.computeIfAbsent(device, d -> new CopyOnWriteArrayList<>());
        }

        @Override
        public long createStream(int device, StreamPriority priority) {
            long stream = super.createStream(device, priority);
            of(device).add(stream);
            return stream;
        }

        @Override
        public void destroyStream(int device, long stream) {
            of(device).remove(Long.valueOf(stream));
            super.destroyStream(device, stream);
        }

        @Override
        public void synchronizeDevice(int device) {
            List<Long> streams = List.copyOf(of(device));
            if (streams.size() < 32) {
                super.synchronizeDevice(device);
                return;
            }
            super.synchronizeStream(device, defaultStream(device));
            for (long stream : streams.subList(0, 31)) {
                if (of(device).contains(stream)) {
                    super.synchronizeStream(device, stream);
                }
            }
        }
    }

    /** An event counts its records in one byte, so each 256th record reads as never recorded and therefore finished. */
    static final class EventGenerationWrapsAt256 extends SoundDriver {
        private final Map<List<Long>, Integer> records = new ConcurrentHashMap<>();

        EventGenerationWrapsAt256(Backend real) {
            super(real);
        }

        @Override
        public long record(int device, long event, long stream) {
            long handle = super.record(device, event, stream);
            Integer before = records.remove(key(device, event));
            records.put(key(device, handle), before == null ? 1 : before + 1);
            return handle;
        }

        @Override
        public boolean isFinished(int device, long event) {
            return records.getOrDefault(key(device, event), 1) % 256 == 0 || super.isFinished(device, event);
        }

        @Override
        public void destroyEvent(int device, long event) {
            records.remove(key(device, event));
            super.destroyEvent(device, event);
        }
    }

    /**
     * An event destroyed while pending goes to a pool without a reset, so a new, never recorded event is unfinished.
     */
    static final class PooledEventKeepsOldMark extends SoundDriver {
        private final Map<List<Long>, Boolean> timing = new ConcurrentHashMap<>();
        private final Map<List<Long>, Long> pool = new ConcurrentHashMap<>();

        PooledEventKeepsOldMark(Backend real) {
            super(real);
        }

        @Override
        public long createEvent(int device, boolean timed) {
            Long pooled = pool.remove(key(device, timed ? 1 : 0));
            long event = pooled != null ? pooled : super.createEvent(device, timed);
            timing.put(key(device, event), timed);
            return event;
        }

        @Override
        public void destroyEvent(int device, long event) {
            Boolean timed = timing.remove(key(device, event));
            if (timed == null
                    || super.isFinished(device, event)
                    || pool.putIfAbsent(key(device, timed ? 1 : 0), event) != null) {
                super.destroyEvent(device, event);
            }
        }

        @Override
        public void close() {
            pool.forEach((slot, event) -> {
                int device = slot.get(0).intValue();
                long token = bind(device);
                try {
                    super.destroyEvent(device, event);
                } finally {
                    restore(token);
                }
            });
            pool.clear();
            super.close();
        }
    }

    /** A thread that synchronizes an event that another thread is already waiting for returns at once. */
    static final class SecondEventWaiterReturnsEarly extends SoundDriver {
        private final Set<List<Long>> awaited = ConcurrentHashMap.newKeySet();

        SecondEventWaiterReturnsEarly(Backend real) {
            super(real);
        }

        @Override
        public void synchronizeEvent(int device, long event) {
            if (awaited.add(key(device, event))) {
                try {
                    super.synchronizeEvent(device, event);
                } finally {
                    awaited.remove(key(device, event));
                }
            }
        }
    }

    /** Waiting for an event keeps the lock that a query of that event needs, as in AMD's runtime. */
    static final class EventWaitKeepsItsLock extends SoundDriver {
        private final Map<List<Long>, Object> locks = new ConcurrentHashMap<>();

        EventWaitKeepsItsLock(Backend real) {
            super(real);
        }

        private Object of(int device, long event) {
            return locks.computeIfAbsent(key(device, event), k -> new Object());
        }

        @Override
        public void synchronizeEvent(int device, long event) {
            synchronized (of(device, event)) {
                super.synchronizeEvent(device, event);
            }
        }

        @Override
        public boolean isFinished(int device, long event) {
            synchronized (of(device, event)) {
                return super.isFinished(device, event);
            }
        }
    }

    /** Querying a stream takes a lock that synchronizing it holds, so the query blocks while another thread waits. */
    static final class QueryBlocksBehindSynchronize extends SoundDriver {
        private final Map<List<Long>, ReentrantReadWriteLock> locks = new ConcurrentHashMap<>();

        QueryBlocksBehindSynchronize(Backend real) {
            super(real);
        }

        private ReentrantReadWriteLock of(int device, long stream) {
            return locks.computeIfAbsent(key(device, stream), k -> new ReentrantReadWriteLock());
        }

        @Override
        public void synchronizeStream(int device, long stream) {
            Lock lock = of(device, stream).readLock();
            lock.lock();
            try {
                super.synchronizeStream(device, stream);
            } finally {
                lock.unlock();
            }
        }

        @Override
        public boolean isIdle(int device, long stream) {
            Lock lock = of(device, stream).writeLock();
            lock.lock();
            try {
                return super.isIdle(device, stream);
            } finally {
                lock.unlock();
            }
        }
    }

    /** Synchronizing a device takes a pending interrupt for success. */
    static final class InterruptEndsDeviceSync extends SoundDriver {
        InterruptEndsDeviceSync(Backend real) {
            super(real);
        }

        @Override
        public void synchronizeDevice(int device) {
            if (!Thread.currentThread().isInterrupted()) {
                super.synchronizeDevice(device);
            }
        }
    }

    /** The time between two events passes through a 32-bit integer, and is negative after about 2.1 seconds. */
    static final class ElapsedTimeWrapsAt31Bits extends SoundDriver {
        ElapsedTimeWrapsAt31Bits(Backend real) {
            super(real);
        }

        @Override
        public long elapsedNanos(int device, long start, long end) {
            return (int) super.elapsedNanos(device, start, end);
        }
    }

    /** A wait for an event that was moved to another stream while still pending is done on the host, and blocks. */
    static final class MovedEventBlocksWait extends SoundDriver {
        private final Map<List<Long>, Long> streams = new ConcurrentHashMap<>();
        private final Set<List<Long>> moved = ConcurrentHashMap.newKeySet();

        MovedEventBlocksWait(Backend real) {
            super(real);
        }

        @Override
        public long record(int device, long event, long stream) {
            Long before = streams.remove(key(device, event));
            boolean moves = before != null && before != stream && !super.isFinished(device, event);
            long handle = super.record(device, event, stream);
            streams.put(key(device, handle), stream);
            moved.remove(key(device, event));
            if (moves) {
                moved.add(key(device, handle));
            }
            return handle;
        }

        @Override
        public void waitFor(int device, long stream, long event) {
            if (moved.contains(key(device, event))) {
                super.synchronizeEvent(device, event);
            }
            super.waitFor(device, stream, event);
        }
    }

    /**
     * Pins memory only for the device that allocated it. On another device it counts as pageable, and a copy with it
     * blocks the caller until the stream has finished.
     */
    static final class PinnedForOneDeviceOnly extends SoundDriver {
        private final Map<Long, Integer> owners = new ConcurrentHashMap<>();

        PinnedForOneDeviceOnly(Backend real) {
            super(real);
        }

        @Override
        public long allocatePinned(int device, long bytes) {
            long address = super.allocatePinned(device, bytes);
            owners.put(address, device);
            return address;
        }

        @Override
        public void freePinned(int device, long address, long bytes) {
            owners.remove(address);
            super.freePinned(device, address, bytes);
        }

        @Override
        public void upload(int device, long stream, HostRegion source, long target) {
            super.upload(device, stream, source, target);
            blockIfForeign(device, stream, source);
        }

        @Override
        public void download(int device, long stream, long source, HostRegion target) {
            super.download(device, stream, source, target);
            blockIfForeign(device, stream, target);
        }

        private void blockIfForeign(int device, long stream, HostRegion region) {
            if (owners.getOrDefault(startOf(pinnedBlocks, region.address()), device) != device) {
                synchronizeStream(device, stream);
            }
        }
    }
}
