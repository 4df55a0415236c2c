package io.accelport.plugin.host;

import io.accelport.spi.HostRegion;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/** One piece of work on a stream. The rule of {@link WorkerClasses} applies to {@link #run}. */
abstract class Work {
    /** Moving this much takes less time than waking a thread. */
    private static final long BRIEF_BYTES = 16 << 10;

    long ticket;

    @Nullable
    StreamWorker owner;

    @Nullable
    Work next;

    abstract void run();

    /** Tells whether the caller may as well run it, if the stream is idle. */
    abstract boolean isBrief();

    static final class Copy extends Work {
        private final HostRegion source;
        private final HostRegion target;

        Copy(HostRegion source, HostRegion target) {
            this.source = source;
            this.target = target;
        }

        @Override
        void run() {
            source.copyTo(target);
        }

        @Override
        boolean isBrief() {
            return source.size() <= BRIEF_BYTES;
        }
    }

    static final class Fill extends Work {
        private static final int RUN = 8 << 10;
        private static final int WINDOW = 1 << 30;

        private final HostRegion target;
        private final byte value;

        Fill(HostRegion target, byte value) {
            this.target = target;
            this.value = value;
        }

        @Override
        void run() {
            byte[] run = new byte[(int) Math.min(RUN, target.size())];
            Arrays.fill(run, value);
            for (long done = 0; done < target.size(); done += WINDOW) {
                ByteBuffer window = target.window(done, (int) Math.min(WINDOW, target.size() - done));
                while (window.hasRemaining()) {
                    window.put(run, 0, Math.min(run.length, window.remaining()));
                }
            }
        }

        @Override
        boolean isBrief() {
            return target.size() <= BRIEF_BYTES;
        }
    }

    /** Waits for another stream's ticket. */
    static final class Wait extends Work {
        private final AtomicLongArray stream;
        private final long awaited;

        Wait(AtomicLongArray stream, long awaited) {
            this.stream = stream;
            this.awaited = awaited;
        }

        @Override
        void run() {
            Progress.await(stream, awaited);
        }

        @Override
        boolean isBrief() {
            return false;
        }
    }

    /** Notes the time in an element of an array. */
    static final class Stamp extends Work {
        private final long[] target;
        private final int index;

        Stamp(long[] target, int index) {
            this.target = target;
            this.index = index;
        }

        @Override
        void run() {
            target[index] = System.nanoTime();
        }

        @Override
        boolean isBrief() {
            return true;
        }
    }
}
