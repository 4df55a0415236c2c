package io.accelport.cli.check;

import io.accelport.runtime.Device;
import io.accelport.runtime.GemmImplementation;
import io.accelport.spi.AccelportException;
import io.accelport.spi.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * What multiplies a device's single-precision matrices.
 *
 * @param name null if nothing does
 * @param reason why no library does, and what to install; null if a library does
 */
record GemmResult(@Nullable String name, @Nullable String reason) {
    /** For a device that has failed its workload, which the report explains already. */
    static final GemmResult NOT_ASKED = new GemmResult(null, null);

    /** A device without matrix products still serves for everything else, so that is no failure. */
    static GemmResult of(Device device) {
        try {
            GemmImplementation used = device.gemmImplementation(ElementType.FLOAT32);
            return new GemmResult(used.name(), used.reason().orElse(null));
        } catch (AccelportException none) {
            return new GemmResult(null, none.getMessage());
        }
    }
}
