package io.accelport.doubles;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Links one private copy of a vendor's libraries over a core of its own.
 *
 * <p>Each core has a unique soname and symbol version, so two copies share nothing even if they are loaded into the
 * global scope. The vendor's libraries have no soname, so a search for the real driver never finds a loaded double.
 */
final class Linker {
    static final String MISSING_DEPENDENCY = "libaccelport-absent.so.1";

    private final Vendor vendor;
    private final Path folder;
    private final Path core;

    Linker(Vendor vendor, Path folder) {
        this.vendor = vendor;
        this.folder = folder;
        this.core = folder.resolve("libdouble-" + folder.getFileName() + ".so");
    }

    /** Returns the core, which has the control calls. */
    Path link(Map<String, Long> settings, Set<String> hidden, boolean dependencyMissing) throws IOException {
        share(core, Toolchain.objects("core", List.of()), "-Wl,--default-symver,-soname," + core.getFileName());
        Files.writeString(
                Path.of(core + ".settings"),
                settings.entrySet().stream()
                        .map(setting -> setting.getKey() + " " + setting.getValue() + "\n")
                        .collect(Collectors.joining()));
        Path script = Files.writeString(folder.resolve("exports"), versionScript(hidden));
        Path absent = folder.resolve(MISSING_DEPENDENCY);
        List<String> dependencies = new ArrayList<>(List.of("-Wl,--no-as-needed", core.toString()));
        if (dependencyMissing) {
            share(absent, List.of("-x", "c", "/dev/null"), "-Wl,-soname," + MISSING_DEPENDENCY);
            dependencies.add(absent.toString());
        }
        for (Vendor.Library library : vendor.libraries()) {
            List<String> inputs = new ArrayList<>();
            for (String sources : library.folders()) {
                inputs.addAll(Toolchain.objects(sources, Prerequisites.headerOptions(vendor)));
            }
            inputs.addAll(dependencies);
            share(folder.resolve(library.file()), inputs, "-Wl,-rpath,$ORIGIN,--version-script," + script);
        }
        Files.deleteIfExists(absent);
        return core;
    }

    private static String versionScript(Set<String> hidden) {
        return hidden.isEmpty() ? "{ global: *; };" : "{ global: *; local: " + String.join("; ", hidden) + "; };";
    }

    private void share(Path library, List<String> inputs, String option) throws IOException {
        List<String> arguments = new ArrayList<>(
                List.of("-shared", "-pthread", "-Wl,-Bsymbolic,-z,defs,-z,now", option, "-o", library.toString()));
        arguments.addAll(inputs);
        Toolchain.compile(folder, arguments);
    }
}
