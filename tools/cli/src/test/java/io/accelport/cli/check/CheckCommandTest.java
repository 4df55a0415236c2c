package io.accelport.cli.check;

import static io.accelport.cli.CommandRun.accelport;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.accelport.cli.CommandRun;
import io.accelport.plugin.sim.Simulator;
import io.accelport.runtime.Accelport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckCommandTest {
    private static JsonNode backend(CommandRun run, String key, String value) {
        for (JsonNode backend : run.json().get("backends")) {
            if (backend.get(key).asText().equals(value)) {
                return backend;
            }
        }
        throw new AssertionError("no backend with " + key + " " + value + " in " + run);
    }

    private static DeviceResult resultOn(Simulator.Builder model) {
        try (Accelport port = Accelport.open(
                options -> options.onlyGivenProviders().provider(model.build().provider()))) {
            DeviceResult result = DeviceResult.test(port.device("sim"));
            assertThat(port.openHandles()).isEmpty();
            return result;
        }
    }

    @Test
    void theHostPassesAndTheSimulatorIsLeftAlone() {
        CommandRun run = accelport("check", "--json");

        assertThat(run.status()).as("%s", run).isZero();
        JsonNode host = backend(run, "type", "host");
        assertThat(host.fieldNames()).toIterable().contains("type", "name", "version", "source", "state", "reason");
        assertThat(host.at("/devices/0/id").asText()).isEqualTo("host:0");
        assertThat(host.at("/devices/0/total_bytes").asLong()).isPositive();
        assertThat(host.at("/devices/0/self_test").asText()).isEqualTo("passed");
        assertThat(backend(run, "type", "sim").get("state").asText()).isEqualTo("standby");
    }

    @Test
    void theWorkloadPassesOnATinyDeviceAndFailsOnWrongBytes() {
        assertThat(resultOn(Simulator.builder().capacity(8 << 20)).failure()).isNull();
        DeviceResult wrong = resultOn(Simulator.builder().backed(false));
        assertThat(wrong.failure()).contains("sim:0 gave wrong bytes");
        assertThat(new CheckReport(List.of(), List.of(wrong), null).passed()).isFalse();
    }

    @Test
    void itSaysWhatMultipliesMatricesAndWhyNoLibraryDoes() {
        System.setProperty("accelport.host.blas_library", "/nowhere/libopenblas.so");
        try {
            CommandRun run = accelport("check", "--device", "host:0");
            assertThat(run.status()).isZero();
            assertThat(run.out())
                    .containsPattern("host:0 .* Java kernel .* passed")
                    .contains("Matrix products on host:0: Cannot find OpenBLAS");
        } finally {
            System.clearProperty("accelport.host.blas_library");
        }
        JsonNode simulated = backend(accelport("check", "--device", "sim:0", "--json"), "type", "sim")
                .at("/devices/0");
        assertThat(simulated.get("gemm").isNull()).isTrue();
        assertThat(simulated.get("gemm_reason").asText()).contains("cannot multiply");
        assertThat(simulated.get("self_test").asText()).isEqualTo("passed");
    }

    @Test
    void aBrokenJarIsNamedAndIsNoFailure(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("cut.jar"), "PK");
        CommandRun run = accelport("check", "--plugins", folder, "--device", "host:0");

        assertThat(run.status()).isZero();
        assertThat(run.out()).contains("cut.jar is broken", "truncated").containsPattern("host:0 .* passed");
    }

    @Test
    void anUnusableDeviceFailsTheCheckAndStillGivesTheReport() {
        for (String id : List.of("acme:0", "host:99")) {
            CommandRun run = accelport("check", "--device", id, "--json");
            assertThat(run.status()).isEqualTo(1);
            assertThat(run.err()).contains(id.substring(0, 4));
            assertThat(backend(run, "type", "host").get("devices")).isEmpty();
        }
    }

    @Test
    void badInputIsRefused(@TempDir Path folder) {
        assertThat(accelport("check", "--device", "host:x").refusal()).contains("not a device id");
        assertThat(accelport("check", "--plugins", folder.resolve("typo")).refusal())
                .contains("does not exist");
    }
}
