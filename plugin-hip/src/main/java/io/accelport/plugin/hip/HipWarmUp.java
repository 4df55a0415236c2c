package io.accelport.plugin.hip;

import io.accelport.plugin.support.SignalGuard;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * The runtime compiles its copy and fill kernels, with LLVM, inside whichever call first needs a stream of a device. This
 * makes that call before any other does, and under the {@link SignalGuard}.
 */
final class HipWarmUp {
    private final HipApi api;
    private final CallChecks checks;
    private final SignalGuard signals;
    private final AtomicIntegerArray done;

    HipWarmUp(DriverSession session, HipApi api, CallChecks checks, int devices) {
        this.api = api;
        this.checks = checks;
        signals = session.signals();
        done = session.shared("warmedUp", () -> new AtomicIntegerArray(devices));
    }

    /** Threads that race each do it, since a virtual thread must not wait for a lock while it binds a device. */
    void ensure(int device) {
        if (device >= 0 && device < done.length() && done.get(device) == 0) {
            signals.call(() -> createAndDestroyStream(device));
            done.set(device, 1);
        }
    }

    private long createAndDestroyStream(int device) {
        checks.check(api.hipSetDevice(device), device, "hipSetDevice");
        long stream =
                checks.longFrom(device, "createStream", out -> api.createStream(out, HipApi.STREAM_NON_BLOCKING, 0));
        checks.check(api.destroyStream(stream), device, "destroyStream");
        return stream;
    }
}
