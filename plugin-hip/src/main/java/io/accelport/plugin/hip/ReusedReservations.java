package io.accelport.plugin.hip;

import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.MappingCalls;
import io.accelport.spi.HostRegion;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Keeps reserved addresses for later reservations, and gives them back to the runtime only when the last backend closes.
 *
 * <p>A finished command may still hold a reservation after {@code hipMemAddressFree}. When it lets go, the runtime
 * forgets whatever is at that address by then, which can be a new allocation. Sizes are rounded up to a power of two, so
 * that few ranges are kept.
 */
final class ReusedReservations implements MappingCalls {
    private final HipMappingApi api;
    private final HostFreeLock lock;

    /** The addresses of the spare ranges of each size. */
    private final Map<Long, Queue<Long>> spare;

    ReusedReservations(DriverSession session, HipMappingApi api, HostFreeLock lock) {
        this.api = api;
        this.lock = lock;
        spare = session.shared("spare reservations", ConcurrentHashMap::new);
        session.onLastClose(() -> spare.forEach((size, addresses) -> addresses.forEach(address -> {
            // The plugin can do nothing more about a range that the runtime refuses to take back.
            int unused = api.unreserve(address, size);
        })));
    }

    private static long rounded(long bytes) {
        return Math.max(bytes, Long.highestOneBit(bytes - 1) << 1);
    }

    private Queue<Long> spareOf(long bytes) {
        return spare.computeIfAbsent(rounded(bytes), size -> new ConcurrentLinkedQueue<>());
    }

    @Override
    public int reserve(long addressOut, long bytes, long alignment, long hint, long flags) {
        Long address = spareOf(bytes).poll();
        if (address == null) {
            return (int) lock.allocate(() -> api.reserve(addressOut, rounded(bytes), alignment, hint, flags));
        }
        HostRegion.at(addressOut, Long.BYTES).window(0, Long.BYTES).putLong(0, address);
        return 0;
    }

    @Override
    public int unreserve(long address, long bytes) {
        spareOf(bytes).add(address);
        return 0;
    }

    @Override
    public int granularity(long bytesOut, long properties, int option) {
        return api.granularity(bytesOut, properties, option);
    }

    @Override
    public int create(long pageOut, long bytes, long properties, long flags) {
        return api.create(pageOut, bytes, properties, flags);
    }

    @Override
    public int release(long page) {
        return api.release(page);
    }

    @Override
    public int map(long address, long bytes, long offset, long page, long flags) {
        return api.map(address, bytes, offset, page, flags);
    }

    @Override
    public int unmap(long address, long bytes) {
        return api.unmap(address, bytes);
    }

    @Override
    public int setAccess(long address, long bytes, long descriptors, long count) {
        return api.setAccess(address, bytes, descriptors, count);
    }
}
