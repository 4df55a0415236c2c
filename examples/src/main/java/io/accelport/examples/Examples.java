package io.accelport.examples;

import io.accelport.examples.hotswap.HotSwapCommand;
import io.accelport.examples.pipeline.PipelineCommand;
import io.accelport.examples.roundtrip.RoundTrip;
import io.accelport.examples.transfer.Receive;
import io.accelport.examples.transfer.Send;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BadArgumentException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The entry point of {@code examples/run}, and the list of examples. */
@Command(
        name = "examples/run",
        synopsisSubcommandLabel = "NAME",
        footer = {
            "%nThese two download a model of 83 MB on first use:",
            "  search      Search the text files of a folder by meaning.",
            "  embed       Print a vector for each line of a file."
        },
        subcommands = {
            RoundTrip.class,
            PipelineCommand.class,
            Send.class,
            Receive.class,
            HotSwapCommand.class,
        })
public final class Examples {
    @CommandLine.Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    private Examples() {}

    public static void main(String[] args) {
        // The log's line for each backend that opens or closes would only clutter a command's output.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "warn");
        System.exit(commandLine().execute(args));
    }

    /** Returns the command line, with further examples. It exits with 2 for bad usage or input, and with 1 for any other failure. */
    public static CommandLine commandLine(Object... more) {
        CommandLine examples = new CommandLine(new Examples());
        for (Object example : more) {
            examples.addSubcommand(example);
        }
        return examples.setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    if (!(failure instanceof AccelportException || failure instanceof IOException)) {
                        throw failure;
                    }
                    command.getErr().println("error: " + describe(failure));
                    return failure instanceof BadArgumentException || failure instanceof FileSystemException ? 2 : 1;
                });
    }

    private static String describe(Exception failure) {
        if (failure instanceof FileSystemException file && file.getReason() == null) {
            return file.getFile() + ": "
                    + (file instanceof NoSuchFileException ? "no such file or folder" : "access denied");
        }
        return String.valueOf(failure.getMessage());
    }
}
