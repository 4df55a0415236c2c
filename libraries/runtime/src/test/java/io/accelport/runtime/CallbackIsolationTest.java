package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.allocator.internal.cache.TrackerQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CallbackIsolationTest extends SimulatedTest {
    private final CountDownLatch unblock = new CountDownLatch(1);

    @AfterEach
    void unblock() {
        unblock.countDown();
    }

    private void block() {
        Eventually.opens(unblock);
    }

    private void borrowAndClose(Runnable release) {
        DeviceStream stream = device.defaultStream();
        stream.borrow(stream.allocate(64).address(), 64, release).close();
    }

    @Test
    void listenersThatDoNotBlockHearInTheOrderOfTheirRegistration() {
        sim = simulator(model -> model);
        openEmpty(options -> {});
        List<Integer> heard = new CopyOnWriteArrayList<>();
        IntStream.range(0, 10)
                .forEach(listener -> port.onBackendEvent(event -> {
                    heard.add(listener);
                }));
        port.install(sim.provider());
        port.device("sim:0");

        Eventually.holds(() -> heard.size() == 10);
        assertThat(heard).isSorted();
    }

    @Test
    void aBlockedListenerHoldsUpNeitherAnotherListenerNorARelease() {
        open();
        CountDownLatch others = new CountDownLatch(2);
        port.onBackendEvent(event -> block());
        port.onBackendEvent(event -> others.countDown());

        port.install(sim.provider("2"));
        borrowAndClose(others::countDown);

        Eventually.opens(others);
    }

    @Test
    void aBlockedReleaseActionIsPassedByTheNext() {
        open();
        CountDownLatch next = new CountDownLatch(1);
        borrowAndClose(this::block);
        borrowAndClose(next::countDown);
        Eventually.opens(next);
    }

    @Test
    void blockedStagesTakeABoundedNumberOfThreadsAndHoldUpNoWaiter() throws Exception {
        open();
        DeviceStream stream = pausedStream();
        List<CompletableFuture<Void>> stages = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            stages.add(stream.completion().thenRun(this::block));
        }
        sim.resumeAll();
        DeviceMonitor monitor = port.monitors().get(0);
        Eventually.holds(() -> monitor.runningCallbacks() == 64 && monitor.queuedCallbacks() == 36);

        stream.completion().join();
        stream.completion().get(1, TimeUnit.MINUTES);
        Eventually.holds(stream.completion()::isDone);
        CountDownLatch released = new CountDownLatch(1);
        borrowAndClose(released::countDown);
        Eventually.opens(released);

        unblock();
        stages.forEach(CompletableFuture::join);
    }

    @Test
    void everyKindOfCallbackRunsOnTheUsersExecutorUntilThatRejects() {
        ExecutorService executor = Executors.newSingleThreadExecutor(task -> new Thread(task, "mine"));
        open(model -> model, options -> options.callbackExecutor(executor));
        List<String> seen = new CopyOnWriteArrayList<>();
        Consumer<String> note =
                kind -> seen.add(kind + " on " + Thread.currentThread().getName());
        DeviceStream stream = pausedStream();
        CompletableFuture<Void> stage = stream.completion().thenRun(() -> note.accept("stage"));
        Registration listening = port.onBackendEvent(event -> note.accept("listener"));
        Registration tracking = device.memory().history().track(entry -> note.accept("tracker"));

        borrowAndClose(() -> note.accept("release"));
        port.install(sim.provider("2"));
        sim.resumeAll();
        stage.join();

        Eventually.holds(() ->
                seen.containsAll(List.of("stage on mine", "listener on mine", "tracker on mine", "release on mine")));
        listening.close();
        tracking.close();
        executor.shutdown();
        borrowAndClose(() -> note.accept("release"));
        Eventually.holds(() -> seen.contains("release on accelport-callback"));
    }

    @Test
    void aBlockedTrackerHoldsNoCallerAndItsBacklogIsBounded() {
        open();
        DeviceStream stream = device.newStream();
        stream.allocate(512).close();
        AtomicLong delivered = new AtomicLong();
        device.memory().history().track(entry -> {
            if (delivered.getAndIncrement() == 0) {
                block();
            }
        });
        int entries = 3 * 25_000;
        for (int i = 0; i < entries / 3; i++) {
            stream.allocate(512).close();
        }

        DeviceMonitor monitor = port.monitors().get(0);
        assertThat(monitor.undeliveredHistoryEntries()).isEqualTo(TrackerQueue.MOST_UNDELIVERED);
        assertThat(monitor.droppedHistoryEntries()).isEqualTo(entries - TrackerQueue.MOST_UNDELIVERED);
        unblock();
        Eventually.holds(() -> monitor.undeliveredHistoryEntries() == 0);
        assertThat(delivered).hasValue(TrackerQueue.MOST_UNDELIVERED);
    }
}
