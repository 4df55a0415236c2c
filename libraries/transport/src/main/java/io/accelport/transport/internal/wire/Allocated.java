package io.accelport.transport.internal.wire;

import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceEvent;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Transfer;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceLostException;
import io.accelport.transport.IncomingMessage;
import io.accelport.transport.Message;
import io.accelport.transport.Tensor;
import io.accelport.transport.TransportException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/** A message on its way in. */
public final class Allocated extends Chunks implements IncomingMessage {
    /** A chunk's host memory is taken until its upload has run, so a slow stream has to hold up the channel. */
    private static final int MOST_LANDINGS_QUEUED = 8;

    private final Descriptor descriptor;
    private final List<DeviceStream> streams;
    private final List<DeviceBuffer> buffers = new ArrayList<>();
    private final Deque<DeviceEvent> landings = new ArrayDeque<>();
    private long landed;

    private Allocated(Descriptor descriptor, List<DeviceStream> streams) {
        super(descriptor);
        this.descriptor = descriptor;
        this.streams = streams;
    }

    public static Allocated of(Endpoint endpoint, Descriptor descriptor, List<DeviceStream> given) {
        List<DeviceStream> streams = new ArrayList<>();
        for (Descriptor.Entry tensor : descriptor.tensors()) {
            Device device = endpoint.deviceFor(tensor);
            streams.add(Endpoint.streamOn(device, given).orElseGet(device::currentStream));
        }
        Allocated message = new Allocated(descriptor, streams);
        try {
            for (int i = 0; i < streams.size(); i++) {
                message.buffers.add(
                        streams.get(i).allocate(descriptor.tensors().get(i).bytes()));
            }
            return message;
        } catch (Throwable e) {
            message.close();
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
    Transfer prepare(int tensor, long offset, int size) {
        return streams.get(tensor).prepareToReceive(buffers.get(tensor).slice(offset, size));
    }

    @Override
    void landed(int tensor) {
        landed++;
        if (chunkCount() - landed > MOST_LANDINGS_QUEUED) {
            landings.addLast(streams.get(tensor).record());
        }
    }

    @Override
    public synchronized Message deserialize() {
        checkOpen();
        if (landed < chunkCount()) {
            throw new BadArgumentException(
                    "The message is not complete: " + landed + " of its " + chunkCount() + " chunks have landed.");
        }
        Message.Builder message = descriptor.toBuilder();
        for (int i = 0; i < buffers.size(); i++) {
            Descriptor.Entry tensor = descriptor.tensors().get(i);
            message.tensor(Tensor.of(buffers.get(i), tensor.elementType(), tensor.dimensions()));
        }
        buffers.clear();
        close();
        return message.build();
    }

    @Override
    void release() {
        landings.forEach(DeviceEvent::close);
        buffers.forEach(DeviceBuffer::close);
    }
}
