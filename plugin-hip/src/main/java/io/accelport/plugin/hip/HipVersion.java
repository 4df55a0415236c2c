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
     * Earlier releases export the calls too. But in 5.2 {@code hipMemMap} maps nothing, and in 6.1 {@code hipMemRelease}
     * frees nothing.
     */
    boolean mayMapMemory() {
        return isAtLeast(6, 2);
    }

    /** Before 6.4, a fill is refused if it reaches past the end of one mapping. */
    boolean fillsStopAtMappings() {
        return mayMapMemory() && !isAtLeast(6, 4);
    }

    /** Release 5 exports the graph calls too, but its early versions refuse a node whose kernel is from a module. */
    boolean capturesModuleLaunches() {
        return major >= 6;
    }

    /** From 7 on, a GPU's fault no longer aborts the process. */
    boolean returnsFaults() {
        return major >= 7;
    }

    private boolean isAtLeast(int wantedMajor, int wantedMinor) {
        return major > wantedMajor || (major == wantedMajor && minor >= wantedMinor);
    }

    @Override
    public String toString() {
        return "HIP runtime " + major + "." + minor + "." + patch;
    }
}
