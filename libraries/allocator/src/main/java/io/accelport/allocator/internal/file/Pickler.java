package io.accelport.allocator.internal.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes plain data in pickle protocol 2. It never names a class. Comments give the names in {@code pickletools}. */
final class Pickler {
    /** As Python does, so that a reader's stack stays short. */
    private static final int BATCH = 1000;

    /** Writes one value. */
    interface Writer<T> {
        void write(T value) throws IOException;
    }

    private final OutputStream out;
    private final Map<Object, Integer> memo = new HashMap<>();

    Pickler(OutputStream out) throws IOException {
        this.out = out;
        out.write(0x80); // PROTO
        out.write(2);
    }

    void stop() throws IOException {
        out.write('.');
    }

    /** Starts a dict. Write each key and then its value. */
    Pickler beginDict() throws IOException {
        out.write('}'); // EMPTY_DICT
        out.write('('); // MARK
        return this;
    }

    void endDict() throws IOException {
        out.write('u'); // SETITEMS
    }

    Pickler field(String key, long value) throws IOException {
        return text(key).number(value);
    }

    Pickler field(String key, String value) throws IOException {
        return text(key).text(value);
    }

    Pickler field(String key, boolean value) throws IOException {
        text(key);
        out.write(value ? 0x88 : 0x89); // NEWTRUE, NEWFALSE
        return this;
    }

    Pickler field(String key, double value) throws IOException {
        text(key);
        out.write('G'); // BINFLOAT
        littleEndian(Long.reverseBytes(Double.doubleToLongBits(value)), Long.BYTES);
        return this;
    }

    /** A tuple of two numbers. */
    Pickler field(String key, long first, long second) throws IOException {
        text(key).number(first).number(second);
        out.write(0x86); // TUPLE2
        return this;
    }

    <T> Pickler list(List<? extends T> items, Writer<T> writer) throws IOException {
        out.write(']'); // EMPTY_LIST
        for (int from = 0; from < items.size(); from += BATCH) {
            out.write('('); // MARK
            for (T item : items.subList(from, Math.min(items.size(), from + BATCH))) {
                writer.write(item);
            }
            out.write('e'); // APPENDS
        }
        return this;
    }

    Pickler text(String text) throws IOException {
        return shared(text, unused -> {
            byte[] bytes = text.getBytes(UTF_8);
            out.write('X'); // BINUNICODE
            littleEndian(bytes.length, Integer.BYTES);
            out.write(bytes);
        });
    }

    /** Writes a value the first time, and afterwards refers to it. */
    <T> Pickler shared(T value, Writer<T> writer) throws IOException {
        Integer known = memo.get(value);
        if (known != null) {
            reference('h', 'j', known); // BINGET, LONG_BINGET
        } else {
            writer.write(value);
            reference('q', 'r', memo.size()); // BINPUT, LONG_BINPUT
            memo.put(value, memo.size());
        }
        return this;
    }

    private Pickler number(long value) throws IOException {
        if (value >= 0 && value <= 0xff) {
            out.write('K'); // BININT1
            littleEndian(value, 1);
        } else if (value == (int) value) {
            out.write('J'); // BININT
            littleEndian(value, Integer.BYTES);
        } else {
            int length = BigInteger.valueOf(value).bitLength() / Byte.SIZE + 1;
            out.write(0x8a); // LONG1
            out.write(length);
            littleEndian(value, length);
        }
        return this;
    }

    private void reference(int shortOpcode, int longOpcode, int index) throws IOException {
        out.write(index <= 0xff ? shortOpcode : longOpcode);
        littleEndian(index, index <= 0xff ? 1 : Integer.BYTES);
    }

    private void littleEndian(long value, int bytes) throws IOException {
        for (int i = 0; i < bytes; i++) {
            out.write((int) (value >>> (Byte.SIZE * i)));
        }
    }
}
