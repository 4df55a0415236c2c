package io.accelport.plugin.hip;

import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.gpu.GpuStreams;
import io.accelport.plugin.support.gpu.Polling;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import java.util.concurrent.atomic.AtomicInteger;

/** Streams and events, with the help that AMD's runtime needs when several threads use them. */
final class HipStreams implements StreamProvider {
    private final GpuStreams driver;
    private final EventOrigins origins;
    private final Turns turns;

    HipStreams(DriverSession session, GpuStreams driver) {
        this.driver = driver;
        origins = new EventOrigins(session);
        turns = new Turns(session);
    }

    @Override
    public long defaultStream(int device) {
        return driver.defaultStream(device);
    }

    @Override
    public long resolveStream(int device, long handle) {
        return driver.resolveStream(device, handle);
    }

    @Override
    public long createStream(int device, StreamPriority priority) {
        long stream = driver.createStream(device, priority);
        origins.addStream(stream);
        return stream;
    }

    @Override
    public void destroyStream(int device, long stream) {
        try {
            // The query throws for work that has failed, which must not come to count as finished. Unlike a wait, it
            // does
            // no harm to another library's capture.
            Polling.until(() -> isIdle(device, stream));
            origins.end(stream);
        } finally {
            origins.remove(stream);
            driver.destroyStream(device, stream);
        }
    }

    @Override
    public boolean isIdle(int device, long stream) {
        synchronized (turns.queryLock(device, stream)) {
            return driver.isIdle(device, stream);
        }
    }

    @Override
    public void synchronizeStream(int device, long stream) {
        turns.await(stream + device, () -> driver.synchronizeStream(device, stream));
    }

    @Override
    public void synchronizeDevice(int device) {
        turns.await(-1 - device, () -> driver.synchronizeDevice(device));
    }

    @Override
    public long createEvent(int device, boolean timed) {
        return driver.createEvent(device, timed);
    }

    @Override
    public long record(int device, long event, long stream) {
        long recorded = driver.record(device, event, stream);
        origins.recorded(recorded, stream);
        return recorded;
    }

    @Override
    public void waitFor(int device, long stream, long event) {
        AtomicInteger origin = origins.hold(event);
        if (origin == null) {
            return;
        }
        try {
            driver.waitFor(device, stream, event);
        } finally {
            origin.decrementAndGet();
        }
    }

    @Override
    public boolean waitsAcrossDevices() {
        return driver.waitsAcrossDevices();
    }

    @Override
    public boolean isFinished(int device, long event) {
        AtomicInteger origin = origins.hold(event);
        if (origin == null) {
            return true;
        }
        try {
            return driver.isFinished(device, event);
        } finally {
            origin.decrementAndGet();
        }
    }

    @Override
    public boolean signalWhenFinished(int device, long event, Runnable signal) {
        AtomicInteger origin = origins.hold(event);
        if (origin == null) {
            signal.run();
            return true;
        }
        try {
            return driver.signalWhenFinished(device, event, signal);
        } finally {
            origin.decrementAndGet();
        }
    }

    /** {@code hipEventSynchronize} keeps the event's lock, which other threads need to query it or queue a wait. */
    @Override
    public void synchronizeEvent(int device, long event) {
        Polling.until(() -> isFinished(device, event));
    }

    @Override
    public long elapsedNanos(int device, long start, long end) {
        return driver.elapsedNanos(device, start, end);
    }

    @Override
    public void destroyEvent(int device, long event) {
        origins.remove(event);
        driver.destroyEvent(device, event);
    }
}
