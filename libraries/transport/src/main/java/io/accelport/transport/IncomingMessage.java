package io.accelport.transport;

/** A message whose tensors are allocated, and wait for their chunks. Closing it before it is complete frees them. */
public interface IncomingMessage extends ChunkedMessage {
    /**
     * Returns the message, which from now on owns the tensors, and closes this. Work queued on the streams that they were
     * allocated on sees their bytes, and so does the first work on any other.
     *
     * @throws io.accelport.spi.BadArgumentException unless every chunk has landed
     */
    Message deserialize();
}
