package io.accelport.conformance.internal.programs;

import io.accelport.spi.HostRegion;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;

/**
 * What a run of memory holds: one repeated byte, or random bytes from a phase on. Those repeat with a prime period, so
 * bytes that are off by any power of two differ.
 */
record Pattern(Kind kind, int value) {
    static final int PERIOD = 1_048_573;

    private static final byte[] RANDOM = new byte[PERIOD];
    private static final byte[] INVERTED = new byte[PERIOD];

    static {
        new Random(1).nextBytes(RANDOM);
        for (int i = 0; i < PERIOD; i++) {
            INVERTED[i] = (byte) ~RANDOM[i];
        }
    }

    enum Kind {
        REPEATED,
        RANDOM,
        INVERTED
    }

    static Pattern random(int phase) {
        return new Pattern(Kind.RANDOM, phase);
    }

    static Pattern repeated(int value) {
        return new Pattern(Kind.REPEATED, value & 0xff);
    }

    /** Returns what follows after that many bytes. */
    Pattern after(long bytes) {
        return kind == Kind.REPEATED ? this : new Pattern(kind, (int) ((value + bytes) % PERIOD));
    }

    Pattern inverted() {
        return switch (kind) {
            case REPEATED -> repeated(~value);
            case RANDOM -> new Pattern(Kind.INVERTED, value);
            case INVERTED -> random(value);
        };
    }

    byte at(long offset) {
        return kind == Kind.REPEATED ? (byte) value : (kind == Kind.RANDOM ? RANDOM : INVERTED)[after(offset).value];
    }

    void writeTo(HostRegion region) {
        for (long done = 0; done < region.size(); ) {
            ByteBuffer run = after(done).run(region.size() - done);
            int length = run.remaining();
            region.window(done, length).put(run);
            done += length;
        }
    }

    /** Returns the offset of the first byte that differs, or -1. */
    long mismatch(HostRegion region) {
        for (long done = 0; done < region.size(); ) {
            ByteBuffer run = after(done).run(region.size() - done);
            int wrong = region.window(done, run.remaining()).mismatch(run);
            if (wrong >= 0) {
                return done + wrong;
            }
            done += run.remaining();
        }
        return -1;
    }

    private ByteBuffer run(long most) {
        if (kind == Kind.REPEATED) {
            byte[] bytes = new byte[(int) Math.min(most, 1 << 16)];
            Arrays.fill(bytes, (byte) value);
            return ByteBuffer.wrap(bytes);
        }
        return ByteBuffer.wrap(kind == Kind.RANDOM ? RANDOM : INVERTED, value, (int) Math.min(most, PERIOD - value));
    }
}
