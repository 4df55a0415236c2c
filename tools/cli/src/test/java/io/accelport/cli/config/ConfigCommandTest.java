package io.accelport.cli.config;

import static io.accelport.cli.CommandRun.accelport;
import static io.accelport.cli.CommandRun.accelportWith;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.accelport.cli.CommandRun;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.ConfigParserHook;
import io.accelport.spi.SettingKey;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigCommandTest {
    @Test
    void valuesAreInTheirKeysOwnUnits() {
        JsonNode values = accelport("config", "--json", "large_segment_size_mb:40,roundup_power2_divisions:[2:4]")
                .json()
                .get("values");
        assertThat(values.get("max_non_split_rounding_mb")).hasToString("40");
        assertThat(values.get("max_split_size_mb").isNull()).isTrue();
        assertThat(values.get("expandable_segments")).hasToString("false");
        assertThat(values.get("roundup_power2_divisions")).hasToString("[4,4" + ",0".repeat(14) + "]");
    }

    @Test
    void stringsApplyInOrderAndEachValueShowsItsSource() {
        CommandRun run = accelport("config", "max_split_size_mb:64,expandable_segments:true", "host.backend=stitched");
        assertThat(run.out())
                .containsPattern("max_split_size_mb +no limit +default")
                .containsPattern("expandable_segments +True +argument 1")
                .containsPattern("host.backend +stitched +argument 2");
    }

    @Test
    void theEnvironmentIsReadAndAShadowedVariableIsNamed() {
        CommandRun run = accelportWith(
                Map.of("ACCELPORT_ALLOC_CONF", "max_split_size_mb:64", "PYTORCH_ALLOC_CONF", ""), "config", "--json");
        assertThat(run.json().at("/sources/max_split_size_mb").asText()).isEqualTo("ACCELPORT_ALLOC_CONF");
        assertThat(run.err()).contains("warning: PYTORCH_ALLOC_CONF is ignored");
    }

    @Test
    void aMistakeIsOneMessageWithItsPlace() {
        assertThat(accelport("config", "--json", "", "backend:native,max_split_size:64")
                        .refusal())
                .contains("argument 2, position 16", "Did you mean 'max_split_size_mb'?");
    }

    @Test
    void aPluginsKeysAreKnownWithoutOpeningIt(@TempDir Path folder) throws IOException {
        String classFile = Acme.class.getName().replace('.', '/') + ".class";
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(folder.resolve("acme.jar")));
                InputStream code = Acme.class.getResourceAsStream("/" + classFile)) {
            jar.putNextEntry(new JarEntry(classFile));
            code.transferTo(jar);
            jar.putNextEntry(new JarEntry("META-INF/services/" + BackendProvider.class.getName()));
            jar.write(Acme.class.getName().getBytes(StandardCharsets.UTF_8));
        }
        Files.writeString(folder.resolve("cut.jar"), "PK");
        CommandRun run = accelport("config", "--json", "--plugins", folder, "acme_lanes:8");
        assertThat(run.json().at("/values/acme.acme_lanes").asInt()).isEqualTo(8);
        assertThat(run.json().at("/values/acme_lanes").asInt()).isEqualTo(8);
        assertThat(run.err()).contains("cut.jar");
    }

    public static final class Acme implements BackendProvider {
        @Override
        public BackendInfo info() {
            return BackendInfo.builder(SPI_VERSION, "acme").build();
        }

        @Override
        public Backend open(BackendContext context) {
            throw new AssertionError("the driver was loaded");
        }

        @Override
        public ConfigParserHook configHook() {
            return () -> List.of(SettingKey.wholeNumber("acme_lanes", 1, 1, 16));
        }
    }
}
