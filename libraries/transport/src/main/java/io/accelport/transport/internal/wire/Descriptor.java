package io.accelport.transport.internal.wire;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ByteSizes;
import io.accelport.spi.ElementType;
import io.accelport.transport.Chunk;
import io.accelport.transport.Limits;
import io.accelport.transport.Message;
import io.accelport.transport.internal.layout.Layout;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The body of a message's frame: all but the tensors' bytes. {@link DescriptorParser} is the way back.
 *
 * @param tensors the contiguous ranges that travel
 * @param views null if those ranges are the message's tensors
 */
public record Descriptor(
        String type,
        long id,
        Map<String, String> metadata,
        ByteBuffer payload,
        List<Entry> tensors,
        @Nullable Views views) {
    static final int MOST_DIMENSIONS = 32;
    static final int MOST_METADATA_ENTRIES = 1024;

    /** An element type's code is its position here, counted from 1. */
    static final List<ElementType> ELEMENT_TYPES = List.of(
            ElementType.INT8,
            ElementType.UINT8,
            ElementType.INT16,
            ElementType.UINT16,
            ElementType.INT32,
            ElementType.UINT32,
            ElementType.INT64,
            ElementType.UINT64,
            ElementType.FLOAT16,
            ElementType.BFLOAT16,
            ElementType.FLOAT32,
            ElementType.FLOAT64);

    /**
     * One tensor. The device type stays text, since a type once made is never forgotten.
     *
     * @param handle empty unless the tensor is offered as shared memory
     */
    record Entry(
            String deviceType, int ordinal, ElementType elementType, List<Long> shape, long bytes, ByteBuffer handle) {
        static final ByteBuffer NO_HANDLE = ByteBuffer.allocate(0);

        boolean isShared() {
            return handle.hasRemaining();
        }

        long bytesOnWire() {
            return isShared() ? 0 : bytes;
        }

        Entry withHandle(ByteBuffer other) {
            return new Entry(deviceType, ordinal, elementType, shape, bytes, other);
        }

        long[] dimensions() {
            return shape.stream().mapToLong(Long::longValue).toArray();
        }
    }

    /** Describes a message without its tensors. */
    public static Descriptor of(Message message) {
        return new Descriptor(message.type(), message.id(), message.metadata(), message.payload(), List.of(), null);
    }

    /** Starts the message that this describes, without its tensors. */
    public Message.Builder toBuilder() {
        Message.Builder builder = Message.builder(type).id(id).payload(payload);
        metadata.forEach(builder::metadata);
        return builder;
    }

    public boolean hasTensors() {
        return !tensors.isEmpty();
    }

    public long chunkCount() {
        long chunks = 0;
        for (Entry tensor : tensors) {
            chunks -= Math.floorDiv(-tensor.bytesOnWire(), Chunk.MOST_BYTES);
        }
        return chunks;
    }

    Descriptor withTensors(List<Entry> others, @Nullable Views otherViews) {
        return new Descriptor(type, id, metadata, payload, others, otherViews);
    }

    /** Returns the frame without its chunks, or throws if a receiver with these limits would refuse it. */
    public ByteBuffer toFrame(Limits limits) {
        require(metadata.size(), MOST_METADATA_ENTRIES, "entries of metadata");
        boolean offer = hasTensors() && tensors.stream().anyMatch(Entry::isShared);
        if (hasTensors()) {
            checkTensors(limits);
        }
        FrameWriter counter = FrameWriter.counting();
        write(counter, offer);
        if (counter.bodyBytes() > limits.descriptorBytes()) {
            throw new BadArgumentException(Frames.descriptorPastLimit(counter.bodyBytes(), limits.descriptorBytes())
                    + " Send large data as a tensor, or raise the limit on both sides.");
        }
        FrameWriter frame = FrameWriter.of(Frames.Kind.ofMessage(offer, views != null), (int) counter.bodyBytes());
        write(frame, offer);
        return frame.finish();
    }

    private void write(FrameWriter out, boolean offer) {
        out.text(type).int64(id).int32(metadata.size());
        metadata.forEach((key, value) -> out.text(key).text(value));
        out.int32(tensors.size());
        for (Entry tensor : tensors) {
            out.text(tensor.deviceType()).int32(tensor.ordinal()).int32(codeOf(tensor.elementType()));
            out.int32(tensor.shape().size()).int64s(tensor.dimensions());
            if (offer) {
                out.bytes(tensor.handle());
            }
        }
        out.bytes(payload);
        if (views != null) {
            out.int32(views.tensors().size());
            views.tensors().forEach(view -> write(out, view));
            out.int32(views.sparse().size());
            for (Views.Sparse sparse : views.sparse()) {
                out.int32(Views.FORMATS.indexOf(sparse.format()) + 1)
                        .int32(sparse.shape().size());
                sparse.shape().forEach(out::int64);
                sparse.parts().forEach(view -> write(out, view));
            }
        }
    }

    private static void write(FrameWriter out, Views.View view) {
        Layout layout = view.layout();
        out.int32(view.storage()).int64(view.offset()).int32(codeOf(layout.type()));
        out.int32(layout.dimensions()).int64s(layout.shape()).int64s(layout.strides());
    }

    private static int codeOf(ElementType type) {
        return ELEMENT_TYPES.indexOf(type) + 1;
    }

    private void checkTensors(Limits limits) {
        if (views != null) {
            require(views.all().size(), limits.tensors(), "tensors");
            views.all().forEach(it -> require(it.layout().dimensions(), MOST_DIMENSIONS, "dimensions in a tensor"));
            views.sparse().forEach(it -> require(it.shape().size(), MOST_DIMENSIONS, "dimensions in a tensor"));
            if (views.tensorBytes() > limits.tensorBytes()) {
                throw new BadArgumentException(tensorsPastLimit(limits));
            }
        }
        require(tensors.size(), limits.tensors(), "tensors");
        long left = limits.tensorBytes();
        for (Entry tensor : tensors) {
            require(tensor.shape().size(), MOST_DIMENSIONS, "dimensions in a tensor");
            left -= tensor.bytes();
            if (left < 0) {
                throw new BadArgumentException(tensorsPastLimit(limits));
            }
        }
    }

    private static void require(int count, int limit, String what) {
        if (count > limit) {
            throw new BadArgumentException(countPastLimit(count, limit, what));
        }
    }

    static String countPastLimit(long count, int limit, String what) {
        return "The message has " + count + " " + what + ", past the limit of " + limit + ".";
    }

    static String tensorsPastLimit(Limits limits) {
        return "The message's tensors are past the limit of " + ByteSizes.format(limits.tensorBytes()) + " together.";
    }
}
