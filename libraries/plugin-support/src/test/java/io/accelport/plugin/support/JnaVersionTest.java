package io.accelport.plugin.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Native;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendUnavailableException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JnaVersionTest {
    static final class Open {
        public static void main(String[] args) {
            try {
                DriverLibrary.openC(BackendContext.of(Map.of("binding", "jna"))).close();
            } catch (BackendUnavailableException e) {
                System.out.println(e.getMessage());
            }
        }
    }

    @Test
    void aJnaThatIsTooOldIsNamedWithItsVersionItsJarAndTheVersionNeeded(@TempDir Path folder) throws Exception {
        Path current = Path.of(
                Native.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        Path old = Files.copy(current, folder.resolve("old-jna.jar"));
        try (FileSystem jar = FileSystems.newFileSystem(old)) {
            Files.delete(jar.getPath("com/sun/jna/SymbolProvider.class"));
            Files.writeString(jar.getPath("META-INF/MANIFEST.MF"), "Implementation-Version: 5.9.0\n");
        }
        String classPath = System.getProperty("java.class.path").replace(current.toString(), old.toString());

        assertThat(Probes.run(Open.class, Map.of(), "-cp", classPath))
                .contains("need JNA 5.13.0 or later", "has 5.9.0 in", "old-jna.jar");
    }
}
