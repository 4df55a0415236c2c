package io.accelport.conformance.internal.rig;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Finds how much real work keeps a stream of this backend busy for a while. The work is copies within the device, since
 * drivers may block the caller on a copy that involves the host.
 */
public final class Lag {
    /** How long the work lasts, unless a test of the suite itself asks for less. */
    static final int USUAL_MILLIS = 20;

    private static final long FIRST_BYTES = 1 << 20;
    private static final long MOST_BYTES = 128 << 20;
    private static final int FEW_COPIES = 64;
    /** Drivers block the caller once about a thousand commands are waiting. */
    private static final int MOST_COPIES = 256;

    /** That many copies of that size. */
    public record Work(long bytes, int copies) {
        /** Returns as much of this work as takes about that long. */
        public Work lasting(int millis) {
            return new Work(bytes, Math.max(1, copies * millis / USUAL_MILLIS));
        }
    }

    private final long wantedNanos;
    private volatile @Nullable Work measured;

    Lag(Duration wanted) {
        wantedNanos = wanted.toNanos();
    }

    Work on(Bench device) {
        Work work = measured;
        if (work == null) {
            work = measure(device);
            measured = work;
        }
        return work;
    }

    private Work measure(Bench device) {
        long mostBytes = Math.max(4096, Math.min(MOST_BYTES, Long.highestOneBit(device.spareBytes() / 16)));
        Work work = new Work(Math.min(FIRST_BYTES, mostBytes), 8);
        while (time(device, work) < wantedNanos) {
            if (work.copies() >= FEW_COPIES && work.bytes() < mostBytes) {
                work = new Work(work.bytes() * 2, work.copies());
            } else if (work.copies() < MOST_COPIES) {
                work = new Work(work.bytes(), work.copies() * 2);
            } else {
                break;
            }
        }
        return work;
    }

    /** Takes the faster of two runs, since the first also pays for touching the memory. */
    private static long time(Bench device, Work work) {
        long scratch = device.allocate(2 * work.bytes());
        long fastest = Long.MAX_VALUE;
        for (int run = 0; run < 2; run++) {
            long start = System.nanoTime();
            queue(device, device.defaultStream(), scratch, work);
            device.settle();
            fastest = Math.min(fastest, System.nanoTime() - start);
        }
        device.free(scratch);
        return fastest;
    }

    static void queue(Bench device, long stream, long scratch, Work work) {
        for (int i = 0; i < work.copies(); i++) {
            device.copy(stream, scratch, scratch + work.bytes(), work.bytes());
        }
    }
}
