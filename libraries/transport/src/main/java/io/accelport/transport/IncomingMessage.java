package io.accelport.transport;

/** A message whose tensors are allocated, and wait for their chunks. Closing it before it is complete frees them. */
public interface IncomingMessage extends ChunkedMessage {
    /**
     * Returns the message, which from now on owns the tensors, and closes this. Work queued on the streams that they were
     * allocated on sees their bytes, and so does the first work on any other. It waits only for a message with sparse tensors, whose indices it reads back to check them.
     *
     * @throws TransportException if a sparse tensor is invalid
     * @throws io.accelport.spi.BadArgumentException unless every chunk has landed
     */
    Message deserialize();
}
