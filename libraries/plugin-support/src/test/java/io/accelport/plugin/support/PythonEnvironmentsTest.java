package io.accelport.plugin.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PythonEnvironmentsTest {
    @TempDir
    Path root;

    private String made(String folder) throws IOException {
        return Files.createDirectories(root.resolve(folder)).toString();
    }

    @Test
    void theActiveEnvironmentComesBeforeTheUsersAndTheInterpretersPackages() throws IOException {
        String inConda = made("conda/lib/python3.12/site-packages/acme/blas/lib");
        String onPythonPath = made("extra/acme/v13/lib");
        String ofUser = made("home/.local/lib/python3.9/site-packages/acme/blas/lib");
        String ofInterpreter = made("python/lib/python3/dist-packages/acme/blas/lib");
        Files.createFile(Path.of(made("python/bin"), "python3"));
        Map<String, String> variables = Map.of(
                "CONDA_PREFIX", made("conda"),
                "PYTHONPATH", made("extra"),
                "HOME", made("home"),
                "PATH", made("python/bin"));

        assertThat(PythonEnvironments.libraryFolders(variables, List.of("acme/blas/lib", "acme/v13/lib")))
                .containsExactly(made("conda/lib"), inConda, onPythonPath, ofUser, ofInterpreter);
    }

    @Test
    void theWorkingFolderIsNeverSearched() {
        assertThat(PythonEnvironments.libraryFolders(Map.of("PYTHONPATH", ".:", "CONDA_PREFIX", ""), List.of("src")))
                .isEmpty();
    }
}
