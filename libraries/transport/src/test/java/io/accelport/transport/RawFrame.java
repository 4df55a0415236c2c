package io.accelport.transport;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** Writes frames by docs/wire-format.md, without the product's encoder, so that any field can be wrong. */
public final class RawFrame {
    public static final int UINT8 = 2;
    public static final int INT32 = 5;

    private final ByteBuffer body = ByteBuffer.allocate(1 << 17).order(ByteOrder.LITTLE_ENDIAN);

    /** Returns a message with one tensor, up to where its chunks would start. */
    public static byte[] describing(String deviceType, int ordinal, int elementType, long... shape) {
        return new RawFrame()
                .text("test")
                .int64(0)
                .int32(0)
                .int32(1)
                .tensor(deviceType, ordinal, elementType, shape)
                .text("")
                .frame(1);
    }

    public static byte[] withTensor(String deviceType, byte[] data) {
        byte[] frame = describing(deviceType, 0, UINT8, data.length);
        for (int at = 0; at < data.length; at += 1 << 20) {
            frame = concat(frame, chunk(Arrays.copyOfRange(data, at, Math.min(data.length, at + (1 << 20)))));
        }
        return frame;
    }

    public static byte[] header(int version, int kind, int bodyBytes) {
        byte[] start = ByteBuffer.allocate(12)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put("ACPT".getBytes(StandardCharsets.US_ASCII))
                .putShort((short) version)
                .putShort((short) kind)
                .putInt(bodyBytes)
                .array();
        return concat(start, checksum(start));
    }

    public static byte[] frame(int kind, byte[] body) {
        return concat(header(1, kind, body.length), body, checksum(body));
    }

    public byte[] frame(int kind) {
        return frame(kind, body());
    }

    public byte[] body() {
        return Arrays.copyOf(body.array(), body.position());
    }

    /** Starts a message with views of storages of these sizes, up to where the views are counted. */
    public static RawFrame storages(long... sizes) {
        RawFrame frame = new RawFrame().text("test").int64(0).int32(0).int32(sizes.length);
        Arrays.stream(sizes).forEach(size -> frame.tensor("sim", 0, UINT8, size));
        return frame.text("");
    }

    public RawFrame view(int storage, long offset, int elementType, long... shapeThenStrides) {
        int32(storage).int64(offset).int32(elementType).int32(shapeThenStrides.length / 2);
        Arrays.stream(shapeThenStrides).forEach(this::int64);
        return this;
    }

    /** Both halves of the nonce are the same. */
    public static RawFrame hello(long nonce, long process, int descriptor) {
        return new RawFrame().int32(2).int64(nonce).int64(nonce).int64(process).int32(descriptor);
    }

    public static byte[] chunk(byte[] data) {
        return concat(checksum(data), data);
    }

    public static byte[] concat(byte[]... parts) {
        ByteBuffer all = ByteBuffer.allocate(
                Arrays.stream(parts).mapToInt(part -> part.length).sum());
        Arrays.stream(parts).forEach(all::put);
        return all.array();
    }

    private static byte[] checksum(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return ByteBuffer.allocate(4)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt((int) crc.getValue())
                .array();
    }

    public RawFrame tensor(String deviceType, int ordinal, int elementType, long... shape) {
        text(deviceType).int32(ordinal).int32(elementType).int32(shape.length);
        Arrays.stream(shape).forEach(this::int64);
        return this;
    }

    public RawFrame text(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        body.putInt(bytes.length).put(bytes);
        return this;
    }

    public RawFrame int32(int value) {
        body.putInt(value);
        return this;
    }

    public RawFrame int64(long value) {
        body.putLong(value);
        return this;
    }
}
