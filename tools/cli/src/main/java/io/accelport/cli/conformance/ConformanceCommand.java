package io.accelport.cli.conformance;

import io.accelport.cli.conformance.Providers.Found;
import io.accelport.cli.terminal.BadInputException;
import io.accelport.cli.terminal.ExitStatus;
import io.accelport.cli.terminal.JsonOption;
import io.accelport.cli.terminal.Progress;
import io.accelport.cli.terminal.Terminal;
import io.accelport.cli.terminal.Text;
import io.accelport.conformance.internal.rig.Effort;
import io.accelport.conformance.internal.rig.EffortProperties;
import io.accelport.conformance.internal.rules.Rule;
import io.accelport.conformance.internal.rules.Rules;
import io.accelport.conformance.internal.run.Verdict.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs the SPI's rules against backends, each in a JVM of its own. */
@Command(
        name = "conformance",
        header = "Run the SPI's rules against a backend.",
        description = {
            "Without --type it tests every backend that is active, and mentions the others.",
            "The rules run in another JVM, so a plugin that hangs or crashes costs one rule."
        },
        sortOptions = false)
public final class ConformanceCommand implements Callable<Integer> {
    private static final int LONGEST_TIMEOUT = 86_400;

    private final Terminal terminal;

    @Option(names = "--plugins", paramLabel = "DIR", description = "Also load the plugin jars in this folder.")
    private List<Path> pluginFolders = new ArrayList<>();

    @Option(names = "--type", paramLabel = "TYPE", description = "Test this backend alone. Without a device, it fails.")
    private @Nullable String type;

    @Option(names = "--rules", paramLabel = "LIST", description = "Run only these rules or chapters, as in E4,S.")
    private List<String> selection = new ArrayList<>();

    @Option(names = "--option", paramLabel = "NAME=VALUE", description = "Give the backend an option, as in devices=2.")
    private Map<String, String> options = new LinkedHashMap<>();

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "When a rule counts as hung (default: 30). Long rules get four times that.")
    private int timeoutSeconds = 30;

    @Option(
            names = "--memory-limit-mb",
            paramLabel = "MIB",
            description = "The most memory that a rule may take (default: half of what is free). "
                    + "At 8192 or less, the rules for sizes beyond 4 GiB do not run.")
    private int memoryMebibytes = Integer.MAX_VALUE;

    @Option(
            names = "--seed",
            paramLabel = "N",
            description = "Generate the programs of an earlier run again (default: a new seed).")
    private long seed = ThreadLocalRandom.current().nextInt(1_000_000_000);

    @Option(
            names = "--minutes",
            paramLabel = "N",
            description = "Go on generating programs for this long on each backend, and draw larger ones.")
    private double minutes;

    @Option(names = "--junit-xml", paramLabel = "FILE", description = "Also write the report as JUnit XML.")
    private @Nullable Path xmlFile;

    @Option(names = "--verbose", description = "Show the stack trace or the crash report of each failure.")
    private boolean verbose;

    @Mixin
    private final JsonOption json = new JsonOption();

    public ConformanceCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        if (timeoutSeconds < 1 || timeoutSeconds > LONGEST_TIMEOUT) {
            throw new BadInputException(
                    "--timeout takes 1 to " + LONGEST_TIMEOUT + " seconds, but is " + timeoutSeconds);
        }
        if (memoryMebibytes < 1) {
            throw new BadInputException("--memory-limit-mb takes 1 or more, but is " + memoryMebibytes);
        }
        List<Rule> rules = Rules.select(String.join(",", selection));
        if (!(minutes >= 0 && minutes <= Effort.MOST_MINUTES)) {
            throw new BadInputException("--minutes takes 0 to " + Effort.MOST_MINUTES + ", but is " + minutes);
        }
        if (minutes > 0 && Rules.generated(rules) == 0) {
            throw new BadInputException("--minutes is for generated programs, but --rules names no rule of chapter W.");
        }
        List<Found> providers = Providers.list(pluginFolders);
        String wanted = type == null ? null : knownType(type, providers);
        // A file that cannot be written is found out now, and an earlier report cannot be taken for this run's.
        writeXml("");

        List<BackendRun> runs = run(rules, providers, wanted);
        if (json.wanted()) {
            terminal.printJson(JsonReport.of(runs, seed));
        } else {
            new TextReport(terminal, verbose).print(runs, seed);
        }
        writeXml(XmlReport.of(runs, seed));
        if (runs.stream().allMatch(run -> run.outcomes().isEmpty())) {
            terminal.error("no backend could be tested");
            return ExitStatus.FAILED;
        }
        return BackendRun.count(runs, Result.FAILED) == 0 ? ExitStatus.SUCCESS : ExitStatus.FAILED;
    }

    private List<BackendRun> run(List<Rule> rules, List<Found> providers, @Nullable String wanted) {
        List<BackendRun> runs = new ArrayList<>();
        try (Progress progress = terminal.progress()) {
            Certification certification = new Certification(
                    rules,
                    options,
                    Duration.ofSeconds(timeoutSeconds),
                    (long) memoryMebibytes << 20,
                    Effort.of(seed, EffortProperties.share(1), minutes, Rules.generated(rules)),
                    progress);
            for (String each : wanted == null ? types(providers) : List.of(wanted)) {
                List<Found> ofType = providers.stream()
                        .filter(provider -> provider.type().orElse("").equals(each))
                        .toList();
                if (wanted != null
                        || !ofType.get(0).status().info().orElseThrow().onlyOnRequest()) {
                    runs.addAll(certification.ofType(ofType, wanted != null));
                }
            }
        }
        // A jar that cannot be loaded may well be the one that was meant.
        providers.stream().filter(it -> it.type().isEmpty()).forEach(it -> runs.add(Certification.mention(it)));
        return runs;
    }

    private static List<String> types(List<Found> providers) {
        return providers.stream().flatMap(it -> it.type().stream()).distinct().toList();
    }

    private static String knownType(String typed, List<Found> providers) {
        String name = typed.strip().toLowerCase(Locale.ROOT);
        if (types(providers).contains(name)) {
            return name;
        }
        StringBuilder message = new StringBuilder("no backend has the type " + Text.quote(typed) + ". The types are "
                + String.join(", ", types(providers)) + ".");
        providers.stream()
                .filter(it -> it.type().isEmpty())
                .forEach(it ->
                        message.append('\n').append(Text.oneLine(it.status().reason())));
        throw new BadInputException(message.toString());
    }

    private void writeXml(String text) {
        Path file = xmlFile;
        if (file != null) {
            try {
                Path folder = file.toAbsolutePath().getParent();
                if (folder != null && !Files.exists(folder)) {
                    Files.createDirectories(folder);
                }
                Files.writeString(file, text);
            } catch (IOException e) {
                throw BadInputException.cannot("write", file, e);
            }
        }
    }
}
