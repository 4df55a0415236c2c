package io.accelport.transport.pipe;

import io.accelport.transport.Chunk;
import io.accelport.transport.internal.wire.Allocated;
import io.accelport.transport.internal.wire.Frames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The tensors of the message that is being read. It is for the inbound direction, on a worker. */
final class IncomingTensors {
    final Allocated message;

    private final Direction direction;
    private final Intake intake;
    private final ChunkWindow window;
    private final boolean inRing;
    private final ByteBuffer expected =
            ByteBuffer.allocate(Frames.CHECKSUM_BYTES).order(Frames.ORDER);
    private final CRC32C checksum = new CRC32C();
    private @Nullable CompletableFuture<Boolean> taken;

    /** In a ring a chunk has no checksum. */
    IncomingTensors(Direction direction, Allocated message, Intake intake, boolean inRing) {
        this.direction = direction;
        this.message = message;
        this.intake = intake;
        this.inRing = inRing;
        window = new ChunkWindow(direction, message);
    }

    boolean hasChunksLeft() {
        return !window.isEmpty();
    }

    Direction.Step readChunk() throws IOException {
        // The memory comes first, so that a failed allocation is reported even if the peer sends no more.
        ByteBuffer bytes = window.firstBytes();
        if (bytes == null) {
            return Direction.Step.WAIT;
        }
        if (!inRing && !intake.fill(expected)) {
            return Direction.Step.STARVED;
        }
        synchronized (direction.touching) {
            if (direction.failure() != null) {
                return Direction.Step.AGAIN;
            }
            int start = bytes.position();
            boolean full = intake.fill(bytes);
            if (!inRing && bytes.position() > start) {
                // Summing each read at once finds its bytes still in the cache.
                checksum.update(bytes.slice(start, bytes.position() - start));
            }
            if (!full) {
                return Direction.Step.STARVED;
            }
        }
        Chunk chunk = window.removeFirst();
        if (!inRing && expected.clear().getInt(0) != (int) checksum.getValue()) {
            throw Frames.corruptChunk(chunk);
        }
        checksum.reset();
        chunk.land();
        return Direction.Step.AGAIN;
    }

    /** Starts to copy what was offered, once. */
    CompletableFuture<Boolean> takeShared() {
        taken = taken == null ? message.takeShared() : taken;
        return taken;
    }
}
