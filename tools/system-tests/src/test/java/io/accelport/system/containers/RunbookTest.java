package io.accelport.system.containers;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.doubles.Prerequisites;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows docs/runbook.md, word for word, in stock containers that use no network. */
@Tag("slow")
class RunbookTest {
    private static final Path ROOT = Path.of(System.getProperty("accelport.root"));
    private static final String UNKNOWN = "Command not found";
    private static final int ATTEMPTS = 200;

    private final Path stock = Prerequisites.containers();

    @TempDir
    Path home;

    private record Step(String command, List<Pattern> expected) {}

    @Test
    void inKaraf() throws Exception {
        shell("tar -xzf '" + stock.resolve("apache-karaf.tar.gz") + "' --strip-components=1");
        Path features = ROOT.resolve("integrations/osgi/target/karaf/features.xml");
        String version = "";
        for (MatchResult bundle : matches("mvn:(.*)/(.*)/(.*)</bundle>", Files.readString(features))) {
            version = bundle.group(3);
            copy(
                    jar(bundle.group(2) + "-" + Pattern.quote(version)),
                    inRepository(bundle.group(1), bundle.group(2), version, ".jar"));
        }
        copy(features, inRepository("io.accelport", "accelport-osgi", version, "-features.xml"));
        shell(blocks("sh").get(0));
        addReleasesAndChecker();

        try (Console karaf = new Console(home, home.resolve("bin/karaf").toString())) {
            follow(karaf, "karaf> ", "bundle:install -s file:checker.jar");

            String others = "accelport-opencl accelport-hip accelport-bang accelport-npu accelport-sim";
            karaf.run("feature:install " + others);
            check(karaf, step("accelport:backends", "(cuda)", "(opencl)", "(hip)", "(bang)", "(npu)", "(sim)"));
            check(karaf, step("checker:verdict", "every byte is right"));
            assertThat(karaf.run("accelport:backends")).doesNotContain("is broken");
        }
        assertThat(Files.readString(home.resolve("data/log/karaf.log")))
                .contains("took over the handles of", "was refused: It lacks its class");
    }

    @Test
    void inFelix() throws Exception {
        copy(stock.resolve("org.apache.felix.main.jar"), home.resolve("bin/org.apache.felix.main.jar"));
        followInGogo(blocks("properties").get(0), "conf/config.properties", "bin/org.apache.felix.main.jar");
    }

    @Test
    void inEquinox() throws Exception {
        copy(stock.resolve("org.eclipse.osgi.jar"), home.resolve("org.eclipse.osgi.jar"));
        followInGogo(blocks("properties").get(1), "configuration/config.ini", "org.eclipse.osgi.jar");
    }

    private void followInGogo(String configuration, String file, String launcher) throws Exception {
        Files.createDirectories(home.resolve(file).getParent());
        Files.writeString(home.resolve(file), configuration);
        for (MatchResult bundle : matches("bundles/([\\w.-]+)\\.jar", configuration)) {
            Path thirdParty = stock.resolve(bundle.group(1) + ".jar");
            copy(Files.exists(thirdParty) ? thirdParty : jar(bundle.group(1) + "-\\d.*"), home.resolve(bundle.group()));
        }
        addReleasesAndChecker();
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        try (Console gogo = new Console(home, java, "-jar", launcher)) {
            follow(gogo, "g! ", "felix:start file:checker.jar");
        }
    }

    /** The application starts after the first block, which installs Accelport. */
    private static void follow(Console console, String prompt, String startChecker) throws Exception {
        List<String> blocks =
                blocks("console").stream().filter(it -> it.startsWith(prompt)).toList();
        assertThat(blocks).hasSizeGreaterThan(1);
        for (String block : blocks) {
            for (String part : block.substring(prompt.length()).split("(?m)^" + Pattern.quote(prompt), -1)) {
                List<String> lines = part.lines().toList();
                check(console, step(lines.get(0), lines.subList(1, lines.size()).toArray(String[]::new)));
            }
            if (block.equals(blocks.get(0))) {
                console.run(startChecker);
            }
            check(console, step("checker:verdict", "every byte is right"));
        }
        assertThat(console.tcpSockets()).isEmpty();
    }

