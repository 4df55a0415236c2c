package io.accelport.plugin.hip;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.DriverErrors.Kind;
import io.accelport.plugin.support.Scratch;

/** The runtime's status codes. */
final class HipErrors {
    static final int INVALID_VALUE = 1;
    static final int NO_DEVICE = 100;
    static final int INVALID_DEVICE = 101;
    static final int LAUNCH_FAILURE = 719;

    private HipErrors() {}

    static DriverErrors of(HipApi api, HipVersion version) {
        return codes().review(
                        (status, kind) -> version.returnsFaults() && kind != Kind.UNAVAILABLE && sticks(api, status)
                                ? Kind.DEVICE_LOST
                                : kind)
                .text(status -> {
                    // Every failure that is reported passes here, on the thread that met it.
                    forget(api);
                    // Release 5 has no sentences, and gives the name twice.
                    String name = api.hipGetErrorName(status);
                    String sentence = api.hipGetErrorString(status);
                    return name == null || sentence == null || name.equals(sentence) ? name : name + ": " + sentence;
                })
                .build();
    }

    /** After a fault every call gives the fault's code, which may be one that otherwise means a user's mistake. */
    private static boolean sticks(HipApi api, int status) {
        try (Scratch scratch = Scratch.open()) {
            return api.hipGetDevice(scratch.word()) == status;
        }
    }

    /**
     * From release 7 on, a thread's last failure stays until it is read. Other code, such as PyTorch after a launch, would
     * take it for its own.
     */
    static void forget(HipApi api) {
        int unused = api.hipGetLastError();
    }

    static DriverErrors.Builder codes() {
        return DriverErrors.builder(HipProvider.TYPE)
                .codes(Kind.OUT_OF_MEMORY, 2)
                // AMD does not say which are sticky. These mean that a kernel died.
                .codes(Kind.DEVICE_LOST, 700, 710, LAUNCH_FAILURE)
                .codes(Kind.UNAVAILABLE, 35, NO_DEVICE)
                .codes(Kind.UNSUPPORTED, 217, 801)
                .codes(Kind.BAD_ARGUMENT, INVALID_VALUE, 9, 21, INVALID_DEVICE, 200, 209, 400, 500, 701);
    }
}
