package io.accelport.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.internal.Failures;
import io.accelport.spi.internal.LimitedExecutor;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlumbingTest {
    @Test
    void aCleanUpKeepsEveryFailure() {
        Failures failures = new Failures();
        for (int step = 0; step < 20; step++) {
            failures.add(new DriverException("step " + step));
        }
        assertThatThrownBy(failures::throwIfAny)
                .hasMessage("step 0")
                .satisfies(first -> assertThat(first.getSuppressed()).hasSize(19));
    }

    @Test
    void aLimitedExecutorTakesFewThreadsAndGoesOnInOrderPastAFailure() {
        List<Runnable> threads = new ArrayList<>();
        List<Object> seen = new ArrayList<>();
        LimitedExecutor executor = new LimitedExecutor(threads::add, 2, failure -> seen.add(failure.getMessage()));
        executor.execute(() -> seen.add(1));
        executor.execute(() -> {
            throw new AssertionError("two");
        });
        executor.execute(() -> seen.add(3));
        assertThat(threads).hasSize(2);
        assertThat(executor.queued()).isEqualTo(3);

        threads.forEach(Runnable::run);

        assertThat(seen).containsExactly(1, "two", 3);
    }
}
