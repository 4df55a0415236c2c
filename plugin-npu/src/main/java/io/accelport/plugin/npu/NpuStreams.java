package io.accelport.plugin.npu;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.CaptureMode;
import io.accelport.plugin.support.backend.DeviceHandles;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Streams and events. The default stream is a created one, so that it can be handed to HCCL like any other.
 *
 * <p>By default AscendCL steps over a failed task, and events and queries then report success. So each stream is told to
 * stop on a failure. Where the firmware cannot, only a wait for the stream finds one, and such a wait comes before any
 * answer that the work is done.
 */
final class NpuStreams implements StreamProvider {
    private final Cann cann;
    private final AclApi api;
    private final CallChecks checks;
    private final CallChecks waits;
    private final AtomicBoolean stepsOverFailures;
    private final boolean hasPriorities;
    private final boolean destroysByForce;
    private final CaptureMode captureMode;
    private final Set<Long> capturing;
    private final DeviceHandles defaults;

    NpuStreams(DriverSession session, Cann cann, DeviceGuardProvider devices) {
        this.cann = cann;
        api = cann.api();
        checks = cann.checks();
        waits = new CallChecks(AclErrors.ofWaits(api), AclApi.class);
        stepsOverFailures = session.shared(
                "steps over failures", () -> new AtomicBoolean(!cann.library().has("aclrtSetStreamFailureMode")));
        hasPriorities = cann.library().has("aclrtDeviceGetStreamPriorityRange", "aclrtCreateStreamWithConfig");
        destroysByForce = cann.library().has("aclrtDestroyStreamForce");
        captureMode = cann.library().has("aclmdlRICaptureThreadExchangeMode")
                ? CaptureMode.exchangedBy(api::aclmdlRICaptureThreadExchangeMode)
                : CaptureMode.FIXED;
        capturing = session.shared("capturing streams", ConcurrentSkipListSet::new);
        defaults = DeviceHandles.defaultStreams(session, devices, this);
    }

    /** Returns the streams that capture a graph, which a wait would invalidate. */
    Set<Long> capturing() {
        return capturing;
    }

    @Override
    public long defaultStream(int device) {
        return defaults.of(device);
    }

    @Override
    public long createStream(int device, StreamPriority priority) {
        // The default level is the most urgent one already.
        int level = priority == StreamPriority.LOW && hasPriorities ? leastUrgentLevel() : 0;
        long stream = level == 0
                ? checks.longFrom(device, "aclrtCreateStream", api::aclrtCreateStream)
                : checks.longFrom(
                        device, "aclrtCreateStreamWithConfig", out -> api.aclrtCreateStreamWithConfig(out, level, 0));
        try {
            stopOnFailure(device, stream);
            if (Chip.of(api).isBeforeA2()) {
                runFirstTask(device, stream);
            }
            return stream;
        } catch (RuntimeException e) {
            int unused = api.aclrtDestroyStream(stream);
            throw e;
        }
    }

    private void stopOnFailure(int device, long stream) {
        if (stepsOverFailures.get()) {
            return;
        }
        int status = api.aclrtSetStreamFailureMode(stream, AclApi.STOP_ON_FAILURE);
        if (checks.errors().kind(status) == DriverErrors.Kind.UNSUPPORTED) {
            cann.forgetFailure();
            stepsOverFailures.set(true);
        } else {
            checks.check(status, device, "aclrtSetStreamFailureMode");
        }
    }

    /** These chips call a stream idle when its last task has finished, which is never true of one that had none. */
    private void runFirstTask(int device, long stream) {
        long event = createEvent(device, false);
        try {
            record(device, event, stream);
            synchronizeStream(device, stream);
        } finally {
            destroyEvent(device, event);
        }
    }

    private int leastUrgentLevel() {
        try (Scratch scratch = Scratch.open()) {
            long least = scratch.word();
            if (api.aclrtDeviceGetStreamPriorityRange(least, scratch.word()) == 0) {
                return scratch.getInt(least);
            }
            cann.forgetFailure();
            return 0;
        }
    }

    @Override
    public void destroyStream(int device, long stream) {
        int status = api.aclrtDestroyStream(stream);
        // The plain call may refuse a stream whose work has failed.
        if (status != 0 && destroysByForce && api.aclrtDestroyStreamForce(stream) == 0) {
            cann.forgetFailure();
            return;
        }
        checks.check(status, device, "aclrtDestroyStream");
    }

    @Override
    public boolean isIdle(int device, long stream) {
        int mode = captureMode.relax();
        try (Scratch scratch = Scratch.open()) {
            long state = scratch.word();
            waits.check(api.aclrtStreamQuery(stream, state), device, "aclrtStreamQuery");
            boolean idle = scratch.getInt(state) == AclApi.STREAM_COMPLETE;
            if (idle && stepsOverFailures.get()) {
                synchronizeStream(device, stream);
            }
            return idle;
        } finally {
            captureMode.restore(mode);
        }
    }

    @Override
    public boolean isFinished(int device, long event) {
        int mode = captureMode.relax();
        try (Scratch scratch = Scratch.open()) {
            long state = scratch.word();
            waits.check(api.aclrtQueryEventStatus(event, state), device, "aclrtQueryEventStatus");
            return scratch.getInt(state) == AclApi.EVENT_COMPLETE;
        } finally {
            captureMode.restore(mode);
        }
    }

    @Override
    public long createEvent(int device, boolean timed) {
        int flags = AclApi.EVENT_FOR_WAITING | (timed ? AclApi.EVENT_FOR_TIMING : 0);
        return checks.longFrom(device, "aclrtCreateEventExWithFlag", out -> api.aclrtCreateEventExWithFlag(out, flags));
    }

    @Override
    public void synchronizeDevice(int device) {
        waits.check(api.aclrtSynchronizeDevice(), device, "aclrtSynchronizeDevice");
    }

    @Override
    public void synchronizeStream(int device, long stream) {
        waits.check(api.aclrtSynchronizeStream(stream), device, "aclrtSynchronizeStream");
    }

    @Override
    public void synchronizeEvent(int device, long event) {
        waits.check(api.aclrtSynchronizeEvent(event), device, "aclrtSynchronizeEvent");
    }

    @Override
    public void waitFor(int device, long stream, long event) {
        checks.check(api.aclrtStreamWaitEvent(stream, event), device, "aclrtStreamWaitEvent");
    }

    @Override
    public long record(int device, long event, long stream) {
        if (stepsOverFailures.get()) {
            synchronizeStream(device, stream);
        }
        checks.check(api.aclrtRecordEvent(event, stream), device, "aclrtRecordEvent");
        return event;
    }

    @Override
    public long elapsedNanos(int device, long start, long end) {
        return checks.nanosFrom(device, "aclrtEventElapsedTime", out -> api.aclrtEventElapsedTime(out, start, end));
    }

    @Override
    public void destroyEvent(int device, long event) {
        checks.check(api.aclrtDestroyEvent(event), device, "aclrtDestroyEvent");
    }
}
