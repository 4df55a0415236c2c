package io.accelport.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.spi.BackendProvider;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles the template against the SPI alone, finds it by its service file, and runs every rule on it. */
class VendorTemplateTest implements QuickConformance {
    private static final Path MAIN = Path.of(System.getProperty("accelport.root"), "examples/vendor-template/src/main");
    private static final Path SOURCE = MAIN.resolve("java/com/acme/accelport/AcmeProvider.java");
    private static final Set<String> ACCESSORS =
            Set.of("info", "devices", "memory", "driver", "count", "properties", "freeBytes");

    private static URLClassLoader loader;

    @BeforeAll
    static void compile(@TempDir Path classes) throws IOException, URISyntaxException {
        URL spi = BackendProvider.class.getProtectionDomain().getCodeSource().getLocation();
        String[] arguments = {
            "--release",
            "17",
            "-Xlint:all",
            "-Werror",
            "-cp",
            Path.of(spi.toURI()).toString(),
            "-d",
            classes.toString(),
            SOURCE.toString()
        };
        assertThat(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, arguments))
                .isZero();
        loader = new URLClassLoader(new URL[] {
            classes.toUri().toURL(), MAIN.resolve("resources").toUri().toURL()
        });
    }

    @AfterAll
    static void unload() throws IOException {
        loader.close();
    }

    @Override
    public BackendProvider provider() {
        return ServiceLoader.load(BackendProvider.class, loader).stream()
                .filter(provider -> provider.type().getClassLoader() == loader)
                .findFirst()
                .orElseThrow()
                .get();
    }

    @Test
    void itIsOneFileOfAtMostAHundredLinesAndEightMethodsBeyondAccessors() throws IOException {
        try (var files = Files.walk(MAIN.resolve("java"))) {
            assertThat(files.filter(Files::isRegularFile)).containsExactly(SOURCE);
        }
        assertThat(Files.readAllLines(SOURCE)).hasSizeLessThanOrEqualTo(100);
        assertThat(Arrays.stream(provider().getClass().getNestMembers())
                        .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
                        .filter(method -> !method.isSynthetic())
                        .map(Method::getName)
                        .filter(name -> !ACCESSORS.contains(name)))
                .contains("allocate")
                .hasSizeLessThanOrEqualTo(8);
        assertThat(provider().info().type().name()).isEqualTo("acme");
    }
}
