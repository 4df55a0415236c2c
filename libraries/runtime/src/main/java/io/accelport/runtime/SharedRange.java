package io.accelport.runtime;

import io.accelport.spi.BadArgumentException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * The content of a {@link SharedMemory#handle}. Big-endian: the mark, the segment's size, the offset and the size as
 * longs, then the device type's name and the driver's handle, each after its length as an int.
 */
final class SharedRange {
    /** "ACCLIPC1": the last byte is the version. */
    private static final long MARK = 0x4143434C49504331L;

    final String deviceType;
    final byte[] driverHandle;
    final long segmentSize;
    final long offset;
    final long size;

    SharedRange(String deviceType, byte[] driverHandle, long segmentSize, long offset, long size) {
        this.deviceType = deviceType;
        this.driverHandle = driverHandle;
        this.segmentSize = segmentSize;
        this.offset = offset;
        this.size = size;
    }

    byte[] encode() {
        byte[] type = deviceType.getBytes(StandardCharsets.US_ASCII);
        return ByteBuffer.allocate(4 * Long.BYTES + 2 * Integer.BYTES + type.length + driverHandle.length)
                .putLong(MARK)
                .putLong(segmentSize)
                .putLong(offset)
                .putLong(size)
                .putInt(type.length)
                .put(type)
                .putInt(driverHandle.length)
                .put(driverHandle)
                .array();
    }

    static SharedRange decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        try {
            if (in.getLong() != MARK) {
                throw damaged("it does not start as one from this version of Accelport does");
            }
            long segmentSize = in.getLong();
            long offset = in.getLong();
            long size = in.getLong();
            String type = new String(counted(in), StandardCharsets.US_ASCII);
            byte[] driverHandle = counted(in);
            if (in.hasRemaining()) {
                throw damaged("it has " + in.remaining() + " bytes too many");
            }
            if (segmentSize <= 0 || offset < 0 || size < 0 || size > segmentSize - offset) {
                throw damaged("its range lies outside its segment");
            }
            if (!type.matches("\\p{Graph}{1,64}")) {
                throw damaged("it names no device type");
            }
            return new SharedRange(type, driverHandle, segmentSize, offset, size);
        } catch (BufferUnderflowException e) {
            throw damaged("it is cut short");
        }
    }

    private static byte[] counted(ByteBuffer in) {
        int length = in.getInt();
        if (length < 0 || length > in.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }

    private static BadArgumentException damaged(String reason) {
        return new BadArgumentException("This is not a handle of shared memory: " + reason + ".");
    }
}
