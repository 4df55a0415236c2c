package io.accelport.transport.codec;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Registration;
import io.accelport.transport.DeviceMap;
import io.accelport.transport.IncomingMessage;
import io.accelport.transport.Limits;
import io.accelport.transport.Message;
import io.accelport.transport.OutgoingMessage;
import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import io.accelport.transport.internal.wire.Allocated;
import io.accelport.transport.internal.wire.DescriptorParser;
import io.accelport.transport.internal.wire.Endpoint;
import io.accelport.transport.internal.wire.Frames;
import io.accelport.transport.internal.wire.Serialized;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.util.List;
import java.util.Objects;

/**
 * Puts messages on any channel, in three steps: {@link #serialize} at the sender, and {@link #allocate} and {@link
 * IncomingMessage#deserialize} at the receiver. Between them the channel carries a descriptor and then each chunk.
 * Immutable.
 *
 * <p>Each step takes at most one stream for each device, and uses the calling thread's current stream for a device that
 * has none.
 */
public final class MessageCodec {
    private final Endpoint endpoint;

    private MessageCodec(Accelport port, Limits limits, DeviceMap sendMap, DeviceMap receiveMap) {
        endpoint = new Endpoint(port, limits, sendMap, receiveMap);
    }

    /** Returns the codec with the default limits, which leaves each tensor's device id as it is. */
    public static MessageCodec of(Accelport port) {
        return new MessageCodec(
                Objects.requireNonNull(port, "port"), Limits.defaults(), DeviceMap.identity(), DeviceMap.identity());
    }

    /** Returns this codec with other limits. */
    public MessageCodec withLimits(Limits limits) {
        return new MessageCodec(
                endpoint.port(), Objects.requireNonNull(limits, "limits"), endpoint.sendMap(), endpoint.receiveMap());
    }

    /** Returns this codec with a map from this process's devices to those that the peer is asked to use. */
    public MessageCodec withSendMap(DeviceMap map) {
        return new MessageCodec(
                endpoint.port(), endpoint.limits(), Objects.requireNonNull(map, "map"), endpoint.receiveMap());
    }

    /** Returns this codec with a map from the devices that a message names to this process's. */
    public MessageCodec withReceiveMap(DeviceMap map) {
        return new MessageCodec(
                endpoint.port(), endpoint.limits(), endpoint.sendMap(), Objects.requireNonNull(map, "map"));
    }

    /**
     * Starts to send the tensors as the work queued so far leaves them, as {@link
     * io.accelport.transport.pipe.Pipe#send} does. It does not wait. Their buffers may be closed at once, but must not be changed until the result is
     * closed; borrowed memory is copied on its stream, and is free of that rule.
     *
     * @throws io.accelport.spi.BadArgumentException if the message is past the limits, or a buffer is closed
     */
    public OutgoingMessage serialize(Message message, DeviceStream... streams) {
        return Serialized.of(endpoint, message, Endpoint.oneForEachDevice(streams), false);
    }

    /**
     * Checks a descriptor, which may come from anyone, and then allocates its tensors. The streams must stay open until
     * the result is closed. The buffer's position does not move.
     *
     * @throws TransportException if it is corrupt, unknown or past the limits, or names a device that is not here
     * @throws io.accelport.spi.OutOfDeviceMemoryException if the tensors do not fit
     */
    public IncomingMessage allocate(ByteBuffer descriptor, DeviceStream... streams) {
        requireBytes(descriptor, Frames.HEADER_BYTES);
        Frames.Header header = checked(Frames.header(descriptor, endpoint.limits()));
        int rest = header.bodyBytes() + Frames.CHECKSUM_BYTES;
        requireBytes(descriptor, Frames.HEADER_BYTES + rest);
        if (descriptor.remaining() > Frames.HEADER_BYTES + rest) {
            throw Frames.corrupt("The descriptor is followed by bytes that are no part of it.");
        }
        ByteBuffer copy =
                ByteBuffer.allocate(rest).put(0, descriptor, descriptor.position() + Frames.HEADER_BYTES, rest);
        return allocateFor(header, copy, Endpoint.oneForEachDevice(streams));
    }

    /**
     * Writes a whole message to a blocking channel, as a pipe would. If Accelport or a backend closes meanwhile, so does the
     * channel.
     */
    public void write(Message message, WritableByteChannel channel, DeviceStream... streams) throws IOException {
        try (Registration unused = BlockingChannels.closeWith(endpoint.port(), channel);
                OutgoingMessage outgoing = serialize(message, streams)) {
            BlockingChannels.write(outgoing, channel);
        }
    }

    /**
     * Reads one whole message from a blocking channel, and no byte more. If Accelport or a backend closes meanwhile, so does
     * the channel.
     *
     * @throws TransportException as {@link #allocate} does, and if the bytes end or a chunk is corrupt
     */
    public Message read(ReadableByteChannel channel, DeviceStream... streams) throws IOException {
        List<DeviceStream> given = Endpoint.oneForEachDevice(streams);
        try (Registration unused = BlockingChannels.closeWith(endpoint.port(), channel)) {
            Frames.Header header = Frames.header(BlockingChannels.readHeader(channel), endpoint.limits());
            if (header.kind() == Frames.Kind.WELCOME) {
                // The hello of a pipe that has connected, which goes on without an answer.
                Frames.body(BlockingChannels.read(channel, header.bodyBytes() + Frames.CHECKSUM_BYTES));
                header = Frames.header(BlockingChannels.readHeader(channel), endpoint.limits());
            }
            ByteBuffer rest = BlockingChannels.read(channel, checked(header).bodyBytes() + Frames.CHECKSUM_BYTES);
            try (Allocated incoming = allocateFor(header, rest, given)) {
                BlockingChannels.read(channel, incoming);
                BlockingChannels.await(incoming.checkable(), channel);
                return incoming.deserialize();
            }
        }
    }

    private static Frames.Header checked(Frames.Header header) {
        if (!header.kind().isMessage() || header.kind().isOffer()) {
            throw new TransportException(
                    Reason.UNSUPPORTED, "The frame is of the kind " + header.kind() + ", which only a pipe can read.");
        }
        return header;
    }

    private Allocated allocateFor(Frames.Header header, ByteBuffer rest, List<DeviceStream> streams) {
        return Allocated.of(
                endpoint, DescriptorParser.parse(header.kind(), Frames.body(rest), endpoint.limits()), streams);
    }

    private static void requireBytes(ByteBuffer descriptor, int bytes) {
        if (descriptor.remaining() < bytes) {
            throw new TransportException(
                    Reason.TRUNCATED,
                    "The descriptor is truncated: it has " + descriptor.remaining() + " bytes of at least " + bytes
                            + ".");
        }
    }
}
