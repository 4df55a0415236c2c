package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.kernel.LaunchShape;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The stream is behind a kernel that runs until the test lets it end. */
@Tag("jdk25")
class WaitingTest extends HostTest {
    private final CountDownLatch finish = new CountDownLatch(1);

    @BeforeEach
    void launch() {
        stream.launch(moduleOf(call -> Eventually.opens(finish)).kernel("work"), LaunchShape.grid(1));
    }

    @AfterEach
    void finish() {
        finish.countDown();
    }

    @Test
    void aJoinEndsWithACancellationATimeoutOrAnInterrupt() {
        CompletableFuture<Void> cancelled = stream.completion();
        Thread caller = Thread.currentThread();
        CompletableFuture<Void> cancelling = SimulatedTest.onNewThread(() -> {
            Eventually.holds(() -> caller.getState() == Thread.State.WAITING);
            cancelled.cancel(false);
        });
        assertThatThrownBy(cancelled::join).isInstanceOf(CancellationException.class);
        cancelling.join();

        assertThatThrownBy(stream.completion().orTimeout(1, TimeUnit.MILLISECONDS)::join)
                .hasCauseInstanceOf(TimeoutException.class);
        CompletableFuture<Void> patient = stream.completion();
        assertThatThrownBy(() -> patient.get(1, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
        caller.interrupt();
        assertThatThrownBy(patient::get).isInstanceOf(InterruptedException.class);

        finish();
        patient.join();
    }

    @Test
    void aVirtualThreadWaitsWithoutItsCarrier() {
        Java22.assume();
        DeviceBuffer buffer = stream.allocate(8);
        DeviceEvent event = stream.record();
        List<Runnable> waits = List.of(
                stream::synchronize,
                event::synchronize,
                device::synchronize,
                () -> stream.copy(buffer, new byte[8]),
                () -> stream.completion().join());
        List<CompletableFuture<Void>> waiting = new ArrayList<>();
        // More than the scheduler ever has carriers, even counting the ones that it adds for blocked threads.
        for (int i = 0; i < 300; i++) {
            waits.forEach(wait -> waiting.add(Java22.onVirtualThread(wait)));
        }

        Java22.onVirtualThread(() -> {}).join();
        assertThat(waiting).noneMatch(CompletableFuture::isDone);
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> thread.getName().startsWith("accelport-callback"))
                .hasSizeLessThan(40);

        finish();
        waiting.forEach(CompletableFuture::join);
    }
}
