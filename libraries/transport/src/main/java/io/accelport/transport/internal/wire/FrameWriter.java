package io.accelport.transport.internal.wire;

import io.accelport.spi.BadArgumentException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes the fields of one frame, or only adds up their size. */
public final class FrameWriter {
    private final @Nullable ByteBuffer frame;
    private long bodyBytes;

    private FrameWriter(@Nullable ByteBuffer frame) {
        this.frame = frame;
    }

    static FrameWriter counting() {
        return new FrameWriter(null);
    }

    public static FrameWriter of(Frames.Kind kind, int bodyBytes) {
        return new FrameWriter(Frames.start(kind, bodyBytes));
    }

    long bodyBytes() {
        return bodyBytes;
    }

    public FrameWriter int32(int value) {
        bodyBytes += Integer.BYTES;
        if (frame != null) {
            frame.putInt(value);
        }
        return this;
    }

    public FrameWriter int64(long value) {
        bodyBytes += Long.BYTES;
        if (frame != null) {
            frame.putLong(value);
        }
        return this;
    }

    FrameWriter int64s(long[] values) {
        for (long value : values) {
            int64(value);
        }
        return this;
    }

    FrameWriter bytes(ByteBuffer field) {
        int length = field.remaining();
        int32(length).bodyBytes += length;
        if (frame != null) {
            frame.put(frame.position(), field, field.position(), length).position(frame.position() + length);
        }
        return this;
    }

    FrameWriter text(String text) {
        if (frame == null) {
            bodyBytes += Integer.BYTES + utf8Length(text);
        } else {
            byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
            frame.putInt(utf8.length).put(utf8);
        }
        return this;
    }

    private static long utf8Length(String text) {
        long length = 0;
        for (int at = 0, point; at < text.length(); at += Character.charCount(point)) {
            point = text.codePointAt(at);
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                throw new BadArgumentException(
                        "A message's type and metadata must be Unicode text, but one has half of a surrogate pair.");
            }
            length += point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
        }
        return length;
    }

    public ByteBuffer finish() {
        return Frames.finish(Objects.requireNonNull(frame));
    }
}
