package io.accelport.cli;

import io.accelport.cli.terminal.BadInputException;
import io.accelport.cli.terminal.ExitStatus;
import io.accelport.cli.terminal.Terminal;
import io.accelport.cli.terminal.Text;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BadArgumentException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns whatever a command throws into one message and an exit status. */
final class Failures {
    private static final String DEBUG_VARIABLE = "ACCELPORT_DEBUG";

    private final Terminal terminal;

    Failures(Terminal terminal) {
        this.terminal = terminal;
    }

    int reportUsage(ParameterException mistake) {
        CommandLine command = mistake.getCommandLine();
        if (command.getParent() == null
                && command.getParseResult() != null
                && command.getParseResult().originalArgs().isEmpty()) {
            command.usage(terminal.err());
            return ExitStatus.BAD_INPUT;
        }
        String advice = "See '" + command.getCommandSpec().qualifiedName() + " --help'.";
        if (mistake instanceof UnmatchedArgumentException unmatched) {
            List<String> suggestions = unmatched.getSuggestions();
            if (!suggestions.isEmpty()) {
                advice = "Did you mean '" + suggestions.get(0) + "'? " + advice;
            }
        }
        terminal.error(Text.oneLine(String.valueOf(mistake.getMessage())) + "\n" + advice);
        return ExitStatus.BAD_INPUT;
    }

    int report(Throwable failure) {
        if (terminal.environment().containsKey(DEBUG_VARIABLE)) {
            failure.printStackTrace(terminal.err());
        }
        if (failure instanceof BadInputException || failure instanceof BadArgumentException) {
            terminal.error(String.valueOf(failure.getMessage()));
            return ExitStatus.BAD_INPUT;
        }
        if (failure instanceof OutOfMemoryError) {
            terminal.error(
                    "Java ran out of memory (" + failure.getMessage() + "). Give it more, as in JAVA_OPTS=-Xmx8g.");
            return ExitStatus.BAD_INPUT;
        }
        if (failure instanceof AccelportException) {
            terminal.error(String.valueOf(failure.getMessage()));
        } else {
            terminal.error("unexpected failure: " + failure + "\nSet " + DEBUG_VARIABLE + "=1 to see where.");
        }
        return ExitStatus.FAILED;
    }
}
