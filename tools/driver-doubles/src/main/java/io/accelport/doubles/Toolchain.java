package io.accelport.doubles;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs the C compiler, and keeps object files under {@code target/} by the hash of what they were made from. */
final class Toolchain {
    private static final List<String> OPTIONS = List.of(
            "-std=gnu11", "-D_GNU_SOURCE", "-O2", "-fPIC", "-fno-strict-aliasing", "-Wall", "-Wextra", "-Werror");
    private static final Map<String, List<String>> OBJECTS = new HashMap<>();

    private Toolchain() {}

    /** Returns the object files of one folder of sources. */
    static synchronized List<String> objects(String folder, List<String> moreOptions) throws IOException {
        List<String> known = OBJECTS.get(folder + moreOptions);
        if (known != null) {
            return known;
        }
        List<String> arguments = new ArrayList<>(OPTIONS);
        arguments.addAll(moreOptions);
        Path cached = work("objects").resolve(folder + "-" + hash(folder, arguments));
        if (!Files.exists(cached)) {
            Path fresh = newFolder("objects");
            arguments.add("-c");
            arguments.addAll(files(sources().resolve(folder), ".c"));
            compile(fresh, arguments);
            publish(fresh, cached);
        }
        List<String> objects = files(cached, ".o");
        OBJECTS.put(folder + moreOptions, objects);
        return objects;
    }

    static void compile(Path folder, List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(Prerequisites.compiler().toString()));
        command.addAll(arguments);
        run(folder, command);
    }

    /** Returns all that the command printed. */
    static String run(Path folder, List<String> command) throws IOException {
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        int status = process.onExit().join().exitValue();
        if (status != 0) {
            throw new IOException(String.join(" ", command) + " ended with " + status + ":\n" + output);
        }
        return output;
    }

    static Path newFolder(String kind) throws IOException {
        return Files.createTempDirectory(work(kind), "");
    }

    static void delete(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }

    static Path sources() {
        return module().resolve("src/main/c");
    }

    private static Path work(String kind) throws IOException {
        return Files.createDirectories(module().resolve("target/doubles").resolve(kind));
    }

    static Path root() {
        return module().resolve("../..").normalize();
    }

    private static Path module() {
        String root = System.getProperty("accelport.root");
        if (root != null) {
            return Path.of(root, "tools", "driver-doubles").toAbsolutePath();
        }
        try {
            var location = Toolchain.class.getProtectionDomain().getCodeSource().getLocation();
            return Path.of(location.toURI()).resolve("../..").normalize();
        } catch (URISyntaxException e) {
            throw new IllegalStateException("Set the system property accelport.root to the checkout.", e);
        }
    }

    /** Another JVM may have built the same objects meanwhile. */
    private static void publish(Path fresh, Path cached) throws IOException {
        try {
            Files.move(fresh, cached, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            if (!Files.exists(cached)) {
                throw e;
            }
            delete(fresh);
        }
    }

    private static String hash(String folder, List<String> arguments) throws IOException {
        MessageDigest digest;
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
        digest.update((Prerequisites.compiler() + " " + arguments).getBytes(UTF_8));
        for (String file : files(sources(), ".h")) {
            digest.update(Files.readAllBytes(Path.of(file)));
        }
        for (String file : files(sources().resolve(folder), ".c")) {
            digest.update(Files.readAllBytes(Path.of(file)));
        }
        return HexFormat.of().formatHex(digest.digest(), 0, 8);
    }

    private static List<String> files(Path folder, String ending) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.map(Path::toString)
                    .filter(path -> path.endsWith(ending))
                    .sorted()
                    .toList();
        }
    }
}
