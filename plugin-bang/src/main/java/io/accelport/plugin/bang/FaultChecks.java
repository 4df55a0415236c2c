package io.accelport.plugin.bang;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.Scratch;
import io.accelport.spi.AccelportException;
import java.util.function.LongToIntFunction;

/**
 * Checks CNRT's calls on a device. CNRT has no code for most faults of a kernel and reports only that a call into CNDrv
 * failed, so CNDrv is then asked about the same queue, notifier or context.
 */
final class FaultChecks {
    private final DriverErrors runtimeErrors;
    private final DriverErrors driverErrors;
    private final CndrvApi driver;

    FaultChecks(Neuware neuware) {
        runtimeErrors = neuware.runtimeChecks().errors();
        driverErrors = neuware.driverChecks().errors();
        driver = neuware.driver();
    }

    DriverErrors errors() {
        return runtimeErrors;
    }

    void checkQueue(int status, int device, String call, long queue) {
        if (status != 0) {
            throw failure(status, isVague(status) ? driver.cnQueryQueue(queue) : 0, device, call);
        }
    }

    void checkNotifier(int status, int device, String call, long notifier) {
        if (status != 0) {
            throw failure(status, isVague(status) ? driver.cnQueryNotifier(notifier) : 0, device, call);
        }
    }

    /** Checks a call that concerns no one queue. Only a wait asks about a whole context, so a failure may block. */
    void check(int status, int device, String call) {
        if (status != 0) {
            throw failure(status, device, call);
        }
    }

    AccelportException failure(int status, int device, String call) {
        return failure(status, isVague(status) ? driver.cnCtxSync() : 0, device, call);
    }

    /** Makes and {@link #check}s a call that writes a handle or a size, and returns that. */
    long longFrom(int device, String name, LongToIntFunction call) {
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            check(call.applyAsInt(out), device, name);
            return scratch.getLong(out);
        }
    }

    private static boolean isVague(int status) {
        return status == BangErrors.DRIVER_CALL_FAILED;
    }

    private AccelportException failure(int status, int driverStatus, int device, String call) {
        return driverErrors.kind(driverStatus) == DriverErrors.Kind.DEVICE_LOST
                ? driverErrors.failure(driverStatus, device, call)
                : runtimeErrors.failure(status, device, call);
    }
}
