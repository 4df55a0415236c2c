package io.accelport.plugin.host;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * How far a stream has got, in an array that generations share. Each piece of work draws the next ticket, and runs once
 * the ticket before it is done, whichever generation queued that.
 */
final class Progress {
    // Apart, so that the queuing thread and the worker write to different cache lines.
    private static final int DRAWN = 0;
    private static final int DONE = 16;

    /** The lowest ticket that a sleeping thread waits for. */
    private static final int WANTED = 17;

    private static final int SPINS = 512;

    private Progress() {}

    static AtomicLongArray create() {
        AtomicLongArray stream = new AtomicLongArray(WANTED + 1);
        stream.set(WANTED, Long.MAX_VALUE);
        return stream;
    }

    static long draw(AtomicLongArray stream) {
        return stream.incrementAndGet(DRAWN);
    }

    /** Draws a ticket only if its turn has already come; otherwise returns 0. */
    static long drawIfIdle(AtomicLongArray stream) {
        long done = stream.get(DONE);
        return stream.compareAndSet(DRAWN, done, done + 1) ? done + 1 : 0;
    }

    static long lastDrawn(AtomicLongArray stream) {
        return stream.get(DRAWN);
    }

    static boolean isDone(AtomicLongArray stream, long ticket) {
        return stream.get(DONE) >= ticket;
    }

    static void finish(AtomicLongArray stream, long ticket) {
        stream.set(DONE, ticket);
        if (stream.get(WANTED) <= ticket) {
            synchronized (stream) {
                stream.set(WANTED, Long.MAX_VALUE);
                stream.notifyAll();
            }
        }
    }

    /** Blocks until a ticket is done, and keeps an interrupt for later. */
    static void await(AtomicLongArray stream, long ticket) {
        for (int i = 0; i < SPINS; i++) {
            if (isDone(stream, ticket)) {
                return;
            }
            Thread.onSpinWait();
        }
        boolean interrupted = false;
        synchronized (stream) {
            while (!isDoneOrWanted(stream, ticket)) {
                try {
                    stream.wait();
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Asks to be woken before it looks, so that the ticket cannot finish unnoticed in between. */
    private static boolean isDoneOrWanted(AtomicLongArray stream, long ticket) {
        stream.set(WANTED, Math.min(stream.get(WANTED), ticket));
        return isDone(stream, ticket);
    }
}
