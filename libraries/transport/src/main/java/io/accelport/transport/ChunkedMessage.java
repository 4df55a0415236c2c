package io.accelport.transport;

/**
 * A message on its way, whose tensors pass through host memory a {@link Chunk} at a time. Keeping a few chunks open lets
 * the device and the channel work at once. Any thread may call. Only Accelport implements this.
 */
public interface ChunkedMessage extends AutoCloseable {
    /** Returns the number of chunks of all tensors together. An empty tensor has none. */
    long chunkCount();

    /**
     * Opens the next chunk, without waiting for its device's work.
     *
     * @throws io.accelport.spi.BadArgumentException if none is left, or the message is closed
     */
    Chunk nextChunk();

    /** Closes the chunks that are still open, and lets go of all that the message keeps alive. */
    @Override
    void close();
}
