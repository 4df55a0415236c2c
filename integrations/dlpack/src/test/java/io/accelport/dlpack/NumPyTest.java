package io.accelport.dlpack;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class NumPyTest {
    /** In a JVM of its own, since an interpreter cannot be unloaded and a mistake here is a crash. */
    @Test
    void realNumPyTakesAndGivesTensorsInBothForms() throws Exception {
        Path library = Tools.require("lib/libpython3.12.so");
        ProcessBuilder child = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                NumPyExchange.class.getName(),
                library.toString());
        child.environment().keySet().removeIf(name -> name.startsWith("PYTHON"));
        child.environment().put("PYTHONHOME", library.getParent().getParent().toString());
        child.environment().put("PYTHONNOUSERSITE", "1");

        assertThat(Tools.run(child).lines()).contains("LEGACY passed", "VERSIONED passed");
    }
}
