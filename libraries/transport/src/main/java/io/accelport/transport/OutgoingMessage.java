package io.accelport.transport;

import java.nio.ByteBuffer;

/** A serialised message: a descriptor to send first, and then chunks. It keeps its tensors alive until it is closed. */
public interface OutgoingMessage extends ChunkedMessage {
    /** Returns a new read-only view of all but the tensors' bytes, with its version and checksums. */
    ByteBuffer descriptor();
}
