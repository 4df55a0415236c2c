package io.accelport.conformance.bugs;

import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.Capability;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.HostMemory;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.memory.PeerAccess;
import io.accelport.spi.memory.PinnedMemory;
import io.accelport.spi.memory.VirtualMemory;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * A correct backend in which every call can be overridden. A driver bug is a subclass that gets one thing wrong.
 *
 * <p>It passes each call to another backend, whose streams run behind the caller. Its transport stages through {@link
 * #upload} and {@link #download}.
 */
public class SoundDriver
        implements Backend,
                DeviceGuardProvider,
                AllocatorHooks,
                StreamProvider,
                PinnedMemory,
                PeerAccess,
                VirtualMemory {
    /** The start and size of each live allocation. */
    protected final NavigableMap<Long, Long> allocations = new ConcurrentSkipListMap<>();

    /** The start and size of each live block of pinned memory. */
    protected final NavigableMap<Long, Long> pinnedBlocks = new ConcurrentSkipListMap<>();

    private final Backend real;
    private final PeerAccess peers;
    private final VirtualMemory pages;

    public SoundDriver(Backend real) {
        this.real = real;
        peers = real.capability(PeerAccess.class).orElseThrow();
        pages = real.capability(VirtualMemory.class).orElseThrow();
    }

    /** Returns the start of the block that holds the address, or 0 if none does. */
    protected static long startOf(NavigableMap<Long, Long> blocks, long address) {
        Map.Entry<Long, Long> block = blocks.floorEntry(address);
        return block != null && address - block.getKey() < block.getValue() ? block.getKey() : 0;
    }

    @Override
    public DeviceGuardProvider devices() {
        return this;
    }

    @Override
    public AllocatorHooks memory() {
        return this;
    }

    @Override
    public StreamProvider streams() {
        return this;
    }

    @Override
    public <T extends Capability> Optional<T> capability(Class<T> type) {
        return type.isInstance(this) ? Optional.of(type.cast(this)) : Optional.empty();
    }

    @Override
    public String driver() {
        return real.driver();
    }

    @Override
    public void close() {
        real.close();
    }

    @Override
    public int count() {
        return real.devices().count();
    }

    @Override
    public DeviceProperties properties(int device) {
        return real.devices().properties(device);
    }

    @Override
    public long bind(int device) {
        return real.devices().bind(device);
    }

    @Override
    public void restore(long token) {
        real.devices().restore(token);
    }

    @Override
    public long allocate(int device, long bytes) {
        long address = real.memory().allocate(device, bytes);
        allocations.put(address, bytes);
        return address;
    }

    @Override
    public void free(int device, long address, long bytes) {
        real.streams().synchronizeDevice(device);
        allocations.remove(address);
        real.memory().free(device, address, bytes);
    }

    @Override
    public void upload(int device, long stream, HostRegion source, long target) {
        real.memory().upload(device, stream, source, target);
    }

    @Override
    public void download(int device, long stream, long source, HostRegion target) {
        real.memory().download(device, stream, source, target);
    }

    @Override
    public void copy(int device, long stream, long source, long target, long bytes) {
        real.memory().copy(device, stream, source, target, bytes);
    }

    @Override
    public void fill(int device, long stream, long address, long bytes, byte value) {
        real.memory().fill(device, stream, address, bytes, value);
    }

    @Override
    public long freeBytes(int device) {
        return real.memory().freeBytes(device);
    }

    @Override
    public int alignment() {
        return real.memory().alignment();
    }

    @Override
    public long defaultStream(int device) {
        return real.streams().defaultStream(device);
    }

    @Override
    public long createStream(int device, StreamPriority priority) {
        return real.streams().createStream(device, priority);
    }

    @Override
    public void destroyStream(int device, long stream) {
        real.streams().destroyStream(device, stream);
    }

    @Override
    public boolean isIdle(int device, long stream) {
        return real.streams().isIdle(device, stream);
    }

    @Override
    public void synchronizeStream(int device, long stream) {
        real.streams().synchronizeStream(device, stream);
    }

    @Override
    public void synchronizeDevice(int device) {
        real.streams().synchronizeDevice(device);
    }

    @Override
    public long createEvent(int device, boolean timed) {
        return real.streams().createEvent(device, timed);
    }

    @Override
    public long record(int device, long event, long stream) {
        return real.streams().record(device, event, stream);
    }

    @Override
    public void waitFor(int device, long stream, long event) {
        real.streams().waitFor(device, stream, event);
    }

    @Override
    public boolean waitsAcrossDevices() {
        return real.streams().waitsAcrossDevices();
    }

    @Override
    public boolean isFinished(int device, long event) {
        return real.streams().isFinished(device, event);
    }

    @Override
    public void synchronizeEvent(int device, long event) {
        real.streams().synchronizeEvent(device, event);
    }

    @Override
    public long elapsedNanos(int device, long start, long end) {
        return real.streams().elapsedNanos(device, start, end);
    }

    @Override
    public void destroyEvent(int device, long event) {
        real.streams().destroyEvent(device, event);
    }

    @Override
    public long allocatePinned(int device, long bytes) {
        long address = HostMemory.allocate(bytes, 64);
        pinnedBlocks.put(address, bytes);
        return address;
    }

    @Override
    public void freePinned(int device, long address, long bytes) {
        pinnedBlocks.remove(address);
        HostMemory.free(address);
    }

    @Override
    public boolean canAccess(int device, int peer) {
        return peers.canAccess(device, peer);
    }

    @Override
    public void enableAccess(int device, int peer) {
        peers.enableAccess(device, peer);
    }

    @Override
    public void copyPeer(
            int device, long stream, int sourceDevice, long source, int targetDevice, long target, long bytes) {
        peers.copyPeer(device, stream, sourceDevice, source, targetDevice, target, bytes);
    }

    @Override
    public long granularity(int device) {
        return pages.granularity(device);
    }

    @Override
    public long reserve(int device, long bytes) {
        return pages.reserve(device, bytes);
    }

    @Override
    public void unreserve(int device, long address, long bytes) {
        pages.unreserve(device, address, bytes);
    }

    @Override
    public long createPage(int device, long bytes) {
        return pages.createPage(device, bytes);
    }

    @Override
    public void destroyPage(int device, long page, long bytes) {
        pages.destroyPage(device, page, bytes);
    }

    @Override
    public void map(int device, long address, long bytes, long page) {
        pages.map(device, address, bytes, page);
    }

    @Override
    public void unmap(int device, long address, long bytes) {
        pages.unmap(device, address, bytes);
    }

    @Override
    public void grantAccess(int device, long address, long bytes, int peer) {
        pages.grantAccess(device, address, bytes, peer);
    }

    @Override
    public boolean mapsPageTwice() {
        return pages.mapsPageTwice();
    }
}
