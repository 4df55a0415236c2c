package io.accelport.transport.internal.wire;

import io.accelport.runtime.Transfer;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/** The host memory of one chunk. */
interface Staged extends AutoCloseable {
    CompletableFuture<ByteBuffer> ready();

    void onRevoke(Runnable stopChannel);

    void land();

    @Override
    void close();

    /** The memory that the backend's converter gives. */
    record Converted(Transfer transfer, int size) implements Staged {
        @Override
        public CompletableFuture<ByteBuffer> ready() {
            return transfer.ready().thenApply(unused -> transfer.region().window(0, size));
        }

        @Override
        public void onRevoke(Runnable stopChannel) {
            transfer.onRevoke(stopChannel);
        }

        @Override
        public void land() {
            transfer.land();
        }

        @Override
        public void close() {
            transfer.close();
        }
    }
}
