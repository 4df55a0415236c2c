package io.accelport.transport.pipe;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Reads a wire. Small fields come through a buffer, so that one read gets many, and large ones go straight to their place. */
final class Intake {
    private static final int BUFFER_BYTES = 8 << 10;

    private final Direction direction;
    private final ByteBuffer ahead = ByteBuffer.allocate(BUFFER_BYTES).limit(0);
    private Wire wire;

    Intake(Direction direction, Wire wire) {
        this.direction = direction;
        this.wire = wire;
    }

    Wire wire() {
        return wire;
    }

    /** Drops what was read ahead. */
    void switchTo(Wire other) {
        wire = other;
        ahead.limit(0);
    }

    /**
     * Moves what there is into a buffer, and tells whether that is full.
     *
     * @throws EOFException if no more will come
     */
    boolean fill(ByteBuffer target) throws IOException {
        while (target.hasRemaining()) {
            if (ahead.hasRemaining()) {
                int size = Math.min(target.remaining(), ahead.remaining());
                target.put(ahead.array(), ahead.position(), size);
                ahead.position(ahead.position() + size);
                continue;
            }
            int size = target.remaining() >= BUFFER_BYTES ? wire.read(target) : readAhead();
            if (size < 0) {
                throw new EOFException();
            }
            if (size == 0) {
                return false;
            }
            direction.progressed();
        }
        return true;
    }

    private int readAhead() throws IOException {
        try {
            return wire.read(ahead.clear());
        } finally {
            ahead.flip();
        }
    }
}
