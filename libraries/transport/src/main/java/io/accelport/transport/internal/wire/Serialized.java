package io.accelport.transport.internal.wire;

import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceSlice;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Lease;
import io.accelport.runtime.SharedMemory;
import io.accelport.runtime.Transfer;
import io.accelport.spi.DeviceId;
import io.accelport.spi.DriverException;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.transport.Limits;
import io.accelport.transport.Message;
import io.accelport.transport.OutgoingMessage;
import io.accelport.transport.Tensor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/** A message on its way out. */
public final class Serialized extends Chunks implements OutgoingMessage {
    private final Descriptor descriptor;
    private final Limits limits;
    private final ByteBuffer frame;
    private final Lease lease;
    private final List<SharedMemory> shares;
    private boolean ownsLease = true;

    private Serialized(Descriptor descriptor, Limits limits, Lease lease, List<SharedMemory> shares) {
        super(descriptor);
        this.descriptor = descriptor;
        this.limits = limits;
        this.frame = descriptor.toFrame(limits);
        this.lease = lease;
        this.shares = shares;
    }

    /** With {@code share}, each tensor that its backend can share is offered by a handle, and has no chunks. */
    public static Serialized of(Endpoint endpoint, Message message, List<DeviceStream> given, boolean share) {
        List<Descriptor.Entry> entries = new ArrayList<>();
        List<DeviceSlice> ranges = new ArrayList<>();
        List<DeviceBuffer> copies = new ArrayList<>();
        List<SharedMemory> shares = new ArrayList<>();
        Lease lease = null;
        try {
            for (Tensor tensor : message.tensors()) {
                DeviceSlice data = tensor.data();
                if (data.buffer().isBorrowed()) {
                    Optional<DeviceStream> named = Endpoint.streamOn(data.device(), given);
                    DeviceStream stream = named.orElseGet(data.device()::currentStream);
                    if (named.isEmpty()) {
                        Lease.orderAfterUsers(stream, data);
                    }
                    // A slow peer must not decide when the lender gets its memory back.
                    DeviceBuffer copy = stream.allocate(data.size());
                    copies.add(copy);
                    stream.copy(data, copy);
                    data = copy;
                }
                ranges.add(data);
                entries.add(describe(endpoint, tensor, share ? handleOf(data, shares) : Descriptor.Entry.NO_HANDLE));
            }
            lease = Lease.of(ranges, given);
            Descriptor descriptor =
                    new Descriptor(message.type(), message.id(), message.metadata(), message.payload(), entries);
            return new Serialized(descriptor, endpoint.limits(), lease, shares);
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

    private static Descriptor.Entry describe(Endpoint endpoint, Tensor tensor, ByteBuffer handle) {
        DeviceId target = endpoint.nameOnWire(tensor.device());
        return new Descriptor.Entry(
                target.type().name(),
                target.ordinal(),
                tensor.elementType(),
                Arrays.stream(tensor.shape()).boxed().toList(),
                tensor.data().size(),
                handle);
    }

    /** Without tensors, nothing that this does reaches a device. */
    public boolean hasTensors() {
        return descriptor.hasTensors();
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
        Serialized staged = new Serialized(descriptor.withTensors(plain), limits, lease, List.of());
        ownsLease = false;
        return staged;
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
    Transfer prepare(int tensor, long offset, int size) {
        return lease.prepareToSend(tensor, offset, size);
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
