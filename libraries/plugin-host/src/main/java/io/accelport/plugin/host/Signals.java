package io.accelport.plugin.host;

import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/** The core's signals that wait for one stream's tickets. The rule of {@link WorkerClasses} applies to {@link #fire}. */
final class Signals {
    private final AtomicLongArray progress;

    /** In the order of their tickets. Written under this object's monitor. */
    private volatile @Nullable Signal first;

    private @Nullable Signal last;

    static final class Signal {
        final long ticket;
        final Runnable action;

        @Nullable
        Signal next;

        Signal(long ticket, Runnable action) {
            this.ticket = ticket;
            this.action = action;
        }
    }

    Signals(AtomicLongArray progress) {
        this.progress = progress;
    }

    void add(long ticket, Runnable action) {
        insert(new Signal(ticket, action));
        fire();
    }

    private synchronized void insert(Signal signal) {
        Signal before = last;
        if (before != null && before.ticket > signal.ticket) {
            before = null;
            for (Signal other = first; other != null && other.ticket < signal.ticket; other = other.next) {
                before = other;
            }
        }
        if (before == null) {
            signal.next = first;
            first = signal;
        } else {
            signal.next = before.next;
            before.next = signal;
        }
        if (signal.next == null) {
            last = signal;
        }
    }

    /** Runs the signals whose tickets are done. */
    void fire() {
        for (Signal due = first == null ? null : takeDue(); due != null; due = takeDue()) {
            try {
                due.action.run();
            } catch (Throwable e) {
                // The stream's thread must go on, and the core also polls for a signal that fails.
            }
        }
    }

    private synchronized @Nullable Signal takeDue() {
        Signal head = first;
        if (head == null || !Progress.isDone(progress, head.ticket)) {
            return null;
        }
        first = head.next;
        if (head.next == null) {
            last = null;
        }
        return head;
    }
}
