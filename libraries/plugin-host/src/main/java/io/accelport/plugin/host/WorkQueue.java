package io.accelport.plugin.host;

import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * A list of work, and the thread that runs it. The thread starts with the first work, and ends after a second without
 * any. A queue serves one stream at a time, unless there are more busy streams than queues. Sharing cannot deadlock: work
 * waits only for tickets that were drawn before its own, and every queue is in the order of drawing.
 */
final class WorkQueue implements Runnable {
    private static final long IDLE_NANOS = 1_000_000_000L;
    private static final long NANOS_PER_MILLI = 1_000_000L;
    private static final int SPINS = 512;

    private final Workers workers;

    // Written under this object's monitor. The list is linked through its work, so that nothing can fail once a ticket
    // is drawn.
    private volatile @Nullable Work first;
    private @Nullable Work last;
    private @Nullable AtomicLongArray newestStream;
    private long newestTicket;
    private boolean hasThread;
    private boolean sleeping;

    WorkQueue(Workers workers) {
        this.workers = workers;
    }

    /** Adds the work, unless it would have to wait behind another stream's. */
    synchronized boolean offer(StreamWorker stream, Work work) {
        boolean free = newestStream == null
                || newestStream == stream.progress()
                || Progress.isDone(newestStream, newestTicket);
        if (free) {
            add(stream, work);
        }
        return free;
    }

    synchronized void add(StreamWorker stream, Work work) {
        if (!hasThread) {
            workers.start(this);
            hasThread = true;
        }
        work.ticket = Progress.draw(stream.progress());
        newestStream = stream.progress();
        newestTicket = work.ticket;
        if (last == null) {
            first = work;
        } else {
            last.next = work;
        }
        last = work;
        wake();
    }

    synchronized void wake() {
        if (sleeping) {
            notifyAll();
        }
    }

    @Override
    public void run() {
        for (Work work = take(); work != null; work = take()) {
            StreamWorker stream = work.owner;
            if (stream != null) {
                Progress.await(stream.progress(), work.ticket - 1);
                stream.perform(work);
            }
        }
    }

    private @Nullable Work take() {
        for (int i = 0; i < SPINS && first == null; i++) {
            Thread.onSpinWait();
        }
        synchronized (this) {
            if (first == null) {
                sleepUntilNeeded();
            }
            Work work = first;
            if (work == null) {
                hasThread = false;
                return null;
            }
            first = work.next;
            if (work.next == null) {
                last = null;
            }
            work.next = null;
            return work;
        }
    }

    private synchronized void sleepUntilNeeded() {
        long deadline = System.nanoTime() + IDLE_NANOS;
        sleeping = true;
        for (long left = IDLE_NANOS;
                first == null && !workers.isRetired() && left > 0;
                left = deadline - System.nanoTime()) {
            try {
                wait(left / NANOS_PER_MILLI + 1);
            } catch (InterruptedException e) {
                // A kernel left the flag set. Ending early is harmless: new work starts a new thread.
                break;
            }
        }
        sleeping = false;
    }
}
