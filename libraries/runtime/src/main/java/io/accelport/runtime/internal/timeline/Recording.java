package io.accelport.runtime.internal.timeline;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The latest spans, in the order in which their calls ended. */
public final class Recording {
    private final long origin = System.nanoTime();
    private final int capacity;
    private final Deque<Span> spans = new ArrayDeque<>();
    private long dropped;
    private boolean stopped;

    public Recording(int capacity) {
        this.capacity = capacity;
    }

    /** Ends a span's call now, and keeps the span. */
    public void add(Span span, boolean succeeded) {
        span.end = System.nanoTime();
        span.failed = !succeeded;
        synchronized (this) {
            if (!stopped) {
                if (spans.size() == capacity) {
                    spans.removeFirst();
                    dropped++;
                }
                spans.addLast(span);
            }
        }
    }

    public synchronized void stop() {
        stopped = true;
    }

    public synchronized long dropped() {
        return dropped;
    }

    public void writeTo(Writer out) throws IOException {
        List<Span> kept;
        long droppedBefore;
        synchronized (this) {
            kept = List.copyOf(spans);
            droppedBefore = dropped;
        }
        new ChromeTrace(out, origin).write(kept, droppedBefore);
    }
}
