package io.accelport.plugin.host;

import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * The work that this generation has queued on one stream, in ticket order, and the thread that runs it. The thread
 * starts with the first work, and ends after a second without any.
 */
final class StreamWorker implements Runnable {
    private static final long IDLE_NANOS = 1_000_000_000L;
    private static final long NANOS_PER_MILLI = 1_000_000L;
    private static final int SPINS = 512;

    private final Machine machine;
    private final Workers workers;
    private final int device;
    private final AtomicLongArray progress;

    // Written under this object's monitor. The list is linked through its work, so that nothing can fail once a ticket
    // is drawn.
    private volatile @Nullable Work first;
    private @Nullable Work last;
    private boolean hasThread;
    private boolean sleeping;
    private boolean retired;

    StreamWorker(Machine machine, Workers workers, int device, AtomicLongArray progress) {
        this.machine = machine;
        this.workers = workers;
        this.device = device;
        this.progress = progress;
    }

    AtomicLongArray progress() {
        return progress;
    }

    /** Returns the work's ticket. */
    long submit(Work work) {
        long ticket = work.isBrief() ? Progress.drawIfIdle(progress) : 0;
        if (ticket == 0) {
            return enqueue(work);
        }
        work.ticket = ticket;
        perform(work);
        return ticket;
    }

    /** Lets the thread end as soon as it has run what is queued. */
    synchronized void retire() {
        retired = true;
        notifyAll();
    }

    @Override
    public void run() {
        for (Work work = take(); work != null; work = take()) {
            Progress.await(progress, work.ticket - 1);
            perform(work);
        }
    }

    private synchronized long enqueue(Work work) {
        if (!hasThread) {
            workers.start(device, this);
            hasThread = true;
        }
        work.ticket = Progress.draw(progress);
        if (last == null) {
            first = work;
        } else {
            last.next = work;
        }
        last = work;
        if (sleeping) {
            notifyAll();
        }
        return work.ticket;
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
        for (long left = IDLE_NANOS; first == null && !retired && left > 0; left = deadline - System.nanoTime()) {
            try {
                wait(left / NANOS_PER_MILLI + 1);
            } catch (InterruptedException e) {
                // A kernel left the flag set. Ending early is harmless: new work starts a new thread.
                break;
            }
        }
        sleeping = false;
    }

    /** A lost device skips its work but still counts it, so that nobody waits for ever. */
    private void perform(Work work) {
        try {
            if (!machine.isLost(device)) {
                work.run();
            }
        } catch (Throwable e) {
            machine.fail(device, e.toString());
        } finally {
            Progress.finish(progress, work.ticket);
        }
    }
}
