package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.CaptureMode;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/** Streams and events. The default stream is the driver's own, which other code in the process uses too. */
public final class GpuStreams implements StreamProvider {
    /** CUDA and HIP reserve these handles for the legacy default stream and for the calling thread's own. */
    private static final long LEGACY_STREAM = 1;

    private static final long PER_THREAD_STREAM = 2;

    private volatile @Nullable GpuSignals signals;

    private final GpuCalls calls;
    private final CallChecks checks;
    private final CaptureMode captureMode;
    private final LongToIntFunction queryEvent;
    private final LongToIntFunction queryStream;

    /** Wraps a driver's calls. */
    public GpuStreams(GpuCalls calls, CallChecks checks) {
        this(calls, checks, CaptureMode.FIXED);
    }

    /**
     * Wraps a driver's calls, and polls without harm to a capture.
     *
     * @since 0.2
     */
    public GpuStreams(GpuCalls calls, CallChecks checks, CaptureMode captureMode) {
        this.captureMode = captureMode;
        this.queryEvent = calls::queryEvent;
        this.queryStream = calls::queryStream;
        this.calls = calls;
        this.checks = checks;
    }

    @Override
    public long defaultStream(int device) {
        return 0;
    }

    @Override
    public long resolveStream(int device, long handle) {
        if (handle == PER_THREAD_STREAM) {
            throw new BadArgumentException(
                    "Stream 0x2 cannot be borrowed: it is the per-thread default stream, which is"
                            + " another stream on each thread. Create a stream, and borrow that.");
        }
        return handle == LEGACY_STREAM ? defaultStream(device) : handle;
    }

    @Override
    public long createStream(int device, StreamPriority priority) {
        int level = priority == StreamPriority.NORMAL ? 0 : extremeLevel(device, priority);
        // Without the flag, the stream and the default one would wait for each other.
        return checks.longFrom(
                device, "createStream", out -> calls.createStream(out, GpuCalls.STREAM_NON_BLOCKING, level));
    }

    private int extremeLevel(int device, StreamPriority priority) {
        try (Scratch scratch = Scratch.open()) {
            long least = scratch.word();
            long greatest = scratch.word();
            checks.check(calls.priorityRange(least, greatest), device, "priorityRange");
            return scratch.getInt(priority == StreamPriority.LOW ? least : greatest);
        }
    }

    @Override
    public void destroyStream(int device, long stream) {
        checks.check(calls.destroyStream(stream), device, "destroyStream");
    }

    @Override
    public boolean isIdle(int device, long stream) {
        return isReady(captureMode.relaxed(queryStream, stream), device, "queryStream");
    }

    @Override
    public void synchronizeStream(int device, long stream) {
        checks.check(calls.synchronizeStream(stream), device, "synchronizeStream");
    }

    @Override
    public void synchronizeDevice(int device) {
        checks.check(calls.synchronizeDevice(), device, "synchronizeDevice");
    }

    @Override
    public long createEvent(int device, boolean timed) {
        int flags = timed ? 0 : GpuCalls.EVENT_DISABLE_TIMING;
        return checks.longFrom(device, "createEvent", out -> calls.createEvent(out, flags));
    }

    @Override
    public long record(int device, long event, long stream) {
        checks.check(calls.recordEvent(event, stream), device, "recordEvent");
        return event;
    }

    @Override
    public void waitFor(int device, long stream, long event) {
        checks.check(calls.waitForEvent(stream, event, 0), device, "waitForEvent");
    }

    @Override
    public boolean waitsAcrossDevices() {
        return true;
    }

    @Override
    public boolean isFinished(int device, long event) {
        return isReady(captureMode.relaxed(queryEvent, event), device, "queryEvent");
    }

    /**
     * Signals through the driver's host functions, unless the option {@code host_functions} is false. Call it while the backend is
     * assembled.
     *
     * @since 0.2
     */
    public void signalThrough(DriverSession session, DeviceGuardProvider devices, GpuSignals.HostFunctions driver) {
        if (GpuSignals.areWanted(session)) {
            signals = new GpuSignals(session, devices, this, driver);
        }
    }

    @Override
    public boolean signalWhenFinished(int device, long event, Runnable signal) {
        GpuSignals available = signals;
        return available != null && available.signalWhenFinished(device, event, signal);
    }

    private boolean isReady(int status, int device, String method) {
        if (status == GpuCalls.NOT_READY) {
            return false;
        }
        checks.check(status, device, method);
        return true;
    }

    @Override
    public void synchronizeEvent(int device, long event) {
        checks.check(calls.synchronizeEvent(event), device, "synchronizeEvent");
    }

    @Override
    public long elapsedNanos(int device, long start, long end) {
        return checks.nanosFrom(device, "elapsedTime", out -> calls.elapsedTime(out, start, end));
    }

    @Override
    public void destroyEvent(int device, long event) {
        checks.check(calls.destroyEvent(event), device, "destroyEvent");
    }
}
