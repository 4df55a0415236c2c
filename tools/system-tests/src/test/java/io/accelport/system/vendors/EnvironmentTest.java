package io.accelport.system.vendors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.runtime.Accelport;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** A program that needs only the host runs, with every plugin installed, whatever is wrong for the others. */
class EnvironmentTest {
    static final class Program {
        public static void main(String[] args) {
            try (Accelport port = Accelport.open()) {
                port.device("host:0").defaultStream().allocate(1024).close();
                port.settings().change("expandable_segments:True");
                port.device("host:0").defaultStream().allocate(30 << 20).close();
            }
        }
    }

    @Test
    void anotherVendorsBadVariableAndAJnaThatCannotLoadAreWarnings() throws Exception {
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Daccelport.binding=jna",
                "-Djna.nounpack=true",
                "-Djna.nosys=true",
                "-cp",
                System.getProperty("java.class.path"),
                Program.class.getName());
        builder.environment().keySet().removeIf(name -> name.endsWith("ALLOC_CONF"));
        builder.environment().put("PYTORCH_NPU_ALLOC_CONF", "max_split_size_mb:16");
        Process process = builder.redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);

        assertThat(process.waitFor()).as(output).isZero();
        assertThat(output).containsPattern("WARN.*PYTORCH_NPU_ALLOC_CONF");
        assertThat(output).containsPattern("WARN.*host:0 cannot map pages here.*jna.tmpdir");
    }
}
