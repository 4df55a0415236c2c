package io.accelport.registry.internal.discovery;

import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;
import org.jspecify.annotations.Nullable;

/** A provider, or the reason why something that should have been one is not. */
public final class ScanResult {
    private final String name;
    private final String source;
    private final @Nullable ProviderInstance instance;
    private final String problem;
    private final Runnable release;
    private final @Nullable PluginCopy copy;

    private ScanResult(
            String name,
            String source,
            @Nullable ProviderInstance instance,
            String problem,
            Runnable release,
            @Nullable PluginCopy copy) {
        this.name = name;
        this.source = source;
        this.instance = instance;
        this.problem = problem;
        this.release = release;
        this.copy = copy;
    }

    public static ScanResult of(BackendProvider provider, String source) {
        return provider instanceof Carrier carrier ? carrier.scanResult() : of(new ProviderInstance(provider), source);
    }

    static ScanResult of(ProviderInstance instance, String source) {
        return new ScanResult(instance.type().getName(), source, instance, "", () -> {}, null);
    }

    public static ScanResult broken(String name, String source, String problem) {
        return new ScanResult(name, source, null, problem, () -> {}, null);
    }

    /** Returns the provider's class, or the file that had none. */
    public String name() {
        return name;
    }

    public String source() {
        return source;
    }

    /** Tells whether {@link #provider} and {@link #problem} will first run the plugin's constructor. */
    public boolean awaitsCreation() {
        return instance != null && !instance.isCreated();
    }

    public @Nullable BackendProvider provider() {
        return instance == null ? null : instance.get();
    }

    /** Returns an empty text if the provider can be used. */
    public String problem() {
        return instance == null || instance.get() != null ? problem : instance.problem();
    }

    /** Returns what must be run once, when the provider's code is no longer needed. */
    public Runnable release() {
        return release;
    }

    /** Returns the private jar that the provider was loaded from, if any. */
    public @Nullable PluginCopy copy() {
        return copy;
    }

    @Nullable
    Class<?> type() {
        return instance == null ? null : instance.type();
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
        return new ScanResult(name, source, instance, problem, action, copy);
    }

    ScanResult from(PluginCopy origin) {
        return new ScanResult(name, source, instance, problem, release, origin);
    }

    ScanResult withProblem(String text) {
        return new ScanResult(name, source, instance, text, release, copy);
    }
}