    private static Step step(String command, String... expected) {
        List<Pattern> patterns = new ArrayList<>();
        for (String line : expected) {
            patterns.add(Pattern.compile(Arrays.stream(line.split(" ?\\.\\.\\. ?", -1))
                    .map(Pattern::quote)
                    .collect(Collectors.joining(".*"))));
        }
        return new Step(command, patterns);
    }

    /**
     * A container starts and configures bundles on its own threads, so a command that only looks is repeated. So is one
     * that Karaf does not know yet, since its prompt appears before its own commands do.
     */
    private static void check(Console console, Step step) throws IOException, InterruptedException {
        boolean looks = step.command().matches("accelport:(backends|configuration)");
        String output = console.run(step.command());
        for (int i = 0; i < ATTEMPTS && (output.contains(UNKNOWN) || (looks && !shows(output, step))); i++) {
            Thread.sleep(100);
            output = console.run(step.command());
        }
        assertThat(shows(output, step)).as("%s printed:%n%s", step, output).isTrue();
        assertThat(output).doesNotContain("Error executing command", "gogo: ", UNKNOWN);
    }

    private static boolean shows(String output, Step step) {
        return step.expected().stream().allMatch(it -> it.matcher(output).find());
    }

    private void addReleasesAndChecker() throws IOException {
        for (String name : List.of("host-2", "host-3", "broken")) {
            Path release = copy(jar("accelport-plugin-host-\\d.*"), home.resolve("releases/" + name + ".jar"));
            String version = name.equals("broken") ? "9" : name.substring("host-".length());
            try (FileSystem zip = FileSystems.newFileSystem(release)) {
                Files.writeString(zip.getPath("io/accelport/plugin/host/version.txt"), version);
                Manifest manifest =
                        new Manifest(new ByteArrayInputStream(Files.readAllBytes(zip.getPath(JarFile.MANIFEST_NAME))));
                manifest.getMainAttributes().putValue("Bundle-Version", version);
                try (OutputStream out = Files.newOutputStream(zip.getPath(JarFile.MANIFEST_NAME))) {
                    manifest.write(out);
                }
                if (name.equals("broken")) {
                    Files.delete(zip.getPath("io/accelport/plugin/host/LinuxCalls.class"));
                }
            }
        }
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        manifest.getMainAttributes().putValue("Bundle-ManifestVersion", "2");
        manifest.getMainAttributes().putValue("Bundle-SymbolicName", "checker");
        manifest.getMainAttributes().putValue("Bundle-Activator", ByteChecker.class.getName());
        manifest.getMainAttributes().putValue("Import-Package", "org.osgi.framework,io.accelport.runtime");
        String entry = ByteChecker.class.getName().replace('.', '/') + ".class";
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(home.resolve("checker.jar")), manifest);
                InputStream bytes = ByteChecker.class.getResourceAsStream("/" + entry)) {
            jar.putNextEntry(new JarEntry(entry));
            bytes.transferTo(jar);
        }
    }

    private Path inRepository(String group, String artifact, String version, String ending) {
        return home.resolve(
                Path.of("system", group.replace('.', '/'), artifact, version, artifact + "-" + version + ending));
    }

    private void shell(String script) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder("bash", "-ec", script).directory(home.toFile());
        assertThat(builder.redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start()
                        .waitFor())
                .as(script)
                .isZero();
    }

    private static Path copy(Path from, Path to) throws IOException {
        Files.createDirectories(to.getParent());
        return Files.exists(to) ? to : Files.copy(from, to);
    }

    private static Path jar(String pattern) {
        Optional<Path> jar = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(Path::of)
                .filter(path -> String.valueOf(path.getFileName()).matches(pattern + "\\.jar"))
                .findFirst();
        return Prerequisites.require(jar, "a jar like " + pattern + " on its class path, as mvn verify builds");
    }

    private static List<String> blocks(String language) throws IOException {
        return matches("(?sm)^```" + language + "\\n(.*?)^```", Files.readString(ROOT.resolve("docs/runbook.md")))
                .stream()
                .map(match -> match.group(1))
                .toList();
    }

    private static List<MatchResult> matches(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().toList();
    }
}
