package io.accelport.system.vendors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.NativeLibrary;
import io.accelport.cli.Main;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@Tag("slow")
@Tag("jdk25")
@EnabledOnOs(OS.LINUX)
class CheckSignalsTest {
    private static final Path JDK = Path.of(System.getProperty("java.home"));

    /** Takes a signal as an unguarded driver would, and then runs the command. */
    static final class Program {
        private static final int SIGFPE = 8;

        public static void main(String[] args) {
            NativeLibrary process = NativeLibrary.getProcess();
            process.getFunction("signal").invokePointer(new Object[] {SIGFPE, process.getFunction("getpid")});
            Main.main(new String[] {"check", "--device", "host:0"});
        }
    }

    private static String check(Map<String, String> environment, int expectedStatus) throws Exception {
        ProcessBuilder builder = new ProcessBuilder(
                        JDK.resolve("bin/java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Program.class.getName())
                .redirectErrorStream(true);
        builder.environment().putAll(environment);
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isEqualTo(expectedStatus);
        return output;
    }

    @Test
    void checkFailsAndNamesTheSignalTheLibraryAndTheRemedy() throws Exception {
        assertThat(check(Map.of(), 1))
                .containsPattern("host:0 failed: .*SIGFPE goes to .*libc[.]so.*libjsig")
                .doesNotContain("SIGSEGV");
    }

    @Test
    void withThatRemedyCheckPasses() throws Exception {
        assertThat(check(Map.of("LD_PRELOAD", JDK.resolve("lib/libjsig.so").toString()), 0))
                .containsPattern("host:0 .* passed");
    }
}
