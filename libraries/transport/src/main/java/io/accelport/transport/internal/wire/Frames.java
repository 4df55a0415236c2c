package io.accelport.transport.internal.wire;

import io.accelport.spi.ByteSizes;
import io.accelport.transport.Chunk;
import io.accelport.transport.Limits;
import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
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

    private static final Kind[] KINDS = Kind.values();

    public enum Kind {
        MESSAGE(1),
        /** Why the peer is closing the connection. */
        REFUSAL(2),
        /**
         * Without a body, a listener's word that it trusts the client, which TLS 1.3 itself does not give. With one, which
         * the first release ignores, it says that its sender reads the kinds after {@link #CONFIRMED}.
         */
        WELCOME(3),
        /** A message with handles in place of some tensors' bytes. */
        OFFER(4),
        TAKEN(5),
        DECLINED(6),
        /** The offered memory was still the sender's when it heard that it was taken, so the copies are good. */
        CONFIRMED(7),
        /** A message whose tensors are views of the ranges that travel. */
        VIEWS(8),
        OFFER_OF_VIEWS(9),
        /** Its sender's later frames are in the ring. */
        RING_ENTERED(10),
        RING_DECLINED(11),
        /** Asks for a receipt, once the messages before it have been received. */
        FAREWELL(12),
        /** How many messages its sender has received, which will not be more. */
        RECEIPT(13);

        private final int code;

        Kind(int code) {
            this.code = code;
        }

        public boolean isMessage() {
            return this == MESSAGE || this == VIEWS || isOffer();
        }

        public boolean isOffer() {
            return this == OFFER || this == OFFER_OF_VIEWS;
        }

        boolean hasViews() {
            return this == VIEWS || this == OFFER_OF_VIEWS;
        }

        static Kind ofMessage(boolean offer, boolean views) {
            if (views) {
                return offer ? OFFER_OF_VIEWS : VIEWS;
            }
            return offer ? OFFER : MESSAGE;
        }
    }

    /** The length leaves out the body's checksum. */
    public record Header(Kind kind, int bodyBytes) {}

    private Frames() {}

    /** Returns a frame that is ready for its body. */
    static ByteBuffer start(Kind kind, int bodyBytes) {
        ByteBuffer frame =
                ByteBuffer.allocate(HEADER_BYTES + bodyBytes + CHECKSUM_BYTES).order(ORDER);
        frame.putInt(MAGIC)
                .putShort((short) VERSION)
                .putShort((short) kind.code)
                .putInt(bodyBytes);
        return frame.putInt(checksum(frame, 0, frame.position()));
    }

    static ByteBuffer finish(ByteBuffer frame) {
        return frame.putInt(checksum(frame, HEADER_BYTES, frame.position() - HEADER_BYTES))
                .flip();
    }

    public static ByteBuffer signal(Kind kind) {
        return finish(start(kind, 0));
    }

    public static ByteBuffer refusal(String reason) {
        byte[] text = reason.substring(0, Math.min(reason.length(), MOST_REASON_CHARS))
                .getBytes(StandardCharsets.UTF_8);
        return finish(start(Kind.REFUSAL, text.length).put(text));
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
        if (header.getInt() != checksum(header, 0, HEADER_BYTES - CHECKSUM_BYTES)) {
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
        for (Kind kind : KINDS) {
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
        if (all.getInt(length) != checksum(all, 0, length)) {
            throw corrupt("The frame is corrupt: its descriptor does not match its checksum.");
        }
        return all.limit(length);
    }

    /** Returns the CRC-32C of the remaining bytes. The position does not move. */
    public static int checksum(ByteBuffer bytes) {
        return checksum(bytes, bytes.position(), bytes.remaining());
    }

    private static int checksum(ByteBuffer bytes, int from, int length) {
        CRC32C crc = new CRC32C();
        if (bytes.hasArray()) {
            crc.update(bytes.array(), bytes.arrayOffset() + from, length);
        } else {
            crc.update(bytes.slice(from, length));
        }
        return (int) crc.getValue();
    }

    public static TransportException corruptChunk(Chunk chunk) {
        return corrupt("The frame is corrupt: the " + chunk + " does not match its checksum.");
    }

    public static TransportException corrupt(String message) {
        return new TransportException(Reason.CORRUPT, message);
    }
}
