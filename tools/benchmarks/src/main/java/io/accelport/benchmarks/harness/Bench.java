package io.accelport.benchmarks.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The checkout and the machine that the comparisons run on. */
public record Bench(Path root) {
    /** Starts to describe a run of one JMH method, on JDK 17. */
    public Jmh jmh(Class<?> type, String method) {
        return new Jmh(this, type, method);
    }

    /** Returns a folder for build products and logs. */
    public Path scratch() {
        try {
            return Files.createDirectories(root.resolve("tools/benchmarks/target/scratch"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<Path> traces() {
        return filesIn(root.resolve("libraries/allocator/src/test/resources/oracle/traces"), ".trace.gz");
    }

    public Path java(int feature) {
        return jdk(feature).resolve("bin/java");
    }

    public Path jdk(int feature) {
        return findJdk(feature)
                .orElseThrow(() -> new CannotRunException(
                        "It needs JDK " + feature + ". Set JDK" + feature + "_HOME to its folder."));
    }

    /** Names the processor, the JDKs and the load as it is now. */
    public String describeMachine() {
        return String.format(
                Locale.ROOT,
                "%d cores (%s), %s on %s, JDK %s and %s. The load average was %.2f at the start.",
                Runtime.getRuntime().availableProcessors(),
                field(Path.of("/proc/cpuinfo"), "model name").orElse("an unknown processor"),
                System.getProperty("os.name"),
                System.getProperty("os.arch"),
                findJdk(17).flatMap(Bench::version).orElse("17 (missing)"),
                findJdk(25).flatMap(Bench::version).orElse("25 (missing)"),
                ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage());
    }

    /** Lists a folder in order of name. One that is missing is empty. */
    public static List<Path> filesIn(Path folder, String ending) {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(ending))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns a file's name up to its first dot. */
    public static String nameOf(Path file) {
        return String.valueOf(file.getFileName()).replaceFirst("\\..*", "");
    }

    private static Optional<Path> findJdk(int feature) {
        List<Path> homes = new ArrayList<>();
        Optional.ofNullable(System.getenv("JDK" + feature + "_HOME"))
                .map(Path::of)
                .ifPresent(homes::add);
        homes.add(Path.of(System.getProperty("java.home")));
        homes.addAll(filesIn(Path.of("/usr/lib/jvm"), ""));
        return homes.stream()
                .filter(home -> version(home).orElse("").matches(feature + "(\\D.*)?"))
                .findFirst();
    }

    private static Optional<String> version(Path jdk) {
        return field(jdk.resolve("release"), "JAVA_VERSION");
    }

    private static Optional<String> field(Path file, String key) {
        try (Stream<String> lines = Files.lines(file)) {
            return lines.map(line -> line.split("[:=]", 2))
                    .filter(parts -> parts.length == 2 && parts[0].strip().equals(key))
                    .map(parts -> parts[1].replace("\"", "").strip())
                    .findFirst();
        } catch (IOException missing) {
            return Optional.empty();
        }
    }
}
