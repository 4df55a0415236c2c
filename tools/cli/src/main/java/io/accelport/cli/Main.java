package io.accelport.cli;

import io.accelport.cli.check.CheckCommand;
import io.accelport.cli.compile.CompileCommand;
import io.accelport.cli.config.ConfigCommand;
import io.accelport.cli.conformance.ConformanceCommand;
import io.accelport.cli.replay.ReplayCommand;
import io.accelport.cli.terminal.Terminal;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.ScopeType;

/** The entry point, and the list of subcommands. */
@Command(
        name = "accelport",
        description = "One JVM API for accelerators.",
        mixinStandardHelpOptions = true,
        versionProvider = Version.class,
        scope = ScopeType.INHERIT,
        sortOptions = false,
        usageHelpWidth = 100,
        synopsisSubcommandLabel = "COMMAND",
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {"0:success", "1:a check failed, or a replay ran out of memory", "2:bad usage or input"})
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        runAndExit(terminal -> List.of(), args);
    }

    /** Runs the process's command line, with the subcommands of another module added. */
    public static void runAndExit(Function<Terminal, List<?>> moreCommands, String... args) {
        // The log's line for each backend that opens or closes would only clutter a command's output.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "warn");
        Terminal terminal = Terminal.ofProcess();
        System.exit(run(terminal, moreCommands.apply(terminal), args));
    }

    /** Runs one command line and returns its exit status. Never throws. */
    public static int run(Terminal terminal, String... args) {
        return run(terminal, List.of(), args);
    }

    /** As {@link #run(Terminal, String...)}, with the subcommands of another module added. */
    public static int run(Terminal terminal, List<?> moreCommands, String... args) {
        Failures failures = new Failures(terminal);
        try {
            CommandLine root = new CommandLine(new Main());
            moreCommands.forEach(root::addSubcommand);
            // Each subcommand takes the terminal in its constructor, and returns an ExitStatus from call().
            return root.addSubcommand(new CheckCommand(terminal))
                    .addSubcommand(new ConformanceCommand(terminal))
                    .addSubcommand(new ReplayCommand(terminal))
                    .addSubcommand(new ConfigCommand(terminal))
                    .addSubcommand(new CompileCommand(terminal))
                    .addSubcommand(new CompletionCommand(terminal, root))
                    .addSubcommand(new HelpCommand())
                    .setOut(terminal.out())
                    .setErr(terminal.err())
                    .setExpandAtFiles(false)
                    .setCaseInsensitiveEnumValuesAllowed(true)
                    .setParameterExceptionHandler((mistake, arguments) -> failures.reportUsage(mistake))
                    .setExecutionExceptionHandler((failure, command, parsed) -> failures.report(failure))
                    .execute(args);
        } catch (RuntimeException | Error failure) {
            return failures.report(failure);
        } finally {
            terminal.out().flush();
            terminal.err().flush();
        }
    }
}
