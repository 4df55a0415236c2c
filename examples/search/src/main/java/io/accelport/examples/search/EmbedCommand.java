package io.accelport.examples.search;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import io.accelport.langchain4j.AccelportEmbeddingModel;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Timeline;
import io.accelport.spi.BadArgumentException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Prints a vector for each line of a file. */
@Command(name = "embed", description = "Print all-MiniLM-L6-v2's vector for each line of a file.")
final class EmbedCommand implements Callable<Integer> {
    /** What the tokenizer drops: spaces, control characters and accents. */
    static final Pattern BLANK = Pattern.compile("[\\p{Z}\\p{Cc}\\p{Cf}\\p{Co}\\p{Mn}\\uFFFD]*");

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Mixin
    private DeviceOption device = new DeviceOption();

    @Mixin
    private EncodingOption encoding = new EncodingOption();

    @Option(
            names = "--json",
            description = "Print {\"vectors\": [[...], ...]}, and not a line of numbers for each vector.")
    private boolean json;

    @Option(names = "--skip-blank", description = "Leave out blank lines. Those at the end are always left out.")
    private boolean skipBlank;

    @Option(names = "--graphs", description = "Capture each batch as a graph, and replay it. The vectors are the same.")
    private boolean graphs;

    @Option(
            names = "--timeline",
            paramLabel = "FILE",
            description = "Write what the device did when, in the Chrome trace format that Perfetto opens.")
    private @Nullable Path timelineFile;

    @Parameters(paramLabel = "FILE")
    private Path file = Path.of("");

    @Override
    public Integer call() throws IOException {
        List<TextSegment> lines = readLines();
        List<Embedding> vectors;
        try (Writer trace = openTimelineFile();
                Accelport port = Accelport.open();
                AccelportEmbeddingModel model = AccelportEmbeddingModel.allMiniLmL6V2()
                        .graphs(graphs)
                        .build(device.choose(port, spec.commandLine().getErr()::println));
                Timeline timeline = trace == null ? null : port.recordTimeline()) {
            vectors = lines.isEmpty() ? List.of() : model.embedAll(lines).content();
            if (timeline != null && trace != null) {
                timeline.writeTo(trace);
                if (timeline.dropped() > 0) {
                    spec.commandLine()
                            .getErr()
                            .println("The timeline lacks the first " + timeline.dropped() + " calls.");
                }
            }
        }
        print(vectors, spec.commandLine().getOut());
        return 0;
    }

    /** Comes first, so that a wrong path is reported before the work and not after it. */
    private @Nullable Writer openTimelineFile() throws IOException {
        if (timelineFile == null) {
            return null;
        } else if (Files.isDirectory(timelineFile)) {
            throw new BadArgumentException(timelineFile + " is a folder. Give --timeline the name of a file.");
        } else if (Files.exists(timelineFile) && Files.isSameFile(timelineFile, file)) {
            throw new BadArgumentException("The timeline would overwrite " + file + ". Give --timeline another file.");
        }
        return Files.newBufferedWriter(timelineFile);
    }

    private List<TextSegment> readLines() throws IOException {
        if (Files.isDirectory(file)) {
            throw new BadArgumentException(file + " is a folder.");
        }
        List<TextSegment> lines = new ArrayList<>();
        try (InputStream bytes = Files.newInputStream(file);
                BufferedReader text = encoding.reader(bytes, CodingErrorAction.REPORT)) {
            int number = 0;
            for (String line = text.readLine(); line != null; line = text.readLine()) {
                number++;
                if (line.indexOf(0) >= 0) {
                    throw new BadArgumentException(
                            "Line " + number + " has a NUL character, so " + file + " " + encoding.advice());
                }
                if (!BLANK.matcher(line).matches()) {
                    lines.add(TextSegment.from(line));
                    // Dropping a line silently would pair each later line with the wrong vector.
                    if (lines.size() < number && !skipBlank) {
                        throw new BadArgumentException("Line " + lines.size() + " of " + file
                                + " is blank, and so has no vector. Remove it, or pass --skip-blank.");
                    }
                }
            }
        } catch (CharacterCodingException e) {
            throw new BadArgumentException(file + " " + encoding.advice(), e);
        }
        return lines;
    }

    private void print(List<Embedding> vectors, PrintWriter out) throws IOException {
        if (json) {
            new ObjectMapper()
                    .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
                    .writeValue(
                            out,
                            Map.of(
                                    "vectors",
                                    vectors.stream().map(Embedding::vector).toList()));
            out.println();
        } else {
            for (Embedding vector : vectors) {
                out.println(vector.vectorAsList().stream().map(String::valueOf).collect(Collectors.joining(" ")));
            }
        }
        out.flush();
    }
}
