package io.accelport.plugin.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import io.accelport.spi.BackendContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Builds and opens small C libraries. */
final class Probes {
    private Probes() {}

    /** Returns the bindings that this JVM has. */
    static List<Binding> bindings() {
        return Runtime.version().feature() >= 22 ? List.of(Binding.values()) : List.of(Binding.JNA);
    }

    static Path build(Path library, int who) throws Exception {
        try (var source = Probes.class.getResourceAsStream("/probe.c")) {
            return compile(library, new String(source.readAllBytes(), UTF_8), "-DWHO=" + who);
        }
    }

    static Path compile(Path library, String source, String... flags) throws Exception {
        Files.createDirectories(library.getParent());
        Path file = Files.writeString(library.resolveSibling(library.getFileName() + ".c"), source);
        List<String> command =
                new ArrayList<>(List.of("cc", "-shared", "-fPIC", "-o", library.toString(), file.toString()));
        command.addAll(List.of(flags));
        Process compiler;
        try {
            compiler = new ProcessBuilder(command).redirectErrorStream(true).start();
        } catch (IOException e) {
            if ("true".equals(System.getenv("CI"))) {
                throw e;
            }
            return abort("There is no C compiler (cc).");
        }
        String output = new String(compiler.getInputStream().readAllBytes(), UTF_8);
        assertThat(compiler.waitFor()).as(output).isZero();
        return library;
    }

    static DriverLibrary open(Path library, Binding binding) {
        return LibrarySearch.of("probe", "the probe")
                .open(BackendContext.of(Map.of("library", library.toString(), "binding", binding.name())));
    }

    static boolean isMapped(Path library) throws IOException {
        return Files.readString(Path.of("/proc/self/maps")).contains(library.toString());
    }

    /** Runs a class's main method in a fresh JVM, and returns what it printed. */
    static String run(Class<?> main, Map<String, String> environment, String... options) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(List.of(options));
        command.add(main.getName());
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(environment);
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
