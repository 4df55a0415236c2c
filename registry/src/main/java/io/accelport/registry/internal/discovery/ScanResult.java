package io.accelport.registry.internal.discovery;

import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;
import org.jspecify.annotations.Nullable;

/**
 * A provider, or the reason why something that should have been one is not.
 *
 * @param name the provider's class, or the file that had none
 * @param problem empty if the provider can be used
 * @param release to be run once, when the provider's code is no longer needed
 * @param copy the private jar that it was loaded from, if any
 */
public record ScanResult(
        String name,
        String source,
        @Nullable BackendProvider provider,
        String problem,
        Runnable release,
        @Nullable PluginCopy copy) {
    public static ScanResult of(BackendProvider provider, String source) {
        if (provider instanceof Carrier carrier) {
            return carrier.scanResult();
        }
        return new ScanResult(provider.getClass().getName(), source, provider, "", () -> {}, null);
    }

    public static ScanResult broken(String name, String source, String problem) {
        return new ScanResult(name, source, null, problem, () -> {}, null);
    }

    /** Returns a stand-in that {@link #of} turns back into this scan result. */
    public BackendProvider asProvider() {
        return new Carrier(this);
    }

    private record Carrier(ScanResult scanResult) implements BackendProvider {
        @Override
        public BackendInfo info() {
            throw new BackendUnavailableException(scanResult.problem());
        }

        @Override
        public Backend open(BackendContext context) {
            throw new BackendUnavailableException(scanResult.problem());
        }
    }

    public ScanResult releasing(Runnable action) {
        return new ScanResult(name, source, provider, problem, action, copy);
    }

    ScanResult from(PluginCopy origin) {
        return new ScanResult(name, source, provider, problem, release, origin);
    }

    ScanResult withProblem(String text) {
        return new ScanResult(name, source, provider, text, release, copy);
    }
}
