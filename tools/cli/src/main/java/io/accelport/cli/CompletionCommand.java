package io.accelport.cli;

import io.accelport.cli.terminal.ExitStatus;
import io.accelport.cli.terminal.Terminal;
import java.util.concurrent.Callable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Prints the script that completes every subcommand and option. */
@Command(name = "completion", description = "Print a completion script for bash or zsh to source.")
final class CompletionCommand implements Callable<Integer> {
    private final Terminal terminal;
    private final CommandLine root;

    CompletionCommand(Terminal terminal, CommandLine root) {
        this.terminal = terminal;
        this.root = root;
    }

    @Override
    public Integer call() {
        terminal.out().print(AutoComplete.bash(root.getCommandName(), root));
        return ExitStatus.SUCCESS;
    }
}
