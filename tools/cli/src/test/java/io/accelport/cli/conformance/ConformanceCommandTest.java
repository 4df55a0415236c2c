package io.accelport.cli.conformance;

import static io.accelport.cli.CommandRun.accelport;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.accelport.cli.CommandRun;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class ConformanceCommandTest {
    @TempDir
    static Path work;

    private static Path plugins;

    @BeforeAll
    static void buildPlugin() throws Exception {
        plugins = UnrulyPlugin.buildIn(work);
    }

    @AfterEach
    void leavesNoProcessAndNoCrashFile() {
        assertThat(ProcessHandle.current().descendants())
                .noneMatch(process -> process.info().commandLine().orElse("").contains("ChildMain"));
        assertThat(new File(".").list()).noneMatch(name -> name.startsWith("hs_err") || name.matches("core(\\.\\d+)?"));
    }

    @Test
    void theTableNamesTheDriverAndDevicesAndKeepsTheThreeResultsApart() {
        CommandRun run = acme("short", "--rules", "c1, C4,P1");

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.out())
                .containsSubsequence(
                        "acme: acme 1.0.0, from " + plugins.resolve("acme.jar"),
                        "Driver: Acme template (host memory, no hardware)",
                        "Device acme:0: Acme One, 1.00 GiB",
                        "C1    passed",
                        "C4    FAILED",
                        "P1    unsupported",
                        "Unsupported P1: The backend has no PinnedMemory capability.",
                        "FAILED on acme: C4 A copy within a device",
                        "Expected a copy between neighbouring ranges of one allocation to work, but byte 2001 is 0x",
                        "1 passed, 1 failed, 1 unsupported")
                .doesNotContain("chatter", "\tat ");
    }

    @ParameterizedTest
    @CsvSource({"crash, the JVM crashed with SIG", "exit, the JVM ended with status 0", "hang, it hung in copy"})
    void aPluginThatHangsOrEndsItsJvmCostsOneRule(String fault, String message) {
        // The rules around it take milliseconds, and the hang is for good.
        CommandRun run = acme(fault, "--rules", "C3,C4,C5", "--json", "--timeout", fault.equals("hang") ? 5 : 60);

        assertThat(run.status()).isEqualTo(1);
        JsonNode rules = run.json().get("rules");
        assertThat(rules.findValuesAsText("result")).containsExactly("passed", "failed", "passed");
        assertThat(rules.get(1).get("message").asText()).contains(message);
    }

    @ParameterizedTest
    @CsvSource({"absent, it is unavailable: No <card>", "crash-in-open, the JVM crashed"})
    void aBackendThatIsAskedForAndDoesNotOpenFailsEveryRule(String fault, String message) throws Exception {
        Path xml = work.resolve(fault).resolve("report.xml");

        CommandRun run = acme(fault, "--json", "--junit-xml", xml);

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.json().get("rules").findValuesAsText("result"))
                .hasSizeGreaterThan(100)
                .containsOnly("failed");
        assertThat(query(xml, "//testcase[1]/failure/@message")).contains(message);
    }

    @Test
    void withoutATypeItRunsTheActiveBackendsAndMentionsTheRest() throws IOException {
        Path folder = Files.createDirectory(work.resolve("mixed"));
        Files.copy(plugins.resolve("acme.jar"), folder.resolve("acme.jar"));
        Files.writeString(folder.resolve("torn.jar"), "PK");

        CommandRun run = accelport("conformance", "--plugins", folder, "--option", "fault=absent", "--rules", "L2");

        assertThat(run.status()).as(run.out()).isZero();
        assertThat(run.out())
                .contains(
                        "host: Host CPU",
                        "Not run: acme: acme 1.0.0 is unavailable. No <card>",
                        "Not run: torn.jar is broken.")
                .doesNotContain("sim:", "\033");
    }

    @Test
    void jsonAndXmlGiveTheSameCountsAndWhatTheRunWasMadeOn() throws Exception {
        Path xml = work.resolve("sim.xml");

        CommandRun run = accelport(
                "conformance",
                "--type",
                " SIM",
                "--option",
                "devices=2",
                "--rules",
                "G1,G2,G3,G4,G5,G6,G7,G8,G9,K1,K2,K3,K4,K5,K6,K7",
                "--json",
                "--junit-xml",
                xml);

        assertThat(run.status()).isZero();
        JsonNode report = run.json();
        assertThat(Stream.of("passed", "failed", "unsupported")
                        .map(key -> report.get(key).asInt()))
                .containsExactly(9, 0, 7);
        assertThat(report.get("rules").get(0).properties())
                .extracting(Map.Entry::getKey)
                .contains("id", "type", "result", "message");
        assertThat(report.at("/backends/0/driver").asText()).contains("no hardware");
        assertThat(report.at("/backends/0/devices/1/id").asText()).isEqualTo("sim:1");
        assertThat(query(xml, "concat(count(//testcase), ' ', count(//skipped), ' ', //testsuite/@skipped)"))
                .isEqualTo("16 7 7");
        assertThat(query(xml, "//property[@name='driver']/@value")).contains("no hardware");
    }

    @Test
    void reportsKeepWhatABackendLacksApartFromWhatCannotBeTestedAndMarkWhatIsProbabilistic() throws Exception {
        Path xml = work.resolve("apart.xml");

        CommandRun text = acme("none", "--rules", "G5,C1,C6,P1");
        JsonNode report = acme("none", "--rules", "G5,C1,C6,P1", "--json", "--junit-xml", xml)
                .json();

        assertThat(text.out())
                .containsSubsequence(
                        "G5    untested",
                        "C1    passed ",
                        "C6    passed*",
                        "P1    unsupported",
                        "* Probabilistic",
                        "Unsupported P1:",
                        "Not tested here G5: It needs 2 devices",
                        "2 passed, 0 failed, 1 unsupported, 1 untested");
        JsonNode rules = report.get("rules");
        assertThat(rules.findValuesAsText("result")).containsExactly("unsupported", "passed", "passed", "unsupported");
        assertThat(rules.findValuesAsText("reason")).containsExactly("not_tested_here", "", "", "lacks_capability");
        assertThat(rules.findValuesAsText("probabilistic")).containsExactly("false", "false", "true", "false");
        assertThat(Stream.of("unsupported", "lacks_capability", "not_tested_here")
                        .map(key -> report.get(key).asInt()))
                .containsExactly(2, 1, 1);
        assertThat(query(xml, "//testcase[1]/skipped/@message")).startsWith("Not tested here: ");
        assertThat(query(xml, "//property[@name='probabilistic']/@value")).isEqualTo("C6");
    }

    @Test
    void aGeneratedFailureComesWithItsSeedAndAProgramThatRunsAsItSays() throws Exception {
        JsonNode first = acme("tail", "--rules", "W2", "--json").json();
        String message = first.at("/rules/0/message").asText();

        CommandRun again =
                acme("tail", "--rules", "W2", "--seed", first.get("seed").asLong());

        assertThat(message).contains("of seed " + first.get("seed"), "point to rule C4");
        assertThat(again.status()).isEqualTo(1);
        assertThat(again.out())
                .contains(
                        message.substring(message.indexOf("That is"), message.indexOf(" to ")), "public class Repro {");
        Path source = Files.writeString(
                work.resolve("Repro.java"), first.at("/rules/0/program").asText());
        Process repro = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        UnrulyPlugin.spi() + File.pathSeparator + plugins.resolve("acme.jar"),
                        source.toString())
                .redirectErrorStream(true)
                .start();
        assertThat(repro.getInputStream())
                .asString(UTF_8)
                .containsPattern("AssertionError: Byte \\d+ of \\d+ is wrong");
        assertThat(repro.waitFor()).isEqualTo(1);
    }

    @Test
    void minutesLetASearchOutlastItsUsualProgramsAndTheTimeout() {
        JsonNode report = acme("none", "--rules", "W3", "--minutes", 0.25, "--timeout", 3, "--json")
                .json();

        assertThat(report.at("/rules/0/result").asText()).isEqualTo("passed");
        assertThat(report.at("/rules/0/ms").asLong()).isGreaterThanOrEqualTo(15_000);
    }

    @Test
    void badInputIsRefusedBeforeAnyRuleRuns() {
        assertThat(accelport("conformance", "--type", "acme").refusal())
                .contains("no backend has the type 'acme'", "host");
        assertThat(accelport("conformance", "--rules", "Z9").refusal()).contains("no rule or chapter 'Z9'");
        assertThat(accelport("conformance", "--plugins", work.resolve("nowhere"))
                        .refusal())
                .contains("does not exist");
        assertThat(accelport("conformance", "--timeout", 0).refusal()).contains("--timeout takes 1 to");
        assertThat(accelport("conformance", "--minutes", "NaN").refusal()).contains("--minutes takes 0 to");
        assertThat(accelport("conformance", "--minutes", 1, "--rules", "E").refusal())
                .contains("no rule of chapter W");
        assertThat(accelport("conformance", "--junit-xml", work).refusal()).contains("cannot write " + work);
    }

    private static CommandRun acme(String fault, Object... more) {
        return accelport(Stream.concat(
                        Stream.of("conformance", "--plugins", plugins, "--type", "acme", "--option", "fault=" + fault),
                        Stream.of(more))
                .toArray());
    }

    private static String query(Path xml, String expression) throws Exception {
        return XPathFactory.newInstance()
                .newXPath()
                .evaluate(
                        expression,
                        DocumentBuilderFactory.newInstance()
                                .newDocumentBuilder()
                                .parse(xml.toFile()));
    }
}
