package io.accelport.cli.replay;

import io.accelport.allocator.Setting;
import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.allocator.internal.settings.AllocatorSettings;
import io.accelport.cli.replay.recording.Recording;
import io.accelport.cli.replay.recording.VendorRules;
import io.accelport.cli.replay.simulation.Replay;
import io.accelport.cli.replay.simulation.WorkloadReplay;
import io.accelport.cli.replay.workload.Workload;
import io.accelport.cli.terminal.Terminal;
import io.accelport.registry.internal.discovery.ScanResult;
import io.accelport.registry.internal.discovery.ServiceScan;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The four options that choose the allocator's settings and the device. Giving any makes a snapshot a what-if. */
final class WhatIf {
    private static final long DEFAULT_CAPACITY = 80L << 30;
    private static final long SMALLEST_SEGMENT = 2 << 20;

    /** How tables, ours included, write "no settings". */
    private static final Set<String> NO_SETTINGS = Set.of("-", "default");

    @Option(
            names = "--settings",
            paramLabel = "S",
            description = "Allocator settings, such as expandable_segments:True.")
    private @Nullable String settings;

    @Option(
            names = "--capacity",
            paramLabel = "BYTES",
            converter = Quantities.Capacity.class,
            description =
                    "The simulated device's size, such as 24GiB or 8e9. Default: the size that a recorded out-of-memory reveals, or else 80GiB.")
    private @Nullable Long capacity;

    @Option(
            names = "--fraction",
            paramLabel = "F",
            converter = Quantities.Fraction.class,
            description = "The share of the device that the allocator may hold, such as 0.8 or 80%%.")
    private @Nullable Double fraction;

    @Option(
            names = "--passes",
            paramLabel = "N",
            converter = Quantities.Passes.class,
            description = "Run the workload N times, freeing everything but keeping the cache in between.")
    private @Nullable Integer passes;

    boolean isAsked() {
        return settings != null || capacity != null || fraction != null || passes != null;
    }

    /** Refuses bad settings before a long file is read. */
    void check(Terminal terminal) {
        AllocatorSettings parsed = parse(settings());
        // The parser does not see --fraction, and would say that garbage collection lacks a fraction.
        parsed.warnings().stream()
                .filter(warning -> fraction() >= 1 || !warning.contains("fraction below 1"))
                .forEach(terminal::warn);
        parsed.values().stream()
                .filter(setting ->
                        setting.type().isPresent() && setting.source().isPresent())
                .map(Setting::key)
                .distinct()
                .filter(key -> parsed.warnings().stream().noneMatch(warning -> warning.contains(key + " is accepted")))
                .forEach(key -> terminal.warn("a replay ignores " + key + " where it is meant for one type of device"));
        if (capacity != null && capacity < SMALLEST_SEGMENT) {
            terminal.warn(
                    "a device of " + capacity + " bytes holds no segment; for gibibytes, write " + capacity + "GiB");
        }
    }

    void remarkOnRecordedSettings(Recording recording, Terminal terminal) {
        if (settings == null && !recording.settingsText().isEmpty()) {
            terminal.note("the snapshot was recorded with " + recording.settingsText()
                    + ", which a what-if uses only if --settings says so");
        }
    }

    /** Empty for the defaults. */
    String settings() {
        return settings == null || NO_SETTINGS.contains(settings.strip()) ? "" : settings.strip();
    }

    double fraction() {
        return fraction != null ? fraction : parse(settings()).cacheSettings().memoryFraction();
    }

    boolean namesCapacity() {
        return capacity != null;
    }

    /** The user's size, or else the recorded one. */
    long capacity(OptionalLong recorded) {
        return capacity != null ? capacity : recorded.orElse(DEFAULT_CAPACITY);
    }

    /** The settings may be others than the user's; the device and its fraction stay. */
    Replay replay(Workload workload, String tried, long size, VendorRules rules) {
        CacheSettings parsed = parse(tried).cacheSettings();
        CacheSettings limited = new CacheSettings(
                parsed.strategy(),
                parsed.maxSplitSize(),
                parsed.maxNonSplitRounding(),
                parsed.largeSegmentSize(),
                parsed.garbageCollectionThreshold(),
                parsed.roundUpDivisions(),
                parsed.expandableSegments(),
                fraction(),
                parsed.pinnedUseBackgroundThreads(),
                parsed.pinnedMaxRoundThreshold(),
                parsed.pinnedMaxCachedSize());
        return new WorkloadReplay(workload, limited, size, Objects.requireNonNullElse(passes, 1), rules);
    }

    /** The bundled vendors' keys are known, so that a string can be pasted from a real job. */
    private static AllocatorSettings parse(String text) {
        AllocatorSettings parsed = AllocatorSettings.load("--settings", text, new Properties(), Map.of());
        if (!text.isEmpty()) {
            ServiceScan.visibleTo(List.of(WhatIf.class.getClassLoader())).stream()
                    .map(ScanResult::provider)
                    .filter(Objects::nonNull)
                    .forEach(provider -> parsed.admit(provider.info().type(), provider.configHook()));
        }
        parsed.check();
        return parsed;
    }
}
