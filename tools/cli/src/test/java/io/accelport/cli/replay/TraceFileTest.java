package io.accelport.cli.replay;

import static io.accelport.cli.CommandRun.accelport;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.accelport.cli.CommandRun;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TraceFileTest {
    private static final String CLEAN =
            "# café\na 0 3000000 0\na 1 700 1\nr 0 1\nf 0\na 2 3000000 0\ns 1\na 3 3000000 0\ne\nf 1\n";

    @TempDir
    Path folder;

    static Stream<Named<byte[]>> waysToSaveIt() throws IOException {
        ByteArrayOutputStream twoMembers = new ByteArrayOutputStream();
        twoMembers.write(Samples.gzip(CLEAN.substring(0, 25).getBytes(UTF_8)));
        twoMembers.write(Samples.gzip(CLEAN.substring(25).getBytes(UTF_8)));
        return Stream.of(
                named("byte-order mark", ("\ufeff" + CLEAN).getBytes(UTF_8)),
                named("CRLF", CLEAN.replace("\n", "\r\n").getBytes(UTF_8)),
                named("CR", CLEAN.replace("\n", "\r").getBytes(UTF_8)),
                named("tabs", CLEAN.replace(' ', '\t').getBytes(UTF_8)),
                named("no-break spaces", CLEAN.replace(' ', '\u00a0').getBytes(UTF_8)),
                named(
                        "blank lines and indents",
                        CLEAN.replace("\n", " \n\n \t\n  ").getBytes(UTF_8)),
                named("comments after events", CLEAN.replace("\n", " # f 9\n").getBytes(UTF_8)),
                named("no last line end", CLEAN.strip().getBytes(UTF_8)),
                named("Latin-1", CLEAN.getBytes(ISO_8859_1)),
                named("UTF-16 from PowerShell", ("\ufeff" + CLEAN).getBytes(UTF_16LE)),
                named("UTF-16, big-endian", CLEAN.getBytes(UTF_16)),
                named("UTF-16LE with no mark", CLEAN.getBytes(UTF_16LE)),
                named("UTF-16BE with no mark", CLEAN.getBytes(UTF_16BE)),
                named("IDs with gaps", CLEAN.replace("a 3 ", "a 9000000000 ").getBytes(UTF_8)),
                named("gzip under any name", Samples.gzip(CLEAN.getBytes(UTF_16))),
                named("two gzip files joined", twoMembers.toByteArray()));
    }

    @ParameterizedTest
    @MethodSource("waysToSaveIt")
    void howATraceIsSavedChangesNothing(byte[] saved) throws IOException {
        JsonNode expected = figures(replay(CLEAN.getBytes(UTF_8)));

        assertThat(expected.get("events").asLong()).isEqualTo(9);
        assertThat(figures(replay(saved))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            x 1                          | unknown event 'x'
            a,2,512,0                    | spaces or tabs separate its fields
            a 2 512                      | too few fields in 'a 2 512'; expected 'a ID BYTES STREAM'
            f 1 512                      | too many fields
            e 1                          | too many fields
            s                            | too few fields
            a 2 0 0                      | BYTES must be above 0
            a 2 -512 0                   | BYTES must be a whole number
            a 2 1,024 0                  | but is '1,024'
            a 2 1.5e3 0                  | but is '1.5e3'
            a 2 9223372036854775808 0    | BYTES is too large
            a two 512 0                  | ID must be a whole number
            r 1 -1                       | STREAM must be a whole number
            f 7                          | cannot free block 7: it was never allocated
            f 0                          | cannot free block 0: it was already freed
            r 0 1                        | cannot record a stream on block 0: it was already freed
            a 0 512 0                    | ID 0 was already used
            a 1 512 0                    | ID 1 is already in use
            """)
    void aMalformedLineGetsItsFileLineAndCause(String line, String cause) throws IOException {
        String message = replay("# head\r\na 0 512 0\r\n\r\na 1 512 0\r\nf 0\r\n" + line + "\r\ne\r\n")
                .refusal();

        assertThat(message).contains("sample.trace:6: ", cause);
    }

    @Test
    void runningOutOfMemoryDoesNotHideALaterMalformedLine() throws IOException {
        assertThat(replay("a 0 999999999999999 0\nf 1\n").refusal()).contains("sample.trace:2: ");
    }

    @Test
    void theLargestRequestRunsOutOfMemoryAndDoesNotOverflow() throws IOException {
        CommandRun run = replay("a 0 512 0\na 1 " + Long.MAX_VALUE + " 0\n");

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.json().get("oom_event").asLong()).isEqualTo(1);
    }

    @Test
    void gzipDataCutAnywhereIsRefused() throws IOException {
        byte[] whole = Samples.gzip(CLEAN.getBytes(UTF_8));
        for (int length = 2; length < whole.length; length++) {
            assertThat(replay(Arrays.copyOf(whole, length)).refusal()).contains("sample.trace", "truncated");
        }
    }

    @Test
    void gzipDataCutOrDamagedInALaterMemberIsRefused() throws IOException {
        byte[] first = Samples.gzip("a 0 512 0\n".getBytes(UTF_8));
        byte[] second = Samples.gzip("f 0\n".getBytes(UTF_8));
        byte[] whole = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, whole, first.length, second.length);
        for (int length = first.length + 1; length < whole.length; length++) {
            assertThat(replay(Arrays.copyOf(whole, length)).refusal()).contains("sample.trace", "the gzip data is");
        }
        whole[first.length + 1] ^= 1;
        assertThat(replay(whole).refusal()).contains("damaged");
    }

    @Test
    void aLongTraceCutShortGetsTheLineThatItEndsAt() throws IOException {
        byte[] whole = Files.readAllBytes(Samples.trace("lstm-train"));

        assertThat(replay(Arrays.copyOf(whole, whole.length / 2)).refusal())
                .containsPattern("sample.trace:\\d{5}: the gzip data is truncated");
    }

    @Test
    void aWrongGzipChecksumIsRefused() throws IOException {
        byte[] packed = Samples.gzip(CLEAN.getBytes(UTF_8));
        packed[packed.length - 6] ^= 1;

        assertThat(replay(packed).refusal()).contains("damaged");
    }

    @Test
    void aFileOfAnotherKindIsNamed() throws IOException {
        assertThat(replay("").refusal()).contains("holds no events");
        assertThat(replay("PK\003\004rest").refusal()).contains("zip archive");
        assertThat(replay("{\"segments\": []}").refusal()).contains("JSON");
        assertThat(replay(new byte[100]).refusal()).contains("binary data");
        assertThat(accelport("replay", folder.resolve("absent")).refusal()).contains("absent: no such file");
        assertThat(accelport("replay", folder).refusal()).contains(folder.toString(), "directory");
    }

    @Test
    void aTracePastALimitIsRefusedWithThatLimit() throws IOException {
        String streams = IntStream.range(0, 5000).mapToObj(i -> "s " + i + "\n").collect(Collectors.joining());

        assertThat(replay(streams).refusal()).contains(":4097: ", "4,096 streams");
        assertThat(replay("e\n#" + "x".repeat(70_000)).refusal()).contains(":2: ", "65,536 characters");
    }

    @Test
    void aLinesControlCharactersDoNotReachTheTerminal() throws IOException {
        assertThat(replay("\u001b[2J 1\n").refusal()).contains("\\u001b[2J").doesNotContain("\u001b");
    }

    private CommandRun replay(String trace) throws IOException {
        return replay(trace.getBytes(UTF_8));
    }

    private CommandRun replay(byte[] content) throws IOException {
        return accelport("replay", "--json", Files.write(folder.resolve("sample.trace"), content));
    }

    private static JsonNode figures(CommandRun run) {
        return ((ObjectNode) run.json()).without("ns_per_event");
    }
}
