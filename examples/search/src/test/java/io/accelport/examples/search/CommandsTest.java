package io.accelport.examples.search;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandsTest {
    @TempDir
    Path folder;

    private record Result(int status, String out, String err) {}

    private static Result run(Object... words) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = ModelExamples.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(Arrays.stream(words).map(String::valueOf).toArray(String[]::new));
        return new Result(status, out.toString(), err.toString());
    }

    private static void assertRefused(Result result, String reason) {
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).startsWith("error: ").contains(reason);
    }

    @Test
    void badInputIsNamed() throws IOException {
        assertRefused(run("search", folder, "why"), "no text in");
        assertRefused(run("search", folder.resolve("missing"), "why"), "no such file");
        assertRefused(run("search", folder, " "), "question is empty");
        assertRefused(run("embed", "--json", folder), "is a folder");
        Path file = folder.resolve("lines");
        assertRefused(run("embed", "--json", Files.writeString(file, "a\n\u00A0\n\nb\n")), "Line 2 of");
        assertRefused(run("embed", "--json", Files.writeString(file, "café\n", ISO_8859_1)), "--encoding");
        assertRefused(run("embed", "--json", Files.writeString(file, "no mark\n", UTF_16BE)), "--encoding");
        assertRefused(run("embed", Files.writeString(file, "tea\n"), "--timeline", file), "would overwrite");
        assertRefused(run("embed", file, "--timeline", folder), "is a folder");
        assertRefused(run("embed", file, "--timeline", folder.resolve("missing/t.json")), "no such file or folder");
        assertThat(file).hasContent("tea");
    }

    @Test
    @Tag("slow")
    void embedGivesTheSameVectorsAsAGraphAndShowsBothWaysOnATimeline() throws IOException {
        Path file = Files.writeString(folder.resolve("lines"), "Knead the dough.\ntea\nWalk the dog.\n");
        Path timeline = folder.resolve("timeline.json");
        Result launched = run("embed", "--device", "host:0", "--timeline", timeline, file);
        assertThat(launched.out().lines()).as(launched.err()).hasSize(3);
        assertThat(new ObjectMapper().readTree(timeline.toFile()).findValuesAsText("name"))
                .contains("host:0", "embed batch", "attention", "gemm", "softmax", "download")
                .doesNotContain("graph");

        assertThat(run("embed", "--device", "host:0", "--graphs", "--timeline", timeline, file))
                .isEqualTo(launched);
        assertThat(new ObjectMapper().readTree(timeline.toFile()).findValuesAsText("name"))
                .contains("capture", "graph")
                .doesNotContain("gemm");
    }

    @Test
    @Tag("slow")
    void embedGivesTheSameVectorsHoweverTheFileWasSaved() throws IOException {
        Path file = folder.resolve("lines");
        Result clean = run("embed", "--device", "host:0", "--json", Files.writeString(file, "café\ntea\n"));
        JsonNode vectors = new ObjectMapper().readTree(clean.out()).get("vectors");
        assertThat(vectors)
                .hasSize(2)
                .doesNotHaveDuplicates()
                .allSatisfy(vector -> assertThat(vector).hasSize(384));

        Files.writeString(file, "\uFEFFcafé\r\ntea\r\n\r\n", UTF_16BE);
        assertThat(run("embed", "--device", "host:0", "--json", file)).isEqualTo(clean);
        Files.writeString(file, "\ncafé\n\ntea", ISO_8859_1);
        assertThat(run("embed", file, "--device=host:0", "--json", "--skip-blank", "--encoding=windows-1252"))
                .isEqualTo(clean);
    }

    @Test
    void searchFindsAPassageThatSharesNoWordWithTheQuestion() throws IOException {
        Files.writeString(folder.resolve("a.txt"), "Preheat the oven, and knead the dough.");
        Files.writeString(folder.resolve("b.txt"), "\nPuppies need daily walks.\u001B[2J");
        Files.writeString(folder.resolve("c.txt"), "Interest rates rose again.");
        Result result = run("search", folder, "exercise for a dog", "--top", 1);

        assertThat(result.status()).as(result.err()).isZero();
        assertThat(result.err()).contains("100%", "3/3");
        assertThat(result.out().strip().lines())
                .satisfiesExactly(
                        line -> assertThat(line).startsWith(folder.resolve("b.txt") + ":2 ("),
                        line -> assertThat(line).isEqualTo("    Puppies need daily walks. [2J"));
    }
}
