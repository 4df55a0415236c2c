package io.accelport.plugin.bang;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CaptureMode;
import io.accelport.plugin.support.backend.DeviceHandles;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;

/**
 * Streams and events, which Cambricon calls queues and notifiers. The default stream is a created queue: the null one may
 * be per thread, or wait for all the others, depending on how the process is set up.
 */
final class BangQueues implements StreamProvider {
    private final CnrtApi api;
    private final FaultChecks checks;
    private final CaptureMode captureMode;
    private final DeviceHandles defaults;

    BangQueues(DriverSession session, CnrtApi api, FaultChecks checks, DeviceGuardProvider devices) {
        this.api = api;
        this.checks = checks;
        captureMode = session.library().has("cnrtThreadExchangeQueueCaptureMode")
                ? CaptureMode.exchangedBy(api::cnrtThreadExchangeQueueCaptureMode)
                : CaptureMode.FIXED;
        defaults = DeviceHandles.defaultStreams(session, devices, this);
    }

    @Override
    public long defaultStream(int device) {
        return defaults.of(device);
    }

    @Override
    public long createStream(int device, StreamPriority priority) {
        if (priority == StreamPriority.NORMAL) {
            return checks.longFrom(device, "cnrtQueueCreate", api::cnrtQueueCreate);
        }
        try (Scratch scratch = Scratch.open()) {
            long least = scratch.word();
            long greatest = scratch.word();
            checks.check(
                    api.cnrtDeviceGetQueuePriorityRange(least, greatest), device, "cnrtDeviceGetQueuePriorityRange");
            int level = scratch.getInt(priority == StreamPriority.LOW ? least : greatest);
            return checks.longFrom(
                    device, "cnrtQueueCreateWithPriority", out -> api.cnrtQueueCreateWithPriority(out, 0, level));
        }
    }

    @Override
    public void destroyStream(int device, long stream) {
        checks.check(api.cnrtQueueDestroy(stream), device, "cnrtQueueDestroy");
    }

    @Override
    public boolean isIdle(int device, long stream) {
        int mode = captureMode.relax();
        int status = api.cnrtQueueQuery(stream);
        captureMode.restore(mode);
        if (isUnfinished(status)) {
            return false;
        }
        checks.checkQueue(status, device, "cnrtQueueQuery", stream);
        return true;
    }

    @Override
    public boolean isFinished(int device, long event) {
        int mode = captureMode.relax();
        int status = api.cnrtQueryNotifier(event);
        captureMode.restore(mode);
        if (isUnfinished(status)) {
            return false;
        }
        checks.checkNotifier(status, device, "cnrtQueryNotifier", event);
        return true;
    }

    /** The header names one code for unfinished work, and callers see the other. */
    private boolean isUnfinished(int status) {
        boolean unfinished = status == BangErrors.NOT_READY || status == BangErrors.BUSY;
        if (unfinished) {
            // CNRT keeps it as the thread's last error, which other code would blame on its next launch.
            int unused = api.cnrtGetLastError();
        }
        return unfinished;
    }

    @Override
    public void synchronizeStream(int device, long stream) {
        checks.checkQueue(api.cnrtQueueSync(stream), device, "cnrtQueueSync", stream);
    }

    @Override
    public void synchronizeDevice(int device) {
        checks.check(api.cnrtSyncDevice(), device, "cnrtSyncDevice");
    }

    @Override
    public void synchronizeEvent(int device, long event) {
        checks.checkNotifier(api.cnrtWaitNotifier(event), device, "cnrtWaitNotifier", event);
    }

    @Override
    public long createEvent(int device, boolean timed) {
        int flags = timed ? 0 : CnrtApi.NOTIFIER_WITHOUT_SOFTWARE_TIMING;
        return checks.longFrom(
                device, "cnrtNotifierCreateWithFlags", out -> api.cnrtNotifierCreateWithFlags(out, flags));
    }

    @Override
    public long record(int device, long event, long stream) {
        checks.checkQueue(api.cnrtPlaceNotifier(event, stream), device, "cnrtPlaceNotifier", stream);
        return event;
    }

    @Override
    public void waitFor(int device, long stream, long event) {
        checks.checkQueue(api.cnrtQueueWaitNotifier(event, stream, 0), device, "cnrtQueueWaitNotifier", stream);
    }

    @Override
    public long elapsedNanos(int device, long start, long end) {
        try (Scratch scratch = Scratch.open()) {
            long millis = scratch.word();
            checks.checkNotifier(
                    api.cnrtNotifierElapsedTime(start, end, millis), device, "cnrtNotifierElapsedTime", end);
            return Math.round(scratch.getFloat(millis) * 1e6d);
        }
    }

    @Override
    public void destroyEvent(int device, long event) {
        checks.check(api.cnrtNotifierDestroy(event), device, "cnrtNotifierDestroy");
    }
}
