package io.accelport.transport.internal.wire;

import io.accelport.spi.BadArgumentException;
import io.accelport.transport.Chunk;
import io.accelport.transport.ChunkedMessage;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Walks a message's tensors a chunk at a time, and keeps track of the chunks that are open. */
abstract class Chunks implements ChunkedMessage {
    static final CompletableFuture<?> AT_ONCE = CompletableFuture.completedFuture(true);

    private final List<Descriptor.Entry> tensors;
    private final long count;
    private final Set<Part> open = new HashSet<>();
    private long opened;
    private int tensor;
    private long offset;
    private boolean closed;

    Chunks(Descriptor descriptor) {
        tensors = descriptor.tensors();
        count = descriptor.chunkCount();
    }

    // These four are called under this object's lock.

    /** Returns what the chunk of that number waits for besides its memory. */
    abstract CompletableFuture<?> gate(long number);

    abstract Staged prepare(int tensor, long offset, int size);

    void landed(int tensor) {}

    abstract void release();

    @Override
    public final long chunkCount() {
        return count;
    }

    @Override
    public final synchronized Chunk nextChunk() {
        checkOpen();
        if (opened == count) {
            throw new BadArgumentException("The message has only " + count + " chunks.");
        }
        while (offset == tensors.get(tensor).bytesOnWire()) {
            tensor++;
            offset = 0;
        }
        int size = (int) Math.min(Chunk.MOST_BYTES, tensors.get(tensor).bytesOnWire() - offset);
        CompletableFuture<?> gate = gate(opened);
        Part part = new Part(tensor, offset, size, prepare(tensor, offset, size), gate);
        open.add(part);
        offset += size;
        opened++;
        return part;
    }

    final void checkOpen() {
        if (closed) {
            throw new BadArgumentException("The message has been closed.");
        }
    }

    @Override
    public final synchronized void close() {
        if (!closed) {
            closed = true;
            try {
                List.copyOf(open).forEach(Part::close);
            } finally {
                release();
            }
        }
    }

    private final class Part implements Chunk {
        private final int tensor;
        private final long offset;
        private final int size;
        private final Staged memory;
        private final CompletableFuture<?> gate;

        Part(int tensor, long offset, int size, Staged memory, CompletableFuture<?> gate) {
            this.tensor = tensor;
            this.offset = offset;
            this.size = size;
            this.memory = memory;
            this.gate = gate;
        }

        @Override
        public int tensor() {
            return tensor;
        }

        @Override
        public long offset() {
            return offset;
        }

        @Override
        public int size() {
            return size;
        }

        @Override
        public CompletableFuture<ByteBuffer> ready() {
            return memory.ready().thenCombine(gate, (bytes, unused) -> bytes);
        }

        @Override
        public void onRevoke(Runnable stopChannel) {
            memory.onRevoke(stopChannel);
        }

        @Override
        public void land() {
            synchronized (Chunks.this) {
                memory.land();
                close();
                landed(tensor);
            }
        }

        @Override
        public void close() {
            synchronized (Chunks.this) {
                open.remove(this);
                memory.close();
            }
        }

        @Override
        public String toString() {
            return "chunk at byte " + offset + " of tensor " + tensor;
        }
    }
}
