package io.accelport.transport.internal.wire;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ElementType;
import io.accelport.transport.Limits;
import io.accelport.transport.Tensor;
import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads a descriptor that nobody vouches for. Nothing is allocated for a length or a count before it is checked. */
public final class DescriptorParser {
    private static final Pattern DEVICE_TYPE = Pattern.compile("[a-z][a-z0-9_]{0,31}");

    private final ByteBuffer body;
    private final Limits limits;
    private final boolean offer;
    private long tensorBytesLeft;

    private DescriptorParser(ByteBuffer body, Limits limits, boolean offer) {
        this.body = body;
        this.limits = limits;
        this.offer = offer;
        this.tensorBytesLeft = limits.tensorBytes();
    }

    /** Parses what {@link Frames#body} returned. The result shares its bytes. */
    public static Descriptor parse(Frames.Kind kind, ByteBuffer body, Limits limits) {
        try {
            return new DescriptorParser(body, limits, kind == Frames.Kind.OFFER).descriptor();
        } catch (BufferUnderflowException e) {
            throw malformed("it ends inside a field");
        }
    }

    private Descriptor descriptor() {
        String type = text();
        long id = body.getLong();
        Map<String, String> metadata = new LinkedHashMap<>();
        for (int left = count(Descriptor.MOST_METADATA_ENTRIES, "entries of metadata"); left > 0; left--) {
            if (metadata.put(text(), text()) != null) {
                throw malformed("a key of its metadata comes twice");
            }
        }
        List<Descriptor.Entry> tensors = new ArrayList<>();
        for (int left = count(limits.tensors(), "tensors"); left > 0; left--) {
            tensors.add(tensor());
        }
        ByteBuffer payload = field();
        if (body.hasRemaining()) {
            throw malformed("it goes on after the payload");
        }
        return new Descriptor(type, id, metadata, payload, tensors);
    }

    private Descriptor.Entry tensor() {
        String deviceType = text();
        int ordinal = body.getInt();
        if (!DEVICE_TYPE.matcher(deviceType).matches() || ordinal < 0) {
            throw malformed("a tensor's device is not a type and an ordinal");
        }
        ElementType elementType = elementType();
        long[] shape = new long[count(Descriptor.MOST_DIMENSIONS, "dimensions in a tensor")];
        Arrays.setAll(shape, unused -> body.getLong());
        long bytes;
        try {
            bytes = Tensor.bytesOf(elementType, shape);
        } catch (BadArgumentException e) {
            throw new TransportException(Reason.TOO_LARGE, String.valueOf(e.getMessage()), e);
        }
        tensorBytesLeft -= bytes;
        if (tensorBytesLeft < 0) {
            throw new TransportException(Reason.TOO_LARGE, Descriptor.tensorsPastLimit(limits));
        }
        ByteBuffer handle = offer ? field() : Descriptor.Entry.NO_HANDLE;
        return new Descriptor.Entry(
                deviceType, ordinal, elementType, Arrays.stream(shape).boxed().toList(), bytes, handle);
    }

    private ElementType elementType() {
        int code = body.getInt();
        if (code < 1 || code > Descriptor.ELEMENT_TYPES.size()) {
            throw new TransportException(
                    Reason.UNSUPPORTED, "A tensor has the unknown element type " + Integer.toUnsignedLong(code) + ".");
        }
        return Descriptor.ELEMENT_TYPES.get(code - 1);
    }

    private int count(int limit, String what) {
        long count = Integer.toUnsignedLong(body.getInt());
        if (count > limit) {
            throw new TransportException(Reason.TOO_LARGE, Descriptor.countPastLimit(count, limit, what));
        }
        return (int) count;
    }

    private ByteBuffer field() {
        int length = body.getInt();
        if (length < 0 || length > body.remaining()) {
            throw malformed("a field is longer than the descriptor");
        }
        ByteBuffer field = body.slice(body.position(), length);
        body.position(body.position() + length);
        return field;
    }

    private String text() {
        try {
            return StandardCharsets.UTF_8.newDecoder().decode(field()).toString();
        } catch (CharacterCodingException e) {
            throw malformed("a text is not UTF-8");
        }
    }

    private static TransportException malformed(String why) {
        return Frames.corrupt("The message's descriptor is malformed: " + why + ".");
    }
}
