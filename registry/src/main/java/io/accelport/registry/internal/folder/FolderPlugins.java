package io.accelport.registry.internal.folder;

import io.accelport.registry.internal.discovery.PluginFolder;
import io.accelport.registry.internal.discovery.ScanResult;
import io.accelport.registry.internal.table.Candidate;
import io.accelport.registry.internal.table.Registry;
import io.accelport.registry.internal.table.Withdrawal;
import io.accelport.registry.internal.table.Withdrawal.Patience;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The providers that came from one folder's jars. One thread at a time may call.
 *
 * <p>A jar that changes replaces the providers that it had. A jar that cannot be loaded, such as one that is half
 * written, shows in the report and replaces nothing. The active provider of a deleted jar is {@linkplain Withdrawal
 * withdrawn}, so removing the old jar first is as good as copying first.
 */
public final class FolderPlugins {
    private static final Withdrawal DELETED = new Withdrawal("Its jar was deleted.", Patience.TIMED, null);
    private static final Withdrawal UPDATED = new Withdrawal("Its jar was replaced.", Patience.UNLIMITED, null);

    private final PluginFolder folder;
    private final Registry<?> registry;
    private final Map<Path, Jar> jars = new HashMap<>();

    /** A jar without a stamp has been deleted, and is remembered while its provider serves on. */
    private record Jar(@Nullable FileStamp stamp, List<Candidate> candidates) {}

    /** Adds what is in the folder now to the registry, without opening any of it. */
    public FolderPlugins(PluginFolder folder, Registry<?> registry) {
        this.folder = folder;
        this.registry = registry;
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
        jars.replaceAll((path, jar) -> {
            if (jar.stamp() == null || present.contains(path)) {
                return jar;
            }
            jar.candidates().forEach(candidate -> registry.withdraw(candidate, DELETED));
            return new Jar(null, jar.candidates());
        });
        jars.values()
                .removeIf(jar -> jar.stamp() == null
                        && jar.candidates().stream().noneMatch(it -> it.latest().isUsable()));
        for (Path path : present) {
            // The stamp is taken before the copy, so a write during the copy shows as another change.
            FileStamp stamp = FileStamp.of(path);
            Jar known = jars.get(path);
            if (known == null || !stamp.equals(known.stamp())) {
                List<Candidate> candidates = new ArrayList<>(known == null ? List.of() : known.candidates());
                jars.put(path, new Jar(stamp, candidates));
                reload(path, candidates, known != null && known.stamp() == null);
            }
        }
    }

    Path path() {
        return folder.path();
    }

    private void reload(Path path, List<Candidate> candidates, boolean wasDeleted) {
        candidates.removeIf(candidate -> {
            boolean failed = !candidate.latest().isUsable();
            if (failed) {
                registry.remove(candidate, false);
            } else if (wasDeleted) {
                registry.withdraw(candidate, UPDATED);
            }
            return failed;
        });
        List<Candidate> earlier = List.copyOf(candidates);
        List<ScanResult> left = new ArrayList<>(folder.load(path));
        boolean whole = true;
        try {
            while (!left.isEmpty()) {
                Candidate candidate = registry.update(earlier, left.remove(0));
                candidates.add(candidate);
                whole &= candidate.isUsable();
            }
        } finally {
            left.forEach(scanResult -> scanResult.release().run());
        }
        if (whole) {
            // What is still there is of a type that the jar no longer has.
            earlier.forEach(candidate -> registry.withdraw(candidate, DELETED));
        }
    }
}
