package io.accelport.cli.terminal;

import picocli.CommandLine.Option;

/** The {@code --json} flag, as a mixin. */
public final class JsonOption {
    @Option(names = "--json", description = "Print one JSON object, and nothing else, on standard output.")
    private boolean wanted;

    public boolean wanted() {
        return wanted;
    }
}
