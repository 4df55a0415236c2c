package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.spi.BackendProvider;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;

/** Builds a plugin as a vendor would: with the JDK's tools, against the SPI alone. */
final class PluginClasses {
    private final Path sources;
    private final Path classes;
    private final List<String> files = new ArrayList<>();

    PluginClasses(Path scratch) throws IOException {
        sources = Files.createTempDirectory(scratch, "sources");
        classes = Files.createTempDirectory(scratch, "classes");
    }

    static Path locationOf(Class<?> type) {
        try {
            return Path.of(
                    type.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Adds a provider in the package {@code acme}, whose backend has one device and can be described but not used. */
    PluginClasses provider(String name, String info, String extras) throws IOException {
        return file(name, """
                package acme;
                import io.accelport.spi.*;
                public class NAME HEADER implements BackendProvider, Backend, DeviceGuardProvider {
                    MEMBERS
                    public BackendInfo info() { return BackendInfo.builder(INFO.build(); }
                    public Backend open(BackendContext context) { return this; }
                    public DeviceGuardProvider devices() { return this; }
                    public AllocatorHooks memory() {
                        return (AllocatorHooks) java.lang.reflect.Proxy.newProxyInstance(
                                getClass().getClassLoader(), new Class<?>[] {AllocatorHooks.class}, (p, m, a) -> null);
                    }
                    public int count() { return 1; }
                    public DeviceProperties properties(int device) { return DeviceProperties.of(info().version(), 1); }
                    public long bind(int device) { return 0; }
                    public void restore(long token) {}
                }
                """.replace("NAME", name)
                .replace("INFO", info)
                .replace("HEADER", extras.startsWith("extends") ? extras : "")
                .replace("MEMBERS", extras.startsWith("extends") ? "" : extras));
    }

    PluginClasses provider(String name, String type) throws IOException {
        return provider(name, "SPI_VERSION, \"" + type + "\")", "");
    }

    PluginClasses file(String name, String source) throws IOException {
        files.add(Files.writeString(sources.resolve(name + ".java"), source).toString());
        return this;
    }

    /** Compiles, lists the providers in a service file, and returns the folder of classes. */
    Path compile(String... providers) throws IOException {
        boolean module = Files.exists(sources.resolve("module-info.java"));
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", classes.toString()));
        arguments.addAll(
                List.of(module ? "-p" : "-cp", locationOf(BackendProvider.class).toString()));
        arguments.addAll(files);
        run("javac", arguments.toArray(String[]::new));
        if (providers.length > 0) {
            Path services = Files.createDirectories(classes.resolve("META-INF/services"));
            Files.write(services.resolve(BackendProvider.class.getName()), List.of(providers));
        }
        return classes;
    }

    Path jar(Path jar, String... providers) throws IOException {
        run("jar", "cf", jar.toString(), "-C", compile(providers).toString(), ".");
        return jar;
    }

    private static void run(String tool, String... arguments) {
        assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }
}
