package io.accelport.transport.internal.wire;

import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceEvent;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceLostException;
import io.accelport.transport.IncomingMessage;
import io.accelport.transport.Message;
import io.accelport.transport.SparseTensor;
import io.accelport.transport.Tensor;
import io.accelport.transport.TransportException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/** A message on its way in. */
public final class Allocated extends Chunks implements IncomingMessage {
    /** A chunk's host memory is taken until its upload has run, so a slow stream has to hold up the channel. */
    private static final int MOST_LANDINGS_QUEUED = 8;

    private final Descriptor descriptor;
    private final List<DeviceStream> streams = new ArrayList<>();
    private final Map<Device, DeviceStream> ownStreams = new HashMap<>();
    private final List<DeviceBuffer> buffers = new ArrayList<>();
    private final Deque<DeviceEvent> landings = new ArrayDeque<>();
    private long landed;

    private Allocated(Descriptor descriptor) {
        super(descriptor);
        this.descriptor = descriptor;
    }

    /** Allocates on the given streams, or else the current ones. */
    public static Allocated of(Endpoint endpoint, Descriptor descriptor, List<DeviceStream> given) {
        return new Allocated(descriptor)
                .allocate(endpoint, device -> Endpoint.streamOn(device, given).orElseGet(device::currentStream));
    }

    /** Allocates on streams that nobody else can close or hold up, for a message whose receiver may yet change. */
    public static Allocated onOwnStreams(Endpoint endpoint, Descriptor descriptor) {
        Allocated message = new Allocated(descriptor);
        return message.allocate(endpoint, device -> message.ownStreams.computeIfAbsent(device, Device::newStream));
    }

    private Allocated allocate(Endpoint endpoint, Function<Device, DeviceStream> streamOf) {
        List<Device> devices =
                descriptor.tensors().stream().map(endpoint::deviceFor).toList();
        try {
            for (int i = 0; i < devices.size(); i++) {
                streams.add(streamOf.apply(devices.get(i)));
                buffers.add(streams.get(i).allocate(descriptor.tensors().get(i).bytes()));
            }
            return this;
        } catch (Throwable e) {
            close();
            throw e;
        }
    }

    /** Copies the tensors that were offered as shared memory. The result is false if one cannot be opened here. */
    public synchronized CompletableFuture<Boolean> takeShared() {
        checkOpen();
        Set<DeviceStream> used = new HashSet<>();
        boolean taken = true;
        for (int i = 0; taken && i < buffers.size(); i++) {
            Descriptor.Entry tensor = descriptor.tensors().get(i);
            if (tensor.isShared()) {
                used.add(streams.get(i));
                taken = take(tensor.handle(), streams.get(i), buffers.get(i));
            }
        }
        boolean all = taken;
        return CompletableFuture.allOf(
                        used.stream().map(DeviceStream::completion).toArray(CompletableFuture<?>[]::new))
                .thenApply(unused -> all);
    }

    private static boolean take(ByteBuffer handle, DeviceStream stream, DeviceBuffer target) {
        byte[] bytes = new byte[handle.remaining()];
        handle.get(0, bytes);
        try (DeviceBuffer shared = stream.device().memory().openShared(bytes, stream)) {
            if (shared.size() != target.size()) {
                throw Frames.corrupt("A tensor's shared memory is not of the size that its shape says.");
            }
            stream.copy(shared, target);
            return true;
        } catch (TransportException | DeviceLostException e) {
            throw e;
        } catch (AccelportException e) {
            LoggerFactory.getLogger(Allocated.class).debug("Cannot open shared memory, so it will be staged", e);
            return false;
        }
    }

    @Override
    CompletableFuture<?> gate(long number) {
        CompletableFuture<?> gate = AT_ONCE;
        while (landings.size() >= MOST_LANDINGS_QUEUED) {
            try (DeviceEvent oldest = landings.removeFirst()) {
                gate = CompletableFuture.allOf(gate, oldest.completion());
            }
        }
        return gate;
    }

    @Override
    Staged prepare(int tensor, long offset, int size) {
        return new Staged.Converted(
                streams.get(tensor).prepareToReceive(buffers.get(tensor).slice(offset, size)), size);
    }

    @Override
    void landed(int tensor) {
        landed++;
        if (chunkCount() - landed > MOST_LANDINGS_QUEUED) {
            landings.addLast(streams.get(tensor).record());
        }
    }

    /** Returns a future that completes when {@link #complete} will not wait for other work. */
    public synchronized CompletableFuture<?> checkable() {
        if (descriptor.views() == null || descriptor.views().sparse().isEmpty()) {
            return AT_ONCE;
        }
        return CompletableFuture.allOf(streams.stream()
                .distinct()
                .filter(stream -> !stream.isIdle())
                .map(DeviceStream::completion)
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Checks that the message is whole and valid, and gives its own streams back once they have written it. */
    public synchronized void complete() {
        checkOpen();
        if (landed < chunkCount()) {
            throw new BadArgumentException(
                    "The message is not complete: " + landed + " of its " + chunkCount() + " chunks have landed.");
        }
        Views views = descriptor.views();
        for (Views.Sparse sparse : views == null ? List.<Views.Sparse>of() : views.sparse()) {
            SparseTensor tensor;
            try {
                tensor = sparse.in(buffers);
            } catch (BadArgumentException e) {
                throw Frames.corrupt("A sparse tensor is invalid. " + e.getMessage());
            }
            SparseCheck.run(tensor, streams.get(sparse.parts().get(0).storage()));
        }
        // An idle stream serves the next message too.
        ownStreams.values().forEach(DeviceStream::synchronize);
        ownStreams.values().forEach(DeviceStream::close);
    }

    @Override
    public synchronized Message deserialize() {
        complete();
        return handOver();
    }

    /** Hands a complete message over as if it had been allocated on the given streams, or else the default ones. */
    public synchronized Message handOverTo(List<DeviceStream> given) {
        buffers.replaceAll(buffer -> {
            try {
                Device device = buffer.device();
                DeviceBuffer adopted = Endpoint.streamOn(device, given)
                        .orElseGet(device::defaultStream)
                        .adopt(buffer);
                buffer.close();
                return adopted;
            } catch (AccelportException e) {
                // The bytes are there, for any stream that can still use them.
                return buffer;
            }
        });
        return handOver();
    }

    private Message handOver() {
        Message.Builder message = descriptor.toBuilder();
        Views views = descriptor.views();
        if (views == null) {
            for (int i = 0; i < buffers.size(); i++) {
                Descriptor.Entry tensor = descriptor.tensors().get(i);
                message.tensor(Tensor.of(buffers.get(i), tensor.elementType(), tensor.dimensions()));
            }
        } else {
            views.tensors().forEach(view -> message.tensor(view.in(buffers)));
            views.sparse().forEach(sparse -> message.sparseTensor(sparse.in(buffers)));
        }
        buffers.clear();
        close();
        return message.build();
    }

    @Override
    void release() {
        landings.forEach(DeviceEvent::close);
        buffers.forEach(DeviceBuffer::close);
        ownStreams.values().forEach(DeviceStream::close);
    }
}
