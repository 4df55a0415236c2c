package io.accelport.conformance.mutants;

import static io.accelport.conformance.mutants.Mutant.mutant;

import io.accelport.spi.DeviceLostException;
import io.accelport.spi.DriverException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** Faults that show only once a kernel has failed. */
final class LostDeviceMutants {
    static final List<Mutant> ALL = List.of(
            mutant(
                    "Z1",
                    "an event that finishes although the kernel before it failed",
                    "isFinished after a failed kernel",
                    faults -> faults.replace("isFinished", call -> whenLost(call, () -> true))),
            mutant("Z1", "a fault that a wait reports only once", "known to be lost", faults -> {
                AtomicBoolean reported = new AtomicBoolean();
                faults.replace("synchronizeStream", call -> reported.get() ? null : report(call, reported));
            }),
            mutant(
                    "Z1",
                    "a fault that is reported as an ordinary error",
                    "it threw DriverException",
                    faults -> faults.replace(
                            "synchronizeEvent",
                            call -> whenLost(call, () -> {
                                throw new DriverException("The wait failed.");
                            }))));

    private LostDeviceMutants() {}

    private static Object whenLost(Call call, Supplier<Object> instead) {
        try {
            return call.proceed();
        } catch (DeviceLostException e) {
            return instead.get();
        }
    }

    private static Object report(Call call, AtomicBoolean reported) {
        try {
            return call.proceed();
        } catch (DeviceLostException e) {
            reported.set(true);
            throw e;
        }
    }
}
