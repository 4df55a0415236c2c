package io.accelport.cli.replay.simulation;

import io.accelport.allocator.internal.cache.KnownProgress;
import io.accelport.allocator.internal.cache.MemoryDriver;
import io.accelport.allocator.internal.cache.PageDriver;
import io.accelport.spi.ByteSizes;
import io.accelport.spi.DeviceId;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongUnaryOperator;

/**
 * A device with addresses and no memory, which follows the three rules that PyTorch's results were recorded under:
 *
 * <ol>
 *   <li>A request fails exactly when the live bytes plus the request exceed the capacity.
 *   <li>Addresses come from a cursor that starts at 2^40 and never goes back.
 *   <li>An event finishes only when its stream is finished or when it is waited for. Freeing waits for nothing.
 * </ol>
 */
final class ReplayDevice implements MemoryDriver, PageDriver {
    private static final DeviceId ID = DeviceId.parse("replay:0");
    private static final long PAGE = 2 << 20;
    private static final long FIRST_ADDRESS = 1L << 40;

    /** An event is its stream's index in these low bits, under its position on that stream. */
    private static final int STREAM_BITS = 16;

    private final long capacity;
    private final int padding;
    private final Map<Long, Integer> streamIndices = new HashMap<>();
    private long[] recorded = {};
    private long[] finished = {};
    private long[] finishes = {};
    private LongUnaryOperator addresses = this::advanceCursor;
    private long cursor = FIRST_ADDRESS;
    private long liveBytes;
    private long pagesCreated;
    private long pageMaps;

    ReplayDevice(long capacity, int padding) {
        this.padding = padding;
        this.capacity = capacity;
    }

    /** Replaces the second rule: the function turns the size of a request into its address. */
    void takeAddressesFrom(LongUnaryOperator source) {
        addresses = source;
    }

    /** Returns the stream's index. */
    int addStream(long stream) {
        int index = streamIndices.computeIfAbsent(stream, unused -> streamIndices.size());
        recorded = Arrays.copyOf(recorded, streamIndices.size());
        finished = Arrays.copyOf(finished, streamIndices.size());
        finishes = Arrays.copyOf(finishes, streamIndices.size());
        return index;
    }

    void finish(int index) {
        finished[index] = recorded[index];
        finishes[index]++;
    }

    void finishAll() {
        streamIndices.values().forEach(this::finish);
    }

    /** Returns what a program would know of a stream from having waited for it wherever the workload finishes it. */
    KnownProgress progressOf(int index) {
        return new KnownProgress() {
            @Override
            public long now() {
                return finishes[index] + 1;
            }

            @Override
            public boolean hasFinished(long through) {
                return finishes[index] >= through;
            }
        };
    }

    long pageMaps() {
        return pageMaps;
    }

    @Override
    public DeviceId device() {
        return ID;
    }

    @Override
    public long totalBytes() {
        return capacity;
    }

    @Override
    public long freeBytes() {
        return capacity - liveBytes;
    }

    @Override
    public int alignment() {
        return 512;
    }

    @Override
    public int padding() {
        return padding;
    }

    @Override
    public long allocate(long bytes) {
        take(bytes);
        return addresses.applyAsLong(bytes);
    }

    @Override
    public void free(long address, long bytes) {
        liveBytes -= bytes;
    }

    @Override
    public long record(long stream) {
        Integer known = streamIndices.get(stream);
        int index = known == null ? addStream(stream) : known;
        return (++recorded[index] << STREAM_BITS) | index;
    }

    @Override
    public boolean isFinished(long event) {
        return finished[streamOf(event)] >= event >>> STREAM_BITS;
    }

    @Override
    public void synchronize(long event) {
        finished[streamOf(event)] = Math.max(finished[streamOf(event)], event >>> STREAM_BITS);
    }

    @Override
    public void recycle(long event) {}

    @Override
    public PageDriver pages() {
        return this;
    }

    @Override
    public long granularity() {
        return PAGE;
    }

    @Override
    public long reserve(long bytes) {
        return addresses.applyAsLong(bytes);
    }

    @Override
    public void unreserve(long address, long bytes) {}

    @Override
    public long createPage(long bytes) {
        take(bytes);
        return ++pagesCreated;
    }

    @Override
    public void destroyPage(long page, long bytes) {
        liveBytes -= bytes;
    }

    @Override
    public void map(long address, long bytes, long page) {
        pageMaps++;
    }

    @Override
    public void unmap(long address, long bytes) {}

    @Override
    public void grantAccess(long address, long bytes, int peer) {}

    @Override
    public boolean mapsPageTwice() {
        return true;
    }

    /** Counts memory as in use. */
    void take(long bytes) {
        if (bytes > freeBytes()) {
            throw new OutOfDeviceMemoryException(ID + " has only " + ByteSizes.format(freeBytes()) + " free");
        }
        liveBytes += bytes;
    }

    private long advanceCursor(long bytes) {
        long address = cursor;
        long step = (bytes + PAGE - 1) / PAGE * PAGE;
        if (step > Long.MAX_VALUE - cursor) {
            throw new OutOfDeviceMemoryException(ID + " has used up its addresses");
        }
        cursor += step;
        return address;
    }

    private static int streamOf(long event) {
        return (int) event & ((1 << STREAM_BITS) - 1);
    }
}
