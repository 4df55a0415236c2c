package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.runtime.internal.driver.LaunchSeat;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.LaunchShape;
import org.jspecify.annotations.Nullable;

/** Queues kernels. With assertions off, it makes no garbage and takes no lock. */
final class Launches {
    private Launches() {}

    static void launch(DeviceStream stream, Kernel kernel, LaunchShape shape, ArgumentList arguments) {
        DriverStream driverStream = stream.driverStream();
        DeviceAssertions assertions = stream.device().assertions();
        LaunchSeat seat = stream.launchSeat();
        // An asserting kernel's launch adds arguments, which a seat does not allow.
        if (seat == null || kernel.asserts() || !seat.take(arguments.holding(kernel.module()))) {
            stream.enter();
            try {
                launch(driverStream, assertions, kernel, shape, arguments);
            } finally {
                stream.exit();
            }
            return;
        }
        try {
            stream.checkOpen();
            check(driverStream, kernel, shape, arguments);
            kernel.module().checkOpen();
            queueWithRanges(driverStream, assertions, kernel, shape, arguments, seat);
        } finally {
            seat.leave();
        }
    }

    /** Counts a use of each handle but the stream, which the caller holds. */
    static void launch(
            DriverStream driverStream,
            DeviceAssertions assertions,
            Kernel kernel,
            LaunchShape shape,
            ArgumentList arguments) {
        check(driverStream, kernel, shape, arguments);
        KernelModule module = kernel.module();
        module.acquire();
        try {
            queueWithRanges(driverStream, assertions, kernel, shape, arguments, null);
        } finally {
            module.release();
        }
    }

    private static void queueWithRanges(
            DriverStream driverStream,
            DeviceAssertions assertions,
            Kernel kernel,
            LaunchShape shape,
            ArgumentList arguments,
            @Nullable LaunchSeat seat) {
        arguments.acquireAll(driverStream, seat);
        try {
            arguments.readScalars();
            queueResolved(driverStream, assertions, kernel, shape, arguments);
        } finally {
            arguments.releaseAll(driverStream, seat);
        }
    }

    static void check(DriverStream driverStream, Kernel kernel, LaunchShape shape, ArgumentList arguments) {
        KernelModule module = kernel.module();
        if (module.context() != driverStream.context()) {
            module.context().backendResources().gate().checkAlive();
            throw new BadArgumentException("The " + kernel + " cannot run on " + driverStream
                    + ": its module was loaded on another device or backend. Load the module there too.");
        }
        kernel.check(shape, arguments);
    }

    /** Queues a checked launch whose module and ranges are held. Without {@code assertions}, the kernel's are off. */
    static void queueResolved(
            DriverStream driverStream,
            @Nullable DeviceAssertions assertions,
            Kernel kernel,
            LaunchShape shape,
            ArgumentList arguments) {
        int given = arguments.count();
        arguments.launchOn(driverStream);
        try {
            if (assertions != null && assertions.isEnabled()) {
                queueWatched(driverStream, assertions, kernel, shape, arguments);
            } else {
                queue(driverStream, kernel, shape, arguments, 0, 0);
            }
        } finally {
            arguments.launchOn(null);
            arguments.truncate(given);
        }
    }

    private static void queueWatched(
            DriverStream driverStream,
            DeviceAssertions assertions,
            Kernel kernel,
            LaunchShape shape,
            ArgumentList arguments) {
        if (kernel.asserts()) {
            AssertionBuffer buffer = assertions.bufferOf(driverStream.context());
            long generation = assertions.noteLaunch(kernel, driverStream);
            buffer.whileUnread(
                    () -> queue(driverStream, kernel, shape, arguments, buffer.deviceAddress(), (int) generation));
        } else {
            assertions.noteLaunch(kernel, driverStream);
            queue(driverStream, kernel, shape, arguments, 0, 0);
        }
    }

    private static void queue(
            DriverStream driverStream,
            Kernel kernel,
            LaunchShape shape,
            ArgumentList arguments,
            long assertionMemory,
            int launch) {
        appendAssertionArguments(kernel, arguments, assertionMemory, launch);
        driverStream.context().driver().launch(driverStream.handle(), kernel.handle(), shape, arguments);
    }

    static void appendAssertionArguments(Kernel kernel, ArgumentList arguments, long assertionMemory, int launch) {
        if (kernel.asserts()) {
            arguments.add(Kind.ADDRESS, assertionMemory, assertionMemory == 0 ? 0 : AssertionMemory.BYTES, null);
            arguments.add(Kind.INT32, launch, 0, null);
        }
    }
}
