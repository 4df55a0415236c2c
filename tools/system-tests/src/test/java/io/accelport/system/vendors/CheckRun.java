package io.accelport.system.vendors;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.accelport.cli.Main;
import io.accelport.doubles.Vendor;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Runs {@code accelport check --json} in a JVM of its own, where the environment and the paths can be chosen. */
final class CheckRun {
    record Result(int status, JsonNode json, String errors) {
        JsonNode backend(Vendor vendor) {
            List<JsonNode> found = json.get("backends")
                    .valueStream()
                    .filter(backend -> backend.get("type").asText().equals(vendor.type()))
                    .toList();
            assertThat(found).as("%s in %s", vendor, json).hasSize(1);
            return found.get(0);
        }

        /** Expects the backend to be unavailable, and returns why. */
        String reason(Vendor vendor) {
            assertThat(backend(vendor).get("state").asText())
                    .as("%s", backend(vendor))
                    .isEqualTo("unavailable");
            return backend(vendor).get("reason").asText();
        }
    }

    private final Map<String, String> environment = new HashMap<>();
    private final List<String> javaOptions =
            new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "--enable-native-access=ALL-UNNAMED"));
    private final List<Path> classPath = new ArrayList<>(Jars.all());

    CheckRun(String binding) {
        environment.put("ACCELPORT_BINDING", binding);
        // The other backends would only make the run slower.
        without(List.of("plugin-host", "plugin-opencl"));
    }

    CheckRun library(Vendor vendor, Path library) {
        environment.put("ACCELPORT_" + vendor + "_LIBRARY", library.toString());
        return this;
    }

    CheckRun without(List<String> jars) {
        classPath.removeIf(entry -> jars.contains(Jars.nameOf(entry)));
        return this;
    }

    CheckRun javaOptions(String... options) {
        javaOptions.addAll(List.of(options));
        return this;
    }

    Result run(String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(javaOptions);
        command.add("-cp");
        command.add(classPath.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator)));
        command.addAll(List.of(Main.class.getName(), "check", "--json"));
        command.addAll(List.of(arguments));
        Path errors = Files.createTempFile("accelport-check", ".txt");
        try {
            ProcessBuilder builder = new ProcessBuilder(command).redirectError(errors.toFile());
            builder.environment().keySet().removeIf(name -> name.startsWith("ACCELPORT_"));
            builder.environment().putAll(environment);
            Process process = builder.start();
            byte[] output = process.getInputStream().readAllBytes();
            int status = process.waitFor();
            assertThat(output).as("%s", Files.readString(errors)).startsWith('{');
            // Whether progress is reported depends on the machine's speed.
            String complaints = Files.readString(errors).replaceAll("(?m)^testing \\S+\\R", "");
            return new Result(status, new ObjectMapper().readTree(output), complaints);
        } finally {
            Files.delete(errors);
        }
    }
}
