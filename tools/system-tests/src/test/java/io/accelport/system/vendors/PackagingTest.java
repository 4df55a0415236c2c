package io.accelport.system.vendors;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.accelport.doubles.Vendor;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The same four jars pass {@code check} on their doubles, however they are installed. */
@Tag("slow")
@Tag("jdk25")
class PackagingTest {
    private static final List<String> PLUGINS = List.of("plugin-cuda", "plugin-hip", "plugin-bang", "plugin-npu");
    private static final List<String> SUPPORT = List.of("plugin-support", "jna-jpms", "asm");
    private static final List<String> CORE =
            List.of("spi", "registry", "allocator", "runtime", "slf4j-api", "slf4j-simple");

    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource(Plugin.BINDINGS)
    void onTheClassPath(String binding) throws Exception {
        passes(new CheckRun(binding), vendor -> "plugin-" + vendor.type());
    }

    @ParameterizedTest
    @MethodSource(Plugin.BINDINGS)
    void inAPluginFolderOfAnApplicationThatHasNoJna(String binding) throws Exception {
        Jars.copyInto(folder, PLUGINS);
        Jars.copyInto(folder.resolve("lib"), SUPPORT);

        passes(
                new CheckRun(binding).without(PLUGINS).without(SUPPORT),
                vendor -> folder.resolve("plugin-" + vendor.type() + ".jar").toString(),
                "--plugins",
                folder.toString());
    }

    @ParameterizedTest
    @MethodSource(Plugin.BINDINGS)
    void onTheModulePathWhereOnlyTheServiceBindsThem(String binding) throws Exception {
        List<String> modules =
                Stream.of(PLUGINS, SUPPORT, CORE).flatMap(List::stream).toList();
        Jars.copyInto(folder, modules);

        passes(
                new CheckRun(binding)
                        .without(modules)
                        .javaOptions("--module-path=" + folder, "--add-modules=io.accelport.runtime")
                        .javaOptions("--enable-native-access=io.accelport.spi,io.accelport.plugin.support,com.sun.jna"),
                vendor -> "io.accelport.plugin." + vendor.type());
    }

    private static void passes(CheckRun check, Function<Vendor, String> source, String... arguments) throws Exception {
        try (AllDoubles doubles = new AllDoubles(builder -> builder)) {
            CheckRun.Result result = doubles.servedTo(check).run(arguments);

            for (Vendor vendor : Vendor.values()) {
                JsonNode backend = result.backend(vendor);
                assertThat(backend.get("source").asText()).contains(source.apply(vendor));
                assertThat(backend.findValuesAsText("self_test"))
                        .as("%s", backend)
                        .containsExactly("passed", "passed");
                assertThat(backend.get("devices").findValuesAsText("name"))
                        .allMatch(name -> name.contains("test double"));
            }
            assertThat(result.status()).isZero();
            assertThat(result.errors()).isEmpty();
        }
    }
}
