package io.accelport.plugin.hip;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.DriverErrors.Kind;

/** The runtime's status codes. */
final class HipErrors {
    static final int NO_DEVICE = 100;
    static final int INVALID_DEVICE = 101;

    private HipErrors() {}

    static DriverErrors of(HipApi api) {
        return codes().text(status -> {
                    // Release 5 has no sentences, and gives the name twice.
                    String name = api.hipGetErrorName(status);
                    String sentence = api.hipGetErrorString(status);
                    return name == null || sentence == null || name.equals(sentence) ? name : name + ": " + sentence;
                })
                .build();
    }

    static DriverErrors.Builder codes() {
        return DriverErrors.builder(HipProvider.TYPE)
                .codes(Kind.OUT_OF_MEMORY, 2)
                // AMD does not say which are sticky. These mean that a kernel died.
                .codes(Kind.DEVICE_LOST, 700, 710, 719)
                .codes(Kind.UNAVAILABLE, 35, NO_DEVICE)
                .codes(Kind.UNSUPPORTED, 217, 801)
                .codes(Kind.BAD_ARGUMENT, 1, 9, 21, INVALID_DEVICE, 200, 209, 400, 500, 701);
    }
}
