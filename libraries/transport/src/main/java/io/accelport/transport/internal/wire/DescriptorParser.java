package io.accelport.transport.internal.wire;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ElementType;
import io.accelport.transport.Limits;
import io.accelport.transport.SparseTensor;
import io.accelport.transport.Tensor;
import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import io.accelport.transport.internal.layout.Layout;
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
    private final Frames.Kind kind;
    private long tensorBytesLeft;

    private DescriptorParser(ByteBuffer body, Limits limits, Frames.Kind kind) {
        this.body = body;
        this.limits = limits;
        this.kind = kind;
        this.tensorBytesLeft = limits.tensorBytes();
    }

    /** Parses what {@link Frames#body} returned for an array. The result shares its bytes. */
    public static Descriptor parse(Frames.Kind kind, ByteBuffer body, Limits limits) {
        try {
            return new DescriptorParser(body, limits, kind).descriptor();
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
        Views views = kind.hasViews() ? views(tensors) : null;
        if (body.hasRemaining()) {
            throw malformed("it goes on after the payload");
        }
        return new Descriptor(type, id, metadata, payload, tensors, views);
    }

    private Views views(List<Descriptor.Entry> storages) {
        List<Views.View> tensors = views(count(limits.tensors(), "tensors"), storages);
        List<Views.Sparse> sparse = new ArrayList<>();
        long parts = tensors.size();
        for (int left = count(limits.tensors(), "tensors"); left > 0; left--) {
            sparse.add(sparse(storages));
            parts += sparse.get(sparse.size() - 1).parts().size();
            checkCount(parts, limits.tensors(), "tensors");
        }
        Views views = new Views(tensors, sparse);
        // Nobody would close the buffer of such a storage.
        if (views.all().stream().mapToInt(Views.View::storage).distinct().count() < storages.size()) {
            throw malformed("a storage belongs to no tensor");
        }
        if (views.tensorBytes() > limits.tensorBytes()) {
            throw new TransportException(Reason.TOO_LARGE, Descriptor.tensorsPastLimit(limits));
        }
        return views;
    }

    private Views.Sparse sparse(List<Descriptor.Entry> storages) {
        SparseTensor.Format format = known(Views.FORMATS, "sparse format");
        List<Long> shape = Arrays.stream(shape()).boxed().toList();
        return new Views.Sparse(format, shape, views(format == SparseTensor.Format.COO ? 2 : 3, storages));
    }

    private List<Views.View> views(int count, List<Descriptor.Entry> storages) {
        List<Views.View> views = new ArrayList<>();
        while (views.size() < count) {
            views.add(view(storages));
        }
        return views;
    }

    private Views.View view(List<Descriptor.Entry> storages) {
        int storage = body.getInt();
        long offset = body.getLong();
        ElementType type = elementType();
        long[] shape = shape();
        Layout layout;
        try {
            layout = Layout.strided(type, shape, numbers(shape.length));
        } catch (BadArgumentException e) {
            throw new TransportException(Reason.TOO_LARGE, String.valueOf(e.getMessage()), e);
        }
        if (storage < 0 || storage >= storages.size()) {
            throw malformed("a view names a storage that is not there");
        }
        if (offset < 0 || layout.bytes() > storages.get(storage).bytes() - offset) {
            throw malformed("a view reaches outside its storage");
        }
        if (offset % type.bytes() != 0) {
            throw malformed("a view is not aligned for its elements");
        }
        return new Views.View(storage, offset, layout);
    }

    private long[] shape() {
        return numbers(count(Descriptor.MOST_DIMENSIONS, "dimensions in a tensor"));
    }

    private long[] numbers(int count) {
        long[] numbers = new long[count];
        Arrays.setAll(numbers, unused -> body.getLong());
        return numbers;
    }

    private Descriptor.Entry tensor() {
        String deviceType = text();
        int ordinal = body.getInt();
        if (!DEVICE_TYPE.matcher(deviceType).matches() || ordinal < 0) {
            throw malformed("a tensor's device is not a type and an ordinal");
        }
        ElementType elementType = elementType();
        long[] shape = shape();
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
        ByteBuffer handle = kind.isOffer() ? field() : Descriptor.Entry.NO_HANDLE;
        return new Descriptor.Entry(
                deviceType, ordinal, elementType, Arrays.stream(shape).boxed().toList(), bytes, handle);
    }

    private ElementType elementType() {
        return known(Descriptor.ELEMENT_TYPES, "element type");
    }

    private <T> T known(List<T> byCode, String what) {
        int code = body.getInt();
        if (code < 1 || code > byCode.size()) {
            throw new TransportException(
                    Reason.UNSUPPORTED, "A tensor has the unknown " + what + " " + Integer.toUnsignedLong(code) + ".");
        }
        return byCode.get(code - 1);
    }

    private int count(int limit, String what) {
        return checkCount(Integer.toUnsignedLong(body.getInt()), limit, what);
    }

    private static int checkCount(long count, int limit, String what) {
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
        ByteBuffer field = field();
        String lenient = new String(
                field.array(), field.arrayOffset() + field.position(), field.remaining(), StandardCharsets.UTF_8);
        try {
            // Only the strict decoder tells a replacement character that was sent from one that stands for bad bytes.
            return lenient.indexOf('\uFFFD') < 0
                    ? lenient
                    : StandardCharsets.UTF_8.newDecoder().decode(field).toString();
        } catch (CharacterCodingException e) {
            throw malformed("a text is not UTF-8");
        }
    }

    private static TransportException malformed(String why) {
        return Frames.corrupt("The message's descriptor is malformed: " + why + ".");
    }
}
