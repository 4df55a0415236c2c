package io.accelport.runtime.internal.timeline;

import org.jspecify.annotations.Nullable;

/** One call, and the work that it queued. It holds only text and numbers, so it keeps no plugin alive. */
public final class Span {
    public static final long NO_BYTES = -1;

    /** With the number of spans, this bounds a recording's memory. */
    private static final int LONGEST_TEXT = 256;

    /**
     * One stream.
     *
     * @param clock tells apart the backends that served the device, whose times cannot be compared
     */
    public record Track(int clock, String device, String name) {}

    /** When the work ran, in nanoseconds of its track's clock. */
    public record Work(Track track, long start, long end) {}

    final Activity activity;
    final String name;
    final String device;
    final String detail;
    final long bytes;
    final long thread;
    final String threadName;
    final long start;

    // Written before the span is added to a recording.
    long end;
    boolean failed;

    volatile @Nullable Work work;

    /** Starts a span on the calling thread. */
    public Span(Activity activity, String name, String device, String detail, long bytes) {
        this.activity = activity;
        this.name = shortened(name);
        this.device = device;
        this.detail = shortened(detail);
        this.bytes = bytes;
        thread = Thread.currentThread().getId();
        threadName = shortened(Thread.currentThread().getName());
        start = System.nanoTime();
    }

    private static String shortened(String text) {
        if (text.length() <= LONGEST_TEXT) {
            return text;
        }
        boolean splitsPair = Character.isHighSurrogate(text.charAt(LONGEST_TEXT - 1));
        return text.substring(0, splitsPair ? LONGEST_TEXT - 1 : LONGEST_TEXT) + "...";
    }

    public void ran(Work when) {
        work = when;
    }

    /** Tells whether it queued work whose times are not known. */
    boolean isUntimed() {
        return activity.isOnStream() && !failed && work == null;
    }
}
