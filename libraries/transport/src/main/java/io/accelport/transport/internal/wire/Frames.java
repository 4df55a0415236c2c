package io.accelport.transport.internal.wire;

import io.accelport.spi.ByteSizes;
import io.accelport.transport.Chunk;
import io.accelport.transport.Limits;
import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** The envelope of every frame: a header with its checksum, then a body with its own. */
public final class Frames {
    public static final int HEADER_BYTES = 16;
    public static final int CHECKSUM_BYTES = 4;
    public static final ByteOrder ORDER = ByteOrder.LITTLE_ENDIAN;

    private static final int VERSION = 1;

    /** The letters ACPT. */
    private static final int MAGIC = 0x54504341;

    private static final int MOST_CONTROL_BYTES = 4096;
    private static final int MOST_REASON_CHARS = 1024;

    public enum Kind {
        MESSAGE(1),
        /** Why the peer is closing the connection. */
        REFUSAL(2),
        /** A listener's word that it trusts the client, which TLS 1.3 itself does not give. */
        WELCOME(3),
        /** A message with handles in place of some tensors' bytes. */
        OFFER(4),
        TAKEN(5),
        DECLINED(6),
        /** The offered memory was still the sender's when it heard that it was taken, so the copies are good. */
        CONFIRMED(7);

        private final int code;

        Kind(int code) {
            this.code = code;
        }

        public boolean isMessage() {
            return this == MESSAGE || this == OFFER;
        }
    }

    /** The length leaves out the body's checksum. */
    public record Header(Kind kind, int bodyBytes) {}

    private Frames() {}

    public static ByteBuffer frame(Kind kind, int bodyBytes, Consumer<ByteBuffer> body) {
        ByteBuffer frame =
                ByteBuffer.allocate(HEADER_BYTES + bodyBytes + CHECKSUM_BYTES).order(ORDER);
        frame.putInt(MAGIC)
                .putShort((short) VERSION)
                .putShort((short) kind.code)
                .putInt(bodyBytes);
        frame.putInt(checksum(frame.slice(0, frame.position())));
        body.accept(frame);
        return frame.putInt(checksum(frame.slice(HEADER_BYTES, bodyBytes))).flip();
    }

    public static ByteBuffer signal(Kind kind) {
        return frame(kind, 0, body -> {});
    }

    public static ByteBuffer refusal(String reason) {
        byte[] text = reason.substring(0, Math.min(reason.length(), MOST_REASON_CHARS))
                .getBytes(StandardCharsets.UTF_8);
        return frame(Kind.REFUSAL, text.length, body -> body.put(text));
    }

    /** Returns a peer's text on one line, and without what a terminal would act on. */
    public static String printable(ByteBuffer text) {
        return StandardCharsets.UTF_8.decode(text).toString().replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", " ");
    }

    /** Checks the first 16 bytes of a buffer. A later version may lay out all but the first six differently. */
    public static Header header(ByteBuffer bytes, Limits limits) {
        ByteBuffer header = bytes.slice(bytes.position(), HEADER_BYTES).order(ORDER);
        if (header.getInt() != MAGIC) {
            throw corrupt(
                    "The bytes are not an Accelport frame: they do not start with ACPT. If one side uses TLS, both"
                            + " must.");
        }
        int version = Short.toUnsignedInt(header.getShort());
        if (version != VERSION) {
            throw new TransportException(
                    Reason.UNSUPPORTED,
                    "The frame has the unknown wire version " + version + "; this release reads version " + VERSION
                            + ".");
        }
        int code = Short.toUnsignedInt(header.getShort());
        long length = Integer.toUnsignedLong(header.getInt());
        if (header.getInt() != checksum(header.slice(0, HEADER_BYTES - CHECKSUM_BYTES))) {
            throw corrupt("The frame is corrupt: its header does not match its checksum.");
        }
        Kind kind = kindOf(code);
        int limit = kind.isMessage() ? limits.descriptorBytes() : MOST_CONTROL_BYTES;
        if (length > limit) {
            throw new TransportException(Reason.TOO_LARGE, descriptorPastLimit(length, limit));
        }
        return new Header(kind, (int) length);
    }

    static String descriptorPastLimit(long bytes, int limit) {
        return "The message's descriptor and payload take " + bytes + " bytes, past the limit of "
                + ByteSizes.format(limit) + ".";
    }

    private static Kind kindOf(int code) {
        for (Kind kind : Kind.values()) {
            if (kind.code == code) {
                return kind;
            }
        }
        throw new TransportException(Reason.UNSUPPORTED, "The frame is of the unknown kind " + code + ".");
    }

    /** Checks a body that is followed by its checksum, and returns it without that. */
    public static ByteBuffer body(ByteBuffer bodyAndChecksum) {
        ByteBuffer all = bodyAndChecksum.slice().order(ORDER);
        int length = all.remaining() - CHECKSUM_BYTES;
        if (all.getInt(length) != checksum(all.slice(0, length))) {
            throw corrupt("The frame is corrupt: its descriptor does not match its checksum.");
        }
        return all.limit(length);
    }

    /** Returns the CRC-32C of the remaining bytes. The position does not move. */
    public static int checksum(ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.duplicate());
        return (int) crc.getValue();
    }

    public static TransportException corruptChunk(Chunk chunk) {
        return corrupt("The frame is corrupt: the " + chunk + " does not match its checksum.");
    }

    public static TransportException corrupt(String message) {
        return new TransportException(Reason.CORRUPT, message);
    }
}
