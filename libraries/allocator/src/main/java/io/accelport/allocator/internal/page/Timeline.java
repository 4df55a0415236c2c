package io.accelport.allocator.internal.page;

import java.util.Arrays;

/**
 * Reserved and requested bytes after each event, in bounded space. When the samples run out, neighbours merge and keep
 * their maximum, so no peak is ever lost.
 */
public final class Timeline {
    static final int MOST_SAMPLES = 2048;

    private final long[] reserved = new long[MOST_SAMPLES];
    private final long[] requested = new long[MOST_SAMPLES];
    private long eventsPerSample = 1;
    private long events;

    /** Adds the state after the next event. */
    public void add(long reservedBytes, long requestedBytes) {
        if (events == MOST_SAMPLES * eventsPerSample) {
            halve(reserved);
            halve(requested);
            eventsPerSample *= 2;
        }
        int sample = (int) (events++ / eventsPerSample);
        reserved[sample] = Math.max(reserved[sample], reservedBytes);
        requested[sample] = Math.max(requested[sample], requestedBytes);
    }

    long peakReserved() {
        return Arrays.stream(reserved).max().orElse(0);
    }

    long peakRequested() {
        return Arrays.stream(requested).max().orElse(0);
    }

    public long events() {
        return events;
    }

    long eventsPerSample() {
        return eventsPerSample;
    }

    long[] reserved() {
        return Arrays.copyOf(reserved, samples());
    }

    long[] requested() {
        return Arrays.copyOf(requested, samples());
    }

    private int samples() {
        return (int) ((events + eventsPerSample - 1) / eventsPerSample);
    }

    private static void halve(long[] series) {
        for (int i = 0; i < series.length; i++) {
            series[i] = i < series.length / 2 ? Math.max(series[2 * i], series[2 * i + 1]) : 0;
        }
    }
}
