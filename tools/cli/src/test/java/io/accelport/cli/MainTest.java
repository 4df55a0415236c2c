package io.accelport.cli;

import static io.accelport.cli.CommandRun.accelport;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MainTest {
    @Test
    void helpGoesToStandardOutput() {
        CommandRun run = accelport("--help");

        assertThat(run.status()).isZero();
        assertThat(run.out()).contains("Usage: accelport", "Exit status");
        assertThat(run.err()).isEmpty();
    }

    @Test
    void noCommandIsBadUsageAndListsTheCommands() {
        CommandRun run = accelport();

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.out()).isEmpty();
        assertThat(run.err()).contains("Commands:");
    }

    @Test
    void aMistypedCommandGetsASuggestion() {
        assertThat(accelport("helpp").refusal()).contains("'helpp'", "Did you mean 'help'?");
    }

    @Test
    void anArgumentCannotSteerTheTerminal() {
        assertThat(accelport("\u001b[2Jx\ny").refusal())
                .contains("\\u001b[2Jx\\ny")
                .doesNotContain("\u001b");
    }
}
