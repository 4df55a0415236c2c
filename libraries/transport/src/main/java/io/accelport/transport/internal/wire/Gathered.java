package io.accelport.transport.internal.wire;

import io.accelport.runtime.Lease;
import io.accelport.runtime.Transfer;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A chunk of a packed view. It is put together on the heap, from one window of the view's range after another. */
final class Gathered implements Staged {
    private final Lease lease;
    private final int range;
    private final Packing packing;
    private final long offset;
    private final ByteBuffer bytes;
    private final CompletableFuture<ByteBuffer> ready = new CompletableFuture<>();

    /** Held while a window is read, so that neither a close nor a closing backend takes its memory away. */
    private final Object touching = new Object();

    private @Nullable Transfer window;
    private boolean closed;

    private Gathered(Lease lease, int range, Packing packing, long offset, int size) {
        this.lease = lease;
        this.range = range;
        this.packing = packing;
        this.offset = offset;
        bytes = ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
    }

    static Gathered start(Lease lease, int range, Packing packing, long offset, int size) {
        Gathered chunk = new Gathered(lease, range, packing, offset, size);
        chunk.goOn(null);
        return chunk;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome ends up in the future that is called ready.
    private void goOn(@Nullable CompletableFuture<?> finished) {
        try {
            if (finished != null) {
                takeWindow(finished);
            }
            while (bytes.hasRemaining()) {
                CompletableFuture<?> next = openWindow().ready();
                if (!next.isDone()) {
                    next.whenComplete((unused, failure) -> goOn(next));
                    return;
                }
                takeWindow(next);
            }
            ready.complete(bytes.flip());
        } catch (RuntimeException e) {
            ready.completeExceptionally(e);
        }
    }

    private Transfer openWindow() {
        long position = offset + bytes.position();
        Transfer next = lease.prepareToSend(
                range, packing.sourceOf(position), packing.windowAt(position, offset + bytes.capacity()));
        next.onRevoke(this::stop);
        synchronized (touching) {
            if (!closed) {
                window = next;
                return next;
            }
        }
        next.close();
        throw closed();
    }

    private void takeWindow(CompletableFuture<?> finished) {
        Futures.join(finished);
        try (Transfer taken = Objects.requireNonNull(window)) {
            HostRegion region = taken.region();
            synchronized (touching) {
                if (closed) {
                    throw closed();
                }
                packing.copy(region.window(0, (int) region.size()), offset + bytes.position(), bytes);
            }
        }
    }

    private static BadArgumentException closed() {
        return new BadArgumentException("The chunk or its backend has been closed.");
    }

    private void stop() {
        synchronized (touching) {
            closed = true;
        }
    }

    @Override
    public CompletableFuture<ByteBuffer> ready() {
        return ready.thenApply(all -> all.duplicate().order(ByteOrder.nativeOrder()));
    }

    @Override
    public void onRevoke(Runnable stopChannel) {
        // The channel touches only the heap.
    }

    @Override
    public void land() {
        throw new BadArgumentException("Only a chunk that is received can land.");
    }

    @Override
    public void close() {
        stop();
        if (window != null) {
            window.close();
        }
    }
}
