package io.accelport.plugin.hip;

import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.spi.BackendUnavailableException;

/** A release of the runtime, and what depends on it. */
record HipVersion(int major, int minor, int patch) {
    /** Asks the runtime, which answers without a GPU. */
    static HipVersion of(HipApi api, String location) {
        int number = CallChecks.intIfKnown(api::hipRuntimeGetVersion)
                .orElseThrow(() -> new BackendUnavailableException(
                        location + " does not tell its version, on which its ABI depends. Reinstall ROCm."));
        HipVersion version = new HipVersion(number / 10_000_000, number / 100_000 % 100, number % 100_000);
        if (version.major < 5) {
            throw new BackendUnavailableException(
                    location + " is " + version + ", which is too old. Install ROCm 5 or later.");
        }
        return version;
    }

    /** From 6 on any other value is refused. */
    int ipcLazyPeerAccess() {
        return major >= 6 ? 1 : 0;
    }

    /**
     * Earlier releases lay the allocation's properties out in another way, and are no use anyway: in 5.2.3, {@code
     * hipMemMap} checks its arguments and reports success without mapping anything.
     */
    boolean mayMapMemory() {
        return major > 5 || minor >= 4;
    }

    @Override
    public String toString() {
        return "HIP runtime " + major + "." + minor + "." + patch;
    }
}
