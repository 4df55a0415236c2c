package io.accelport.cli.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.spi.BackendProvider;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.spi.ToolProvider;

/** The vendor template as a jar, changed to misbehave as its option {@code fault} says. */
final class UnrulyPlugin {
    private static final String ON_OPEN = """
            System.out.print("a driver's chatter, with no line end");
            fault = context.option("fault").orElse("");
            switch (fault) {
                case "absent" -> throw new BackendUnavailableException("No <card> & no \\033[31m\\"driver\\".");
                case "crash-in-open" -> crash();
                default -> {}
            }
            return new Driver();
            """;

    /** Of the copy rules, only C4 makes a copy of 1001 bytes. */
    private static final String ON_COPY = """
            if (fault.equals("tail") && bytes > 1 << 20) {
                bytes &= -4;
            }
            if (bytes == 1001) {
                switch (fault) {
                    case "short" -> bytes--;
                    case "crash" -> crash();
                    case "exit" -> Runtime.getRuntime().halt(0);
                    case "hang" -> new java.util.concurrent.Semaphore(0).acquireUninterruptibly();
                    default -> {}
                }
            }
            """;

    private static final String MEMBERS = """
            static volatile String fault;

            static void crash() {
                // This word tells free where the allocation starts, so the C library is given a wild address.
                long address = HostMemory.allocate(8, 8);
                HostRegion.at(address - 8, 8).window(0, 8).putLong(0, 16);
                HostMemory.free(address);
            }
            """;

    private UnrulyPlugin() {}

    /** Returns the plugin folder. */
    static Path buildIn(Path work) throws Exception {
        Path main = Path.of(System.getProperty("accelport.root"), "examples/vendor-template/src/main");
        String source = Files.readString(main.resolve("java/com/acme/accelport/AcmeProvider.java"));
        source = replace(source, "return new Driver();", ON_OPEN);
        source = replace(source, "long target, long bytes) {", "long target, long bytes) {" + ON_COPY);
        source = replace(source, "private static final class", MEMBERS + "private static final class");
        Path file = Files.writeString(work.resolve("AcmeProvider.java"), source);
        Path classes = work.resolve("classes");
        Path folder = Files.createDirectory(work.resolve("plug ins"));
        run("javac", "-cp", spi(), "-d", classes, file);
        run("jar", "-cf", folder.resolve("acme.jar"), "-C", classes, ".", "-C", main.resolve("resources"), ".");
        return folder;
    }

    static Path spi() throws URISyntaxException {
        return Path.of(BackendProvider.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
    }

    private static String replace(String source, String old, String replacement) {
        assertThat(source).containsOnlyOnce(old);
        return source.replace(old, replacement);
    }

    private static void run(String tool, Object... arguments) {
        String[] words = Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new);
        assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, words))
                .isZero();
    }
}
