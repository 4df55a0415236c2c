package io.accelport.registry.internal.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CallCounterTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void nestedCallsAreInFlightUntilTheOutermostReturns(int depth) throws InterruptedException {
        CallCounter calls = new CallCounter();
        for (int i = 0; i < depth; i++) {
            calls.enter();
        }
        for (int i = 1; i < depth; i++) {
            calls.exit();
        }

        Thread waiter = new Thread(calls::awaitNone);
        waiter.start();
        boolean waited = false;
        while (waiter.isAlive() && !waited) {
            waited = waiter.getState() == Thread.State.TIMED_WAITING;
            LockSupport.parkNanos(10_000);
        }
        calls.exit();
        waiter.join();

        assertThat(waited).isTrue();
    }
}
