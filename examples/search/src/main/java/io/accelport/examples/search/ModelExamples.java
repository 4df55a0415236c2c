package io.accelport.examples.search;

import io.accelport.examples.Examples;
import picocli.CommandLine;

/** The entry point of {@code examples/run search} and {@code examples/run embed}. */
public final class ModelExamples {
    private ModelExamples() {}

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        return Examples.commandLine(new SearchCommand(), new EmbedCommand());
    }
}
