package io.accelport.spi;

import java.util.concurrent.atomic.AtomicLong;

/** Streams that are always idle. An event's handle is the time of its record, so there is nothing to hand over. */
final class SynchronousStreams implements StreamProvider {
    static final SynchronousStreams INSTANCE = new SynchronousStreams();

    private final AtomicLong lastStream = new AtomicLong();

    private SynchronousStreams() {}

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
        return true;
    }

    @Override
    public void synchronizeStream(int device, long stream) {}

    @Override
    public void synchronizeDevice(int device) {}

    @Override
    public long createEvent(int device, boolean timed) {
        return 0;
    }

    @Override
    public long record(int device, long event, long stream) {
        return System.nanoTime();
    }

    @Override
    public void waitFor(int device, long stream, long event) {}

    @Override
    public boolean waitsAcrossDevices() {
        return true;
    }

    @Override
    public boolean isFinished(int device, long event) {
        return true;
    }

    @Override
    public void synchronizeEvent(int device, long event) {}

    @Override
    public long elapsedNanos(int device, long start, long end) {
        return end - start;
    }

    @Override
    public void destroyEvent(int device, long event) {}
}
