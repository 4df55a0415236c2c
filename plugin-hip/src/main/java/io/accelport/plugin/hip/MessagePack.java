package io.accelport.plugin.hip;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the part of MessagePack that a code object's metadata uses: maps, lists, strings, flags and counts. */
final class MessagePack {
    private static final int DEEPEST = 32;

    private final ByteBuffer in;
    private int depth;

    private MessagePack(ByteBuffer in) {
        this.in = in;
    }

    /** Reads one value. Malformed input gives one of the unchecked exceptions of a {@link ByteBuffer}. */
    static Object read(ByteBuffer bytes) {
        return new MessagePack(bytes.slice().order(ByteOrder.BIG_ENDIAN)).next();
    }

    private Object next() {
        int tag = Byte.toUnsignedInt(in.get());
        if (tag < 0xc0) {
            return tag < 0x80
                    ? (Object) (long) tag
                    : tag < 0x90 ? map(tag & 0xf) : tag < 0xa0 ? list(tag & 0xf) : text(tag & 0x1f);
        }
        return switch (tag) {
            case 0xc2, 0xc3 -> tag == 0xc3;
            case 0xcc, 0xcd, 0xce, 0xcf -> number(1 << (tag - 0xcc));
            case 0xd9, 0xda, 0xdb -> text((int) number(1 << (tag - 0xd9)));
            case 0xdc, 0xdd -> list(number(2 << (tag - 0xdc)));
            case 0xde, 0xdf -> map(number(2 << (tag - 0xde)));
            default -> throw new IllegalArgumentException("Unknown tag " + tag + ".");
        };
    }

    private long number(int bytes) {
        long value = 0;
        for (int i = 0; i < bytes; i++) {
            value = value << Byte.SIZE | Byte.toUnsignedInt(in.get());
        }
        return value;
    }

    private String text(int length) {
        ByteBuffer bytes = in.slice(in.position(), length);
        in.position(in.position() + length);
        return UTF_8.decode(bytes).toString();
    }

    private List<Object> list(long count) {
        if (++depth > DEEPEST) {
            throw new IllegalArgumentException("The values are nested too deeply.");
        }
        List<Object> values = new ArrayList<>();
        while (values.size() < count) {
            values.add(next());
        }
        depth--;
        return values;
    }

    private Map<Object, Object> map(long count) {
        List<Object> values = list(2 * count);
        Map<Object, Object> map = new HashMap<>();
        for (int i = 0; i < values.size(); i += 2) {
            map.put(values.get(i), values.get(i + 1));
        }
        return map;
    }
}
