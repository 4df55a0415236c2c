package io.accelport.runtime;

import io.accelport.spi.DeviceId;
import io.accelport.spi.DriverException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A kernel's assertion has failed. Every wait on its device throws this until {@link DeviceAssertions#clear}. */
public final class DeviceAssertionException extends DriverException {
    private static final long serialVersionUID = 1L;

    private final transient @Nullable AssertionReport report;

    DeviceAssertionException(DeviceId device, AssertionReport report) {
        super(device + ": " + report);
        this.report = report;
    }

    /** Returns the device's failures, each with its launch. Only the message survives serialisation. */
    public AssertionReport report() {
        return Objects.requireNonNull(report, "A deserialised exception has no report.");
    }
}
