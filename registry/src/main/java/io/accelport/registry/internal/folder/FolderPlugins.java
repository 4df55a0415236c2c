package io.accelport.registry.internal.folder;

import io.accelport.registry.BackendState;
import io.accelport.registry.internal.discovery.PluginFolder;
import io.accelport.registry.internal.discovery.ScanResult;
import io.accelport.registry.internal.table.Candidate;
import io.accelport.registry.internal.table.Registry;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.DeviceType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * The providers that came from one folder's jars. One thread at a time may call.
 *
 * <p>A jar that changes replaces what it held before. One that cannot be loaded, such as one that is half written, shows
 * in the report and replaces nothing. The active provider of a deleted jar serves on from its private copy for a grace
 * period, in which any new provider of its type replaces it; so removing the old jar first is as good as copying first.
 */
public final class FolderPlugins {
    private final PluginFolder folder;
    private final Registry<?> registry;
    private final long graceNanos;
    private final LongSupplier clock;
    private final Map<Path, Jar> jars = new HashMap<>();

    /** Providers whose jars are gone, and when that was noticed. */
    private final Map<Candidate, Long> leaving = new LinkedHashMap<>();

    private record Jar(FileStamp stamp, List<Candidate> candidates) {}

    /** Adds what is in the folder now to the registry, without opening any of it. */
    public FolderPlugins(PluginFolder folder, Registry<?> registry, Duration grace, LongSupplier clock) {
        this.folder = folder;
        this.registry = registry;
        this.graceNanos = grace.toNanos();
        this.clock = clock;
        folder.libraryProblems().forEach(registry::add);
        for (Path path : folder.jars()) {
            Jar jar = new Jar(FileStamp.of(path), new ArrayList<>());
            folder.load(path).forEach(scanResult -> jar.candidates().add(registry.add(scanResult)));
            jars.put(path, jar);
        }
    }

    /** Acts on whatever has changed since the last look. */
    public void rescan() {
        List<Path> present = folder.jars();
        jars.forEach((path, jar) -> {
            if (!present.contains(path)) {
                jar.candidates().forEach(this::dismiss);
            }
        });
        jars.keySet().retainAll(present);
        for (Path path : present) {
            // The stamp is taken before the copy, so a write during the copy shows as another change.
            FileStamp stamp = FileStamp.of(path);
            Jar known = jars.get(path);
            if (known == null || !known.stamp().equals(stamp)) {
                jars.put(path, new Jar(stamp, reload(path, known == null ? List.of() : known.candidates())));
            }
        }
        leaving.entrySet().removeIf(entry -> {
            boolean over = clock.getAsLong() - entry.getValue() >= graceNanos || !isActive(entry.getKey());
            if (over) {
                registry.remove(entry.getKey(), false);
            }
            return over;
        });
    }

    Path path() {
        return folder.path();
    }

    private List<Candidate> reload(Path path, List<Candidate> before) {
        List<Candidate> earlier = new ArrayList<>();
        for (Candidate candidate : before) {
            if (candidate.isUsable()) {
                earlier.add(candidate);
            } else {
                registry.remove(candidate, false);
            }
        }
        List<Candidate> now = new ArrayList<>();
        for (ScanResult scanResult : folder.load(path)) {
            now.add(install(scanResult, earlier));
        }
        if (now.stream().allMatch(Candidate::isUsable)) {
            earlier.forEach(this::dismiss);
        } else {
            now.addAll(earlier);
        }
        return now;
    }

    /** Installs a scan result, in place of an earlier provider of its type if there is one. That then leaves the list. */
    private Candidate install(ScanResult scanResult, List<Candidate> earlier) {
        Optional<DeviceType> type = typeOf(scanResult);
        Optional<Candidate> predecessor = Stream.concat(earlier.stream(), leaving.keySet().stream())
                .filter(it -> it.status().info().map(BackendInfo::type).equals(type))
                .findFirst();
        Candidate candidate = predecessor.isPresent()
                ? registry.replace(predecessor.get(), scanResult)
                : registry.install(scanResult);
        if (!candidate.isUsable()) {
            LoggerFactory.getLogger(FolderPlugins.class).warn("{}", candidate.status());
        } else if (predecessor.isPresent()) {
            earlier.remove(predecessor.get());
            leaving.remove(predecessor.get());
        }
        return candidate;
    }

    private static Optional<DeviceType> typeOf(ScanResult scanResult) {
        try {
            return Optional.ofNullable(scanResult.provider())
                    .map(BackendProvider::info)
                    .map(BackendInfo::type);
        } catch (RuntimeException | LinkageError reportedOnceInstalled) {
            return Optional.empty();
        }
    }

    private void dismiss(Candidate candidate) {
        if (isActive(candidate)) {
            leaving.put(candidate, clock.getAsLong());
        } else {
            registry.remove(candidate, false);
        }
    }

    private static boolean isActive(Candidate candidate) {
        return candidate.status().state() == BackendState.ACTIVE;
    }
}
