package io.accelport.plugin.host;

import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/** Takes this generation's work for one stream, and finds it a thread. */
final class StreamWorker {
    /** A caller that is this far ahead of its stream waits, as it would on a GPU's full command queue. */
    static final int MOST_QUEUED = 1 << 17;

    private final Machine machine;
    private final Workers workers;
    private final int device;
    private final AtomicLongArray progress;
    private final Signals signals;

    /** Tickets up to here are an earlier generation's, whose threads fire no signal of this one. */
    private final long lastInherited;

    private volatile @Nullable WorkQueue queue;

    StreamWorker(Machine machine, Workers workers, int device, AtomicLongArray progress) {
        this.machine = machine;
        this.workers = workers;
        this.device = device;
        this.progress = progress;
        this.signals = new Signals(progress);
        this.lastInherited = Progress.lastDrawn(progress);
    }

    AtomicLongArray progress() {
        return progress;
    }

    /** Tells whether the signal will run once the ticket is done. */
    boolean signalAfter(long ticket, Runnable signal) {
        boolean possible = ticket > lastInherited || Progress.isDone(progress, ticket);
        if (possible) {
            signals.add(ticket, signal);
        }
        return possible;
    }

    /** Returns the work's ticket. */
    long submit(Work work) {
        work.owner = this;
        long ticket = work.isBrief() ? Progress.drawIfIdle(progress) : 0;
        if (ticket != 0) {
            work.ticket = ticket;
            perform(work);
            return ticket;
        }
        long oldestAllowed = Progress.lastDrawn(progress) - MOST_QUEUED + 1;
        if (oldestAllowed > 0) {
            Progress.await(progress, oldestAllowed);
        }
        WorkQueue usual = queue;
        if (usual == null || !usual.offer(this, work)) {
            queue = workers.place(this, work, usual);
        }
        return work.ticket;
    }

    /** A lost device skips its work but still counts it, so that nobody waits for ever. */
    void perform(Work work) {
        try {
            if (!machine.isLost(device)) {
                work.run();
            }
        } catch (Throwable e) {
            machine.fail(device, e.toString());
        } finally {
            Progress.finish(progress, work.ticket);
            signals.fire();
        }
    }
}
