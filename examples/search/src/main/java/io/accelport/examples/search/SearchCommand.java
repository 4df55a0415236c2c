package io.accelport.examples.search;

import io.accelport.langchain4j.AccelportEmbeddingModel;
import io.accelport.lucene.DeviceVectorCache;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.spi.BadArgumentException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarStyle;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Finds the passages of a folder's text files that come closest to a question in meaning. */
@Command(name = "search", description = "Search the text files of a folder by meaning.")
final class SearchCommand implements Callable<Integer> {
    private static final int PASSAGES_PER_STEP = 64;
    private static final int BAR_WIDTH = 79;

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Mixin
    private DeviceOption deviceOption = new DeviceOption();

    @Mixin
    private EncodingOption encoding = new EncodingOption();

    @Option(names = "--top", paramLabel = "N", description = "How many passages to print; 3 by default.")
    private int top = 3;

    @Parameters(index = "0", paramLabel = "FOLDER")
    private Path folder = Path.of("");

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "QUESTION")
    private List<String> words = List.of();

    @Override
    public Integer call() throws IOException {
        String question = String.join(" ", words);
        if (EmbedCommand.BLANK.matcher(question).matches()) {
            throw new BadArgumentException("The question is empty.");
        }
        if (top < 1) {
            throw new BadArgumentException("--top is at least 1.");
        }
        List<Passage> passages = TextFolder.read(folder, encoding, this::note);
        if (passages.isEmpty()) {
            throw new BadArgumentException("There is no text in " + printable(folder.toString()) + ".");
        }
        try (Accelport port = Accelport.open()) {
            Device device = deviceOption.choose(port, this::note);
            try (AccelportEmbeddingModel model =
                            AccelportEmbeddingModel.allMiniLmL6V2().build(device);
                    DeviceVectorCache vectors = DeviceVectorCache.builder(port)
                            .device(device)
                            .minVectors(0)
                            .install();
                    PassageIndex index = new PassageIndex(model)) {
                addAll(passages, index, device);
                index.search(question, Math.min(top, passages.size())).forEach(this::print);
            }
        }
        return 0;
    }

    private void addAll(List<Passage> passages, PassageIndex index, Device device) throws IOException {
        PrintWriter err = spec.commandLine().getErr();
        try (ProgressBar bar = ProgressBar.builder()
                .setTaskName("Indexing on " + device)
                .setInitialMax(passages.size())
                .setStyle(ProgressBarStyle.ASCII)
                .setConsumer(new DelegatingProgressBarConsumer(
                        line -> err.append('\r').append(line).flush(), BAR_WIDTH))
                .build()) {
            for (int first = 0; first < passages.size(); first += PASSAGES_PER_STEP) {
                List<Passage> step = passages.subList(first, Math.min(passages.size(), first + PASSAGES_PER_STEP));
                index.add(step);
                bar.stepBy(step.size());
            }
        } finally {
            err.println();
        }
    }

    private void print(PassageIndex.Hit hit) {
        PrintWriter out = spec.commandLine().getOut();
        Passage passage = hit.passage();
        out.printf(
                Locale.ROOT,
                "%n%s:%d (%.2f)%n",
                printable(passage.file().toString()),
                passage.line(),
                hit.similarity());
        passage.text().lines().filter(line -> !line.isBlank()).forEach(line -> out.println("    " + printable(line)));
    }

    private void note(String message) {
        spec.commandLine().getErr().println(printable(message));
    }

    /** A file's contents and name must not reach the terminal as commands. */
    private static String printable(String text) {
        return text.replaceAll("\\p{Cc}", " ");
    }
}
