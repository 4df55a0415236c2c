package io.accelport.benchmarks.memory;

import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Streams on which an event finishes only when someone waits for it or its stream. An event's handle is its place in
 * its stream, with the stream in the low bits. Each stream is for one thread.
 */
final class IdleStreams implements StreamProvider {
    private static final int STREAMS = 256;

    private final long[] recorded = new long[STREAMS];
    private final long[] finished = new long[STREAMS];
    private final AtomicInteger lastStream = new AtomicInteger();

    @Override
    public long defaultStream(int device) {
        return 0;
    }

    @Override
    public long createStream(int device, StreamPriority priority) {
        return lastStream.incrementAndGet();
    }

    @Override
    public void destroyStream(int device, long stream) {}

    @Override
    public boolean isIdle(int device, long stream) {
        return finished[(int) stream] == recorded[(int) stream];
    }

    @Override
    public void synchronizeStream(int device, long stream) {
        finished[(int) stream] = recorded[(int) stream];
    }

    @Override
    public void synchronizeDevice(int device) {
        System.arraycopy(recorded, 0, finished, 0, STREAMS);
    }

    @Override
    public long createEvent(int device, boolean timed) {
        return 1;
    }

    @Override
    public long record(int device, long event, long stream) {
        return ++recorded[(int) stream] * STREAMS + stream;
    }

    @Override
    public void waitFor(int device, long stream, long event) {}

    @Override
    public boolean isFinished(int device, long event) {
        return finished[(int) (event % STREAMS)] >= event / STREAMS;
    }

    @Override
    public void synchronizeEvent(int device, long event) {
        int stream = (int) (event % STREAMS);
        finished[stream] = Math.max(finished[stream], event / STREAMS);
    }

    @Override
    public long elapsedNanos(int device, long start, long end) {
        return 0;
    }

    @Override
    public void destroyEvent(int device, long event) {}
}
