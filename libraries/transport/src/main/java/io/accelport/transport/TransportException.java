package io.accelport.transport;

import io.accelport.spi.DriverException;
import org.jspecify.annotations.Nullable;

/** A message could not be carried, because of the peer, the connection or the bytes that came over it. */
public final class TransportException extends DriverException {
    private static final long serialVersionUID = 1L;

    /** What went wrong. */
    private final Reason reason;

    /** What went wrong. Later releases may add more. */
    public enum Reason {
        /** The pipe or listener was closed: here, or by the peer between two messages. */
        CLOSED,
        /** A connection could not be made, or broke. */
        CONNECTION,
        /** The bytes ended in the middle of a message. */
        TRUNCATED,
        /** The bytes are not a frame, or do not match their checksum. */
        CORRUPT,
        /** The frame is of a version, or names an element type, that this release does not know. */
        UNSUPPORTED,
        /** A tensor is meant for a device that this process does not have. */
        UNKNOWN_DEVICE,
        /** The message is past the receiver's {@link Limits}. */
        TOO_LARGE,
        /** The peer sent nothing for too long. */
        TIMEOUT,
        /** The peer could not take a message, and said why. */
        REFUSED,
        /** The TLS handshake failed, as when either side does not trust the other's certificate. */
        UNTRUSTED,
        /** The ranks of a communicator disagree about it, or about the operation that is due. */
        MISMATCH
    }

    /** Creates one whose message names the cause. */
    public TransportException(Reason reason, String message) {
        this(reason, message, null);
    }

    /** Creates one from another failure. */
    public TransportException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    /** Returns what went wrong. */
    public Reason reason() {
        return reason;
    }
}
