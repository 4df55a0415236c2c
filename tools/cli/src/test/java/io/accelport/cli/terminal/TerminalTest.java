package io.accelport.cli.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.DayOfWeek;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class TerminalTest {
    private static final long SECOND = 1_000_000_000L;

    @Test
    void aTableAlignsItsColumnsAndKeepsEachCellOnItsLine() {
        Table table = new Table("Name", "Size").alignRight(1).row("a\nb", 7).row("longer", 12345);

        assertThat(table.lines()).containsExactly("Name     Size", "a\\nb        7", "longer  12345");
    }

    @Test
    void jsonIsPlainAsciiWhateverTheValues() {
        String json =
                Json.write(Map.of("k", Arrays.asList("é\u001b", 1L << 40, null, Optional.empty(), DayOfWeek.MONDAY)));

        assertThat(json).isEqualToIgnoringWhitespace("{\"k\":[\"\\u00E9\\u001B\",1099511627776,null,null,\"monday\"]}");
    }

    @Test
    void progressIsSilentAtFirstAndThenSparing() {
        StringWriter err = new StringWriter();
        AtomicLong clock = new AtomicLong();
        try (Progress progress = new Progress(new PrintWriter(err), false, clock::get)) {
            for (int second = 0; second < 9; second++) {
                clock.set(second * SECOND);
                progress.update("at " + second);
            }
        }

        assertThat(err.toString().lines()).containsExactly("at 2", "at 7");
    }

    @Test
    void progressDrawnInPlaceIsWipedAtTheEnd() {
        StringWriter err = new StringWriter();
        AtomicLong clock = new AtomicLong();
        try (Progress progress = new Progress(new PrintWriter(err), true, clock::get)) {
            clock.set(3 * SECOND);
            progress.update("abc");
        }

        assertThat(err).hasToString("abc\r   \r");
    }
}
