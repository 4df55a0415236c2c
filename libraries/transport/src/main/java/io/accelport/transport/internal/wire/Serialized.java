package io.accelport.transport.internal.wire;

import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceSlice;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Lease;
import io.accelport.runtime.SharedMemory;
import io.accelport.spi.DeviceId;
import io.accelport.spi.DriverException;
import io.accelport.spi.ElementType;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.transport.Limits;
import io.accelport.transport.Message;
import io.accelport.transport.OutgoingMessage;
import io.accelport.transport.internal.layout.Layout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A message on its way out. */
public final class Serialized extends Chunks implements OutgoingMessage {
    private final Descriptor descriptor;
    private final Limits limits;
    private final ByteBuffer frame;
    private final Lease lease;
    private final List<Source> sources;
    private final List<SharedMemory> shares;
    private boolean ownsLease = true;

    /** Where in the lease the bytes of one of the descriptor's entries are. */
    private record Source(int range, long offset, @Nullable Packing packing) {}

    private Serialized(
            Descriptor descriptor, Limits limits, Lease lease, List<Source> sources, List<SharedMemory> shares) {
        super(descriptor);
        this.descriptor = descriptor;
        this.limits = limits;
        this.frame = descriptor.toFrame(limits);
        this.lease = lease;
        this.sources = sources;
        this.shares = shares;
    }

    /** With {@code share}, each storage that its backend can share is offered by a handle, and has no chunks. */
    public static Serialized of(Endpoint endpoint, Message message, List<DeviceStream> given, boolean share) {
        Storages plan = new Storages(message);
        Views views = plan.views(message);
        List<Descriptor.Entry> entries = new ArrayList<>();
        List<Source> sources = new ArrayList<>();
        List<DeviceSlice> ranges = new ArrayList<>();
        List<DeviceBuffer> copies = new ArrayList<>();
        List<SharedMemory> shares = new ArrayList<>();
        Lease lease = null;
        try {
            for (Storages.Storage storage : plan.storages()) {
                DeviceSlice data = storage.range().buffer().isBorrowed()
                        ? copyOf(storage.range(), given, copies)
                        : storage.range();
                Layout layout = views == null
                        ? Storages.layoutOf(message.tensors().get(entries.size()))
                        : Layout.contiguous(ElementType.UINT8, new long[] {storage.bytes()});
                DeviceId target = endpoint.nameOnWire(data.device());
                Descriptor.Entry entry = describe(target.type().name(), target.ordinal(), layout);
                entries.add(share && storage.packing() == null ? entry.withHandle(handleOf(data, shares)) : entry);
                sources.add(new Source(ranges.size(), 0, storage.packing()));
                ranges.add(data);
            }
            lease = Lease.of(ranges, given);
            return new Serialized(
                    Descriptor.of(message).withTensors(entries, views), endpoint.limits(), lease, sources, shares);
        } catch (Throwable e) {
            shares.forEach(SharedMemory::close);
            if (lease != null) {
                lease.close();
            }
            throw e;
        } finally {
            copies.forEach(DeviceBuffer::close);
        }
    }

    /** A slow peer must not decide when a lender gets its memory back. */
    private static DeviceSlice copyOf(DeviceSlice borrowed, List<DeviceStream> given, List<DeviceBuffer> copies) {
        Optional<DeviceStream> named = Endpoint.streamOn(borrowed.device(), given);
        DeviceStream stream = named.orElseGet(borrowed.device()::currentStream);
        if (named.isEmpty()) {
            Lease.orderAfterUsers(stream, borrowed);
        }
        DeviceBuffer copy = stream.allocate(borrowed.size());
        copies.add(copy);
        stream.copy(borrowed, copy);
        return copy;
    }

    private static ByteBuffer handleOf(DeviceSlice data, List<SharedMemory> shares) {
        if (data.size() > 0) {
            try {
                SharedMemory shared = data.device().memory().share(data);
                shares.add(shared);
                return ByteBuffer.wrap(shared.handle());
            } catch (UnsupportedFeatureException | DriverException e) {
                LoggerFactory.getLogger(Serialized.class).debug("Cannot share memory, so it will be staged", e);
            }
        }
        return Descriptor.Entry.NO_HANDLE;
    }

    private static Descriptor.Entry describe(String deviceType, int ordinal, Layout layout) {
        List<Long> shape = Arrays.stream(layout.shape()).boxed().toList();
        return new Descriptor.Entry(
                deviceType, ordinal, layout.type(), shape, layout.bytes(), Descriptor.Entry.NO_HANDLE);
    }

    /** Tells whether the frame is of a kind that the first release does not read. */
    public boolean hasViews() {
        return descriptor.views() != null;
    }

    /** Names what keeps the message from being sent {@link #withoutViews}, if anything does. */
    public @Nullable String feature() {
        return descriptor.views() == null ? null : descriptor.views().feature();
    }

    public boolean isOffer() {
        return !shares.isEmpty();
    }

    /** Returns a future for the work that writes the tensors. No peer may open them before it completes. */
    public CompletableFuture<?> written() {
        return lease.ready();
    }

    /** Returns the same message with chunks for every tensor, to which this one's tensors pass. It calls no device. */
    public Serialized staged() {
        List<Descriptor.Entry> plain = descriptor.tensors().stream()
                .map(tensor -> tensor.withHandle(Descriptor.Entry.NO_HANDLE))
                .toList();
        return passOn(descriptor.withTensors(plain, descriptor.views()), sources);
    }

    /** As {@link #staged}, and each of the tensors, which must be contiguous, has its own copy of the bytes. */
    public Serialized withoutViews() {
        List<Descriptor.Entry> entries = new ArrayList<>();
        List<Source> apart = new ArrayList<>();
        for (Views.View view : Objects.requireNonNull(descriptor.views()).tensors()) {
            Descriptor.Entry storage = descriptor.tensors().get(view.storage());
            entries.add(describe(storage.deviceType(), storage.ordinal(), view.layout()));
            apart.add(new Source(
                    view.storage(), view.offset(), sources.get(view.storage()).packing()));
        }
        return passOn(descriptor.withTensors(entries, null), apart);
    }

    private Serialized passOn(Descriptor other, List<Source> itsSources) {
        Serialized heir = new Serialized(other, limits, lease, itsSources, List.of());
        ownsLease = false;
        return heir;
    }

    @Override
    public ByteBuffer descriptor() {
        return frame.asReadOnlyBuffer();
    }

    /** The first chunk waits for every device, or a long kernel on a later one would look like a stall to the peer. */
    @Override
    CompletableFuture<?> gate(long number) {
        return number == 0 && descriptor.tensors().size() > 1 ? written() : AT_ONCE;
    }

    @Override
    Staged prepare(int tensor, long offset, int size) {
        Source source = sources.get(tensor);
        return source.packing() == null
                ? new Staged.Converted(lease.prepareToSend(source.range(), source.offset() + offset, size), size)
                : Gathered.start(lease, source.range(), source.packing(), offset, size);
    }

    @Override
    void release() {
        try {
            shares.forEach(SharedMemory::close);
        } finally {
            if (ownsLease) {
                lease.close();
            }
        }
    }
}
