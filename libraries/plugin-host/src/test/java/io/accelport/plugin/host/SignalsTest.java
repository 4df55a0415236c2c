package io.accelport.plugin.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import org.junit.jupiter.api.Test;

class SignalsTest {
    @Test
    void eachSignalRunsOnceWhenItsTicketIsDoneEvenAfterAnotherHasFailed() {
        AtomicLongArray progress = Progress.create();
        Signals signals = new Signals(progress);
        List<Long> fired = new ArrayList<>();
        signals.add(1, () -> {
            throw new IllegalStateException();
        });
        for (long ticket : new long[] {3, 1, 4, 2, 0}) {
            signals.add(ticket, () -> fired.add(ticket));
        }
        assertThat(fired).containsExactly(0L);

        Progress.finish(progress, 2);
        signals.fire();
        assertThat(fired).containsExactly(0L, 1L, 2L);

        Progress.finish(progress, 4);
        signals.fire();
        signals.fire();
        assertThat(fired).containsExactly(0L, 1L, 2L, 3L, 4L);
    }
}
