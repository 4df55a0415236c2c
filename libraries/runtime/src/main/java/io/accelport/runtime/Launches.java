package io.accelport.runtime;

import io.accelport.runtime.internal.driver.Lane;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.LaunchShape;

/** Queues kernels. With assertions off, it makes no garbage and takes no lock. */
final class Launches {
    private Launches() {}

    static void launch(
            Lane lane, DeviceAssertions assertions, Kernel kernel, LaunchShape shape, ArgumentList arguments) {
        KernelModule module = kernel.module();
        if (module.context() != lane.context()) {
            module.context().tenant().lineage().checkAlive();
            throw new BadArgumentException("The " + kernel + " cannot run on " + lane
                    + ": its module was loaded on another device or backend. Load the module there too.");
        }
        int given = arguments.count();
        module.acquire();
        try {
            arguments.acquireAll(lane);
            try {
                if (assertions.isEnabled()) {
                    queueWatched(lane, assertions, kernel, shape, arguments);
                } else {
                    queue(lane, kernel, shape, arguments, 0, 0);
                }
            } finally {
                arguments.truncate(given);
                arguments.releaseAll();
            }
        } finally {
            module.release();
        }
    }

    private static void queueWatched(
            Lane lane, DeviceAssertions assertions, Kernel kernel, LaunchShape shape, ArgumentList arguments) {
        if (kernel.asserts()) {
            AssertionBuffer buffer = assertions.bufferOf(lane.context());
            long generation = assertions.noteLaunch(kernel, lane);
            buffer.whileUnread(() -> queue(lane, kernel, shape, arguments, buffer.deviceAddress(), (int) generation));
        } else {
            assertions.noteLaunch(kernel, lane);
            queue(lane, kernel, shape, arguments, 0, 0);
        }
    }

    private static void queue(
            Lane lane, Kernel kernel, LaunchShape shape, ArgumentList arguments, long assertionMemory, int launch) {
        if (kernel.asserts()) {
            arguments.add(Kind.ADDRESS, assertionMemory, assertionMemory == 0 ? 0 : AssertionMemory.BYTES, null);
            arguments.add(Kind.INT32, launch, 0, null);
        }
        lane.context().driver().launch(lane.handle(), kernel.handle(), shape, arguments);
    }
}
