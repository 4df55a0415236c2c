package io.accelport.transport;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/**
 * A part of one tensor in host memory, for a channel to read or to fill: pinned memory, or the tensor's own where the
 * backend's converter allows. Each tensor is cut into chunks of {@link #MOST_BYTES} and a shorter last one, in the same
 * way on both sides. Only Accelport implements this.
 */
public interface Chunk extends AutoCloseable {
    /** The size of a full chunk. */
    int MOST_BYTES = 1 << 20;

    /** Returns the tensor's position in its message. Tensors that share their memory count once, and sparse ones last. */
    int tensor();

    /** Returns where in the tensor the chunk starts. */
    long offset();

    /** Returns the length in bytes, which is never 0. */
    int size();

    /**
     * Returns a future for the memory, which completes when the channel may touch it. Like an address, the buffer is not
     * checked: using it after the chunk, its message or its backend has closed can crash the JVM.
     */
    CompletableFuture<ByteBuffer> ready();

    /**
     * Sets what stops the channel if the backend closes first, as {@link io.accelport.runtime.Transfer#onRevoke} does.
     * Call it before {@link #ready}.
     */
    void onRevoke(Runnable stopChannel);

    /**
     * Passes the bytes that the channel wrote on to the device, and closes the chunk. It does not wait.
     *
     * @throws io.accelport.spi.BadArgumentException if the chunk is outgoing, or closed
     */
    void land();

    /** Gives the memory back, once the channel has finished with it. */
    @Override
    void close();
}
