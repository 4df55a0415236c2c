package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.spi.kernel.LaunchShape;

/** A graph's launch, whose arguments are the graph's own copy. */
record LaunchStep(Kernel kernel, LaunchShape shape, ArgumentList arguments, DeviceAssertions assertions)
        implements GraphStep {
    @Override
    public void queue(DriverStream stream) {
        arguments.readScalars();
        Launches.queueResolved(stream, null, kernel, shape, arguments);
    }

    @Override
    public void replay(DriverStream stream) {
        arguments.readScalars();
        Launches.queueResolved(stream, assertions, kernel, shape, arguments);
    }
}
