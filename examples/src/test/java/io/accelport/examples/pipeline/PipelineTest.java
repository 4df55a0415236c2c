package io.accelport.examples.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.examples.Examples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PipelineTest {
    @TempDir
    Path folder;

    private static int pipeline(String device, Path in, Path out) {
        return Examples.commandLine().execute("pipeline", "--device", device, in.toString(), out.toString());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 8 << 20, (41 << 20) + 5})
    void everyByteIsInvertedOnTheHost(int size) throws IOException {
        assertInverts("host:0", size);
    }

    private void assertInverts(String device, int size) throws IOException {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        Path in = Files.write(folder.resolve("in"), bytes);
        Path out = Files.write(folder.resolve("out"), new byte[100]);

        assertThat(pipeline(device, in, out)).isZero();

        for (int i = 0; i < size; i++) {
            bytes[i] = (byte) ~bytes[i];
        }
        assertThat(Arrays.mismatch(Files.readAllBytes(out), bytes)).isEqualTo(-1);
    }

    @Test
    void aMistakeLeavesTheOutputAlone() throws IOException {
        Path out = Files.writeString(folder.resolve("out"), "precious");

        assertThat(pipeline("host:0", out, out)).isEqualTo(2);
        assertThat(pipeline("host:0", folder.resolve("typo"), out)).isEqualTo(2);
        assertThat(pipeline("sim:0", Files.createFile(folder.resolve("in")), out))
                .isEqualTo(1);

        assertThat(out).hasContent("precious");
    }
}
