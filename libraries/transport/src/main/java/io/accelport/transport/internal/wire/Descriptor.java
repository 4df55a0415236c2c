package io.accelport.transport.internal.wire;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ByteSizes;
import io.accelport.spi.ElementType;
import io.accelport.transport.Chunk;
import io.accelport.transport.Limits;
import io.accelport.transport.Message;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The body of a message's frame: all but the tensors' bytes. {@link DescriptorParser} is the way back. */
public record Descriptor(String type, long id, Map<String, String> metadata, ByteBuffer payload, List<Entry> tensors) {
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

    Descriptor withTensors(List<Entry> others) {
        return new Descriptor(type, id, metadata, payload, others);
    }

    /** Returns the frame without its chunks, or throws if a receiver with these limits would refuse it. */
    ByteBuffer toFrame(Limits limits) {
        check(limits);
        ByteBuffer typeText = utf8(type);
        Map<ByteBuffer, ByteBuffer> pairs = new LinkedHashMap<>();
        metadata.forEach((key, value) -> pairs.put(utf8(key), utf8(value)));
        List<ByteBuffer> entries = new ArrayList<>();
        boolean offer = tensors.stream().anyMatch(Entry::isShared);
        tensors.forEach(tensor -> entries.add(encode(tensor, offer)));

        long bytes = sizeOf(typeText) + Long.BYTES + 2 * Integer.BYTES + sizeOf(payload);
        for (Map.Entry<ByteBuffer, ByteBuffer> pair : pairs.entrySet()) {
            bytes += sizeOf(pair.getKey()) + sizeOf(pair.getValue());
        }
        for (ByteBuffer entry : entries) {
            bytes += entry.remaining();
        }
        if (bytes > limits.descriptorBytes()) {
            throw new BadArgumentException(Frames.descriptorPastLimit(bytes, limits.descriptorBytes())
                    + " Send large data as a tensor, or raise the limit on both sides.");
        }
        return Frames.frame(offer ? Frames.Kind.OFFER : Frames.Kind.MESSAGE, (int) bytes, body -> {
            put(body, typeText).putLong(id).putInt(pairs.size());
            pairs.forEach((key, value) -> put(put(body, key), value));
            body.putInt(entries.size());
            entries.forEach(body::put);
            put(body, payload);
        });
    }

    private void check(Limits limits) {
        require(metadata.size(), MOST_METADATA_ENTRIES, "entries of metadata");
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

    private static ByteBuffer encode(Entry tensor, boolean offer) {
        ByteBuffer deviceType = utf8(tensor.deviceType());
        long most = sizeOf(deviceType) + 3 * Integer.BYTES + 8L * tensor.shape().size() + sizeOf(tensor.handle());
        ByteBuffer bytes = ByteBuffer.allocate((int) most).order(Frames.ORDER);
        put(bytes, deviceType).putInt(tensor.ordinal());
        bytes.putInt(ELEMENT_TYPES.indexOf(tensor.elementType()) + 1);
        bytes.putInt(tensor.shape().size());
        tensor.shape().forEach(bytes::putLong);
        return (offer ? put(bytes, tensor.handle()) : bytes).flip();
    }

    private static long sizeOf(ByteBuffer field) {
        return (long) Integer.BYTES + field.remaining();
    }

    private static ByteBuffer put(ByteBuffer target, ByteBuffer field) {
        return target.putInt(field.remaining()).put(field.duplicate());
    }

    private static ByteBuffer utf8(String text) {
        try {
            return StandardCharsets.UTF_8.newEncoder().encode(CharBuffer.wrap(text.toCharArray()));
        } catch (CharacterCodingException e) {
            throw new BadArgumentException(
                    "A message's type and metadata must be Unicode text, but one has half of a surrogate pair.", e);
        }
    }
}
