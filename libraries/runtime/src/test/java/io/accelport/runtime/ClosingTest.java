package io.accelport.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.spi.BackendGoneException;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ClosingTest extends SimulatedTest {
    private final CountDownLatch stuck = new CountDownLatch(1);
    private final CountDownLatch unstick = new CountDownLatch(1);
    private final AtomicBoolean released = new AtomicBoolean();
    private final PrintStream standardError = System.err;
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();

    @AfterEach
    void restore() {
        unstick.countDown();
        System.setErr(standardError);
    }

    private void stick() {
        stuck.countDown();
        Eventually.opens(unstick);
    }

    private void leaveBorrowed(Runnable release) {
        DeviceStream stream = device.defaultStream();
        stream.borrow(stream.allocate(64).address(), 64, release);
    }

    private static boolean isWaiting(Thread thread) {
        return thread.getState() == Thread.State.TIMED_WAITING || thread.getState() == Thread.State.TERMINATED;
    }

    @Test
    void anInterruptedCallerWaitsForTheCallbacksAndStaysInterrupted() {
        open();
        Thread caller = Thread.currentThread();
        leaveBorrowed(() -> {
            Eventually.holds(() -> isWaiting(caller));
            released.set(true);
        });

        caller.interrupt();
        port.close();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(released).isTrue();
        assertThat(leaks).hasSize(2);
    }

    @Test
    void aSecondCallerWaitsForTheFirst() {
        open();
        leaveBorrowed(() -> released.set(true));
        sim.beforeNext(Call.SYNCHRONIZE_DEVICE, this::stick);
        CompletableFuture<Void> first = onNewThread(port::close);
        Eventually.opens(stuck);
        Thread caller = Thread.currentThread();
        CompletableFuture<Void> helper = onNewThread(() -> {
            Eventually.holds(() -> isWaiting(caller));
            unstick.countDown();
        });

        port.close();

        assertThat(released).isTrue();
        assertThat(sim.bytesHeld()).isZero();
        CompletableFuture.allOf(first, helper).join();
    }

    @Test
    void aListenerMayCloseAndFindsTheReleasesDone() {
        open();
        leaveBorrowed(() -> released.set(true));
        CompletableFuture<Boolean> seen = new CompletableFuture<>();
        port.onBackendEvent(event -> {
            port.close();
            seen.complete(released.get());
        });
        port.install(sim.provider("2"));
        assertThat(seen.join()).isTrue();
    }

    @Test
    void aCloseInTimeAbandonsNothing() {
        open();
        leaveBorrowed(() -> released.set(true));
        assertThat(port.close(Duration.ofMinutes(1))).isTrue();
        assertThat(released).isTrue();
    }

    @Test
    void aStuckDeviceIsAbandonedWithItsMemoryAndOtherBackendsClose() {
        Simulator other = simulator(model -> model.type("zother"));
        open(model -> model, options -> options.provider(other.provider()));
        port.device("zother:0").defaultStream().allocate(64);
        DeviceStream stream = pausedStream();
        leaveBorrowed(() -> released.set(true));
        CompletableFuture<Void> future = stream.completion();
        sim.beforeNext(Call.SYNCHRONIZE_DEVICE, this::stick);
        System.setErr(new PrintStream(log, true, UTF_8));
        CompletableFuture<Void> patient = onNewThread(() -> port.close(Duration.ofDays(1)));
        Eventually.opens(stuck);

        assertThat(port.close(Duration.ZERO)).isFalse();

        patient.join();
        port.close();
        assertThat(log.toString(UTF_8)).contains("abandons", "for sim:0 to finish its work");
        assertThatThrownBy(future::join).hasCauseInstanceOf(BackendGoneException.class);
        assertThatThrownBy(stream::synchronize).isInstanceOf(BackendGoneException.class);
        assertThat(sim.bytesHeld()).isPositive();
        assertThat(released).isFalse();
        Eventually.holds(() -> other.bytesHeld() == 0 && leaks.size() == 4);

        unstick.countDown();
        Eventually.holds(() -> released.get() && sim.calls(Call.CLOSE) == 1 && other.calls(Call.CLOSE) == 1);
    }

    @Test
    void aLongWaitIsLoggedAgainAndAgainWithWhatItIsFor() {
        open(model -> model, options -> options.reportWaitsEvery(Duration.ofMillis(5)));
        System.setErr(new PrintStream(log, true, UTF_8));
        DeviceStream stream = pausedStream();
        CompletableFuture<Void> future = pausedStream().completion();
        sim.beforeNext(Call.SYNCHRONIZE_STREAM, this::stick);
        CompletableFuture<Void> waiting = onNewThread(stream::synchronize);
        Eventually.opens(stuck);
        expectLoggedTwice("for the work on " + stream);
        // Before the swap, whose self-test makes the simulator run the paused work.
        expectLoggedTwice("A future");

        CompletableFuture<Void> swapping = onNewThread(() -> port.install(sim.provider("2")));
        expectLoggedTwice("for the calls in flight in Simulator 1");
        unstick.countDown();
        sim.resumeAll();
        CompletableFuture.allOf(future, waiting, swapping).join();
    }

    private void expectLoggedTwice(String subject) {
        Eventually.holds(
                () -> log.toString(UTF_8).indexOf(subject) < log.toString(UTF_8).lastIndexOf(subject));
    }

    @Test
    void callsThatRaceWithTheCloseEndWithBackendGone() {
        List<Consumer<DeviceStream>> calls = List.of(
                stream -> stream.allocate(MIB).close(),
                stream -> port.device("sim:0").newStream().close(),
                stream -> stream.device().allocateHost(100).close(),
                stream -> stream.record().close(),
                stream -> stream.device().memory().emptyCache(),
                stream -> stream.device().synchronize(),
                stream -> port.devices(),
                stream -> stream.tryAllocate(100).ifPresent(DeviceBuffer::close),
                stream -> stream.device()
                        .memory()
                        .rawFree(stream.device().memory().rawAllocate(100, stream)),
                stream -> stream.waitFor(stream.device().defaultStream()),
                stream -> stream.guard().close(),
                stream -> stream.device().memory().newPool().close(),
                stream -> {
                    try {
                        stream.completion().join();
                    } catch (CompletionException e) {
                        throw (RuntimeException) e.getCause();
                    }
                },
                stream -> {
                    try (HostBuffer host = stream.device().allocateHost(100);
                            DeviceBuffer buffer = stream.allocate(100);
                            DeviceEvent event = stream.record()) {
                        host.write(ByteBuffer.allocate(100));
                        stream.copy(host, buffer);
                        stream.copy(buffer, ByteBuffer.allocateDirect(100));
                        event.synchronize();
                    }
                },
                stream -> {
                    try (DeviceBuffer buffer = upload(stream, new byte[100])) {
                        download(stream, buffer);
                    }
                });
        for (int round = 0; round < Integer.getInteger("accelport.close.races", 10); round++) {
            open();
            CountDownLatch running = new CountDownLatch(calls.size());
            List<CompletableFuture<Void>> racers = calls.stream()
                    .map(call -> {
                        DeviceStream stream = device.newStream();
                        return onNewThread(() -> assertThat(catchThrowable(() -> {
                                    running.countDown();
                                    while (true) {
                                        call.accept(stream);
                                        LockSupport.parkNanos(1000);
                                    }
                                }))
                                .isInstanceOf(BackendGoneException.class));
                    })
                    .toList();
            Eventually.opens(running);
            port.close();
            racers.forEach(CompletableFuture::join);
        }
    }
}
