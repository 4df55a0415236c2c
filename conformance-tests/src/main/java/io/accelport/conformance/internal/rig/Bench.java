package io.accelport.conformance.internal.rig;

import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One device of a {@link Session}. What a rule makes here is given back when it ends. Any thread may call. */
public final class Bench {
    private final Session session;
    private final int ordinal;
    private final AllocatorHooks memory;
    private final StreamProvider streams;
    private final Map<Long, Long> allocations = new ConcurrentHashMap<>();
    private final Set<Long> createdStreams = ConcurrentHashMap.newKeySet();

    /** What the copies that delay a stream work on. Nobody reads it, so all slow streams share it. */
    private long lagScratch;

    Bench(Session session, int ordinal) {
        this.session = session;
        this.ordinal = ordinal;
        this.memory = session.memory();
        this.streams = session.streams();
    }

    public Session session() {
        return session;
    }

    public int ordinal() {
        return ordinal;
    }

    public AllocatorHooks memory() {
        return memory;
    }

    public StreamProvider streams() {
        return streams;
    }

    public long totalBytes() {
        return session.guard().properties(ordinal).totalBytes();
    }

    /** Returns the most that a rule may take: half of what is free, since others may share the device. */
    public long spareBytes() {
        return Math.min(
                memory.freeBytes(ordinal) / 2, session.rig().subject().limits().memoryBytes());
    }

    /** Returns a size that cannot fit, and that is small once cut to 32 bits. Asking for it takes nothing. */
    public long impossibleBytes() {
        return ((((4 * totalBytes()) >>> 32) + 1) << 32) + (64 << 20);
    }

    public long allocate(long bytes) {
        long address = memory.allocate(ordinal, bytes);
        Expect.that(address != 0, "an address for " + bytes + " bytes", "allocate returned 0");
        Expect.that(
                allocations.putIfAbsent(address, bytes) == null,
                "live allocations to be apart",
                Expect.hex(address) + " was returned twice");
        session.atEnd(() -> {
            if (allocations.containsKey(address)) {
                free(address);
            }
        });
        return address;
    }

    public void free(long address) {
        memory.free(ordinal, address, Objects.requireNonNull(allocations.remove(address)));
    }

    /** Allocates memory, with the padding that the core would add for kernels, and waits until it holds the bytes. */
    public long holding(byte[] bytes) {
        long address = allocate((long) bytes.length + memory.padding());
        write(address, bytes);
        return address;
    }

    public long blank(int length) {
        return holding(Bytes.blank(length));
    }

    public void write(long address, byte[] bytes) {
        upload(defaultStream(), Bytes.put(session.host(bytes.length), bytes), address);
        settle();
    }

    /** Returns the bytes as they are after all queued work. */
    public byte[] read(long address, int length) {
        settle();
        HostRegion region = Bytes.put(session.host(length), new byte[length]);
        download(defaultStream(), address, region);
        settle();
        return Bytes.of(region);
    }

    public void expect(String expected, long address, byte[] wanted) {
        Expect.bytes(expected, wanted, read(address, wanted.length));
    }

    public void upload(long stream, HostRegion source, long target) {
        memory.upload(ordinal, stream, source, target);
    }

    public void download(long stream, long source, HostRegion target) {
        memory.download(ordinal, stream, source, target);
    }

    public void copy(long stream, long source, long target, long bytes) {
        memory.copy(ordinal, stream, source, target, bytes);
    }

    public void fill(long stream, long address, long bytes, byte value) {
        memory.fill(ordinal, stream, address, bytes, value);
    }

    public long defaultStream() {
        return streams.defaultStream(ordinal);
    }

    public long newStream() {
        return newStream(StreamPriority.NORMAL);
    }

    public long newStream(StreamPriority priority) {
        long stream = streams.createStream(ordinal, priority);
        Expect.that(
                stream != defaultStream() && createdStreams.add(stream),
                "a new stream to differ from every live one",
                "the handle " + Expect.hex(stream) + " was returned twice");
        session.atEnd(() -> {
            if (createdStreams.contains(stream)) {
                destroyStream(stream);
            }
        });
        return stream;
    }

    public void destroyStream(long stream) {
        createdStreams.remove(stream);
        streams.destroyStream(ordinal, stream);
    }

    public SlowStream slowStream() {
        return slow(newStream());
    }

    /** Returns the work that delays a stream. */
    public Lag.Work lag() {
        return session.rig().subject().lag().on(this);
    }

    public synchronized SlowStream slow(long stream) {
        Lag.Work work = lag();
        if (lagScratch == 0) {
            lagScratch = allocate(2 * work.bytes());
        }
        return new SlowStream(this, work, lagScratch, stream);
    }

    public Event newEvent() {
        return new Event(this, false);
    }

    public Event newTimedEvent() {
        return new Event(this, true);
    }

    /** Waits for all queued work in both ways that the SPI has, so that a fault in one fails only its own rule. */
    public void settle() {
        streams.synchronizeDevice(ordinal);
        for (long stream : createdStreams) {
            streams.synchronizeStream(ordinal, stream);
        }
        streams.synchronizeStream(ordinal, defaultStream());
    }

    /** Checks that the device still does ordinary work. */
    public void expectWorking(String when) {
        byte[] bytes = Bytes.pattern(ordinal + 11L, 1000);
        expect("device " + ordinal + " to keep the bytes of an upload " + when, holding(bytes), bytes);
    }
}
