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
 * @param problem empty if there is a provider
 * @param release to be run once, when the provider's code is no longer needed
 */
public record ScanResult(
        String name, String source, @Nullable BackendProvider provider, String problem, Runnable release) {
    public static ScanResult of(BackendProvider provider, String source) {
        if (provider instanceof Unloadable carrier) {
            return carrier.scanResult();
        }
        return new ScanResult(provider.getClass().getName(), source, provider, "", () -> {});
    }

    public static ScanResult broken(String name, String source, String problem) {
        return new ScanResult(name, source, null, problem, () -> {});
    }

    /** Returns the provider or, for a broken scan result, a stand-in that {@link #of} turns back into it. */
    public BackendProvider asProvider() {
        return provider != null ? provider : new Unloadable(this);
    }

    private record Unloadable(ScanResult scanResult) implements BackendProvider {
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
        return new ScanResult(name, source, provider, problem, action);
    }
}
