package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.registry.BackendEvent;
import io.accelport.registry.BackendEvent.Kind;
import io.accelport.registry.BackendState;
import io.accelport.registry.Drain;
import io.accelport.registry.Installation;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.DriverException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SwapTest extends SimulatedTest {
    private final BlockingQueue<BackendEvent> events = new LinkedBlockingQueue<>();
    private Installation first;
    private DeviceStream stream;
    private DeviceBuffer weights;

    private void serve(Consumer<Options> options) {
        sim = simulator(model -> model.devices(2).lagging(true));
        openEmpty(options);
        port.onBackendEvent(events::add);
        first = port.install(sim.provider("1"));
        device = port.device("sim:0");
        stream = device.newStream();
        weights = upload(stream, bytes(1000, 1));
    }

    private void serve() {
        serve(options -> options.successorTimeout(Duration.ofHours(1)));
    }

    private void assertServedBy(String version) {
        assertThat(device.backend().version()).isEqualTo(version);
        assertThat(download(stream, weights)).isEqualTo(bytes(1000, 1));
    }

    private List<Kind> allEvents() {
        port.close();
        return events.stream().map(BackendEvent::kind).toList();
    }

    private Simulator unrelated() {
        return simulator(model -> model.version("2").handover(false));
    }

    @Test
    void aHigherVersionAdoptsEveryHandleAndOpensNoOtherDevice() {
        serve();
        long address = weights.address();
        Installation second = port.install(sim.provider("2"));

        assertServedBy("2");
        assertThat(weights.address()).isEqualTo(address);
        assertThat(first.status().state()).isEqualTo(BackendState.STANDBY);
        assertThat(sim.openedDevices()).containsExactly(0);
        assertThat(sim.calls(Call.DETACH)).isEqualTo(1);
        assertThat(sim.calls(Call.CLOSE)).isZero();

        second.uninstall();
        assertServedBy("1");
        assertThat(allEvents()).containsExactly(Kind.ARRIVED, Kind.HANDED_OVER, Kind.HANDED_OVER, Kind.DEPARTED);
        assertThat(sim.calls(Call.CLOSE)).isEqualTo(1);
    }

    @Test
    void aSuccessorIsWarmedUpWhileItsPredecessorServesAndIsRefusedIfThatFails() {
        serve();
        long address = weights.address();
        // The self-test itself never asks whether a stream is idle.
        sim.beforeNext(Call.IS_IDLE, () -> {
            assertServedBy("1");
            throw new DriverException("a bug in a later call");
        });

        Installation second = port.install(sim.provider("2"));

        assertThat(second.status().reason()).contains("a bug in a later call");
        assertServedBy("1");
        assertThat(weights.address()).isEqualTo(address);
    }

    @Test
    void callsThatAreHeldForASuccessorWaitForNoWarmUp() {
        serve();
        first.detach();
        long before = sim.calls(Call.IS_IDLE);

        port.install(sim.provider("2"));

        assertThat(sim.calls(Call.IS_IDLE)).isEqualTo(before);
        assertServedBy("2");
    }

    @Test
    void aLowerVersionWaitsUnlessItIsNamedAsTheReplacement() {
        serve();
        assertThat(port.install(sim.provider("0.9")).status().state()).isEqualTo(BackendState.STANDBY);
        assertServedBy("1");

        first.replaceWith(sim.provider("0.5"));
        assertServedBy("0.5");
    }

    @Test
    void theOldGenerationEndsOnlyWhenItsCallsHaveReturnedAndNewCallsDoNotWaitForThat() {
        serve();
        CompletableFuture<Void> inCall = new CompletableFuture<>();
        CompletableFuture<Void> mayReturn = new CompletableFuture<>();
        sim.beforeNext(Call.IS_IDLE, () -> {
            inCall.complete(null);
            mayReturn.join();
        });
        CompletableFuture<Void> call = onNewThread(stream::isIdle);
        inCall.join();

        CompletableFuture<Void> swap = onNewThread(() -> port.install(sim.provider("2")));
        while (!device.backend().version().equals("2")) {
            Thread.onSpinWait();
        }
        assertServedBy("2");
        assertThat(sim.calls(Call.DETACH)).isZero();

        mayReturn.complete(null);
        CompletableFuture.allOf(call, swap).join();
        assertThat(sim.calls(Call.DETACH)).isEqualTo(1);
    }

    @Test
    void theOldGenerationOutlastsTheQueryOfAnAllocation() throws InterruptedException {
        serve();
        try (DeviceBuffer shared = stream.allocate(64)) {
            pausedStream().recordUse(shared);
        }
        CompletableFuture<Void> inCall = new CompletableFuture<>();
        CompletableFuture<Void> mayReturn = new CompletableFuture<>();
        sim.beforeNext(Call.IS_FINISHED, () -> {
            inCall.complete(null);
            mayReturn.join();
        });
        CompletableFuture<Void> call = onNewThread(() -> stream.allocate(64).close());
        inCall.join();

        Thread swap = new Thread(() -> port.install(sim.provider("2")));
        swap.start();
        while (swap.isAlive()
                && !(device.backend().version().equals("2") && swap.getState() == Thread.State.TIMED_WAITING)) {
            Thread.onSpinWait();
        }
        long detachedEarly = sim.calls(Call.DETACH);
        mayReturn.complete(null);
        call.join();
        swap.join();
        sim.resumeAll();

        assertThat(detachedEarly).isZero();
        assertThat(sim.calls(Call.DETACH)).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN", "CREATE_STREAM", "UPLOAD", "COPY", "RECORD"})
    void aSuccessorThatFailsLeavesTheOldBackendServing(Call failing) {
        serve();
        sim.failNext(failing);
        assertThatThrownBy(() -> first.replaceWith(sim.provider("2")))
                .isInstanceOf(BackendUnavailableException.class)
                .hasMessageContaining("injected failure");

        assertServedBy("1");
        assertThat(sim.calls(Call.CLOSE)).isZero();
        assertThat(allEvents()).containsExactly(Kind.ARRIVED, Kind.REFUSED, Kind.DEPARTED);
    }

    @Test
    void aSuccessorThatCorruptsBytesFailsItsSelfTest() {
        serve();
        Installation second = port.install(
                simulator(model -> model.version("2").backed(false)).provider());
        assertThat(second.status().state()).isEqualTo(BackendState.BROKEN);
        assertThat(second.status().reason()).contains("wrong bytes");
        assertServedBy("1");
    }

    @Test
    void anUnrelatedSuccessorGetsNewWorkAndTheOldOneClosesWithItsLastHandle() {
        serve();
        stream.allocate(30 * MIB).close();
        stream.close();
        Simulator next = unrelated();
        port.install(next.provider());

        assertThat(sim.bytesHeld()).isLessThan(30 * MIB);
        DeviceBuffer moved = device.defaultStream().allocate(1000);
        assertThat(next.bytesHeld()).isPositive();
        assertThatThrownBy(() -> download(device.defaultStream(), weights)).hasMessageContaining("one was replaced");
        device.defaultStream().copy(weights, moved);
        assertThat(sim.calls(Call.CLOSE)).isZero();

        weights.close();
        assertThat(sim.bytesHeld()).isZero();
        assertThat(sim.calls(Call.CLOSE)).isEqualTo(1);
        assertThat(port.drains()).isEmpty();
        assertThat(download(device.defaultStream(), moved)).isEqualTo(bytes(1000, 1));
        assertThat(allEvents()).containsExactly(Kind.ARRIVED, Kind.REPLACED, Kind.DEPARTED, Kind.DEPARTED);
        assertThat(sim.calls(Call.CLOSE)).isEqualTo(1);
    }

    @Test
    void aDrainPastItsDeadlineNamesTheBlockersAndRevokedHandlesNeverReachTheDriver() throws InterruptedException {
        serve(Options::trackAllocationSites);
        first.uninstall();
        Drain drain = port.drains().get(0);

        assertThat(drain.await(Duration.ZERO)).isFalse();
        assertThat(drain.blockers()).hasSize(2).first().asString().contains("buffer of 1000 B on sim:0", "upload");
        assertThat(download(stream, weights)).isEqualTo(bytes(1000, 1));
        assertThatThrownBy(device::newStream).isInstanceOf(BackendUnavailableException.class);

        drain.revoke();
        long binds = sim.calls(Call.BIND);
        assertThat(drain.await(Duration.ZERO)).isTrue();
        assertThatThrownBy(() -> stream.fill(weights, (byte) 0))
                .isInstanceOf(BackendGoneException.class)
                .hasMessageContaining("revoked");
        weights.close();
        stream.close();
        assertThat(sim.calls(Call.BIND)).isEqualTo(binds);
    }

    @Test
    void callsWaitThroughAnUpdateInPlaceAndThroughASuccessorThatFails() {
        serve();
        first.detach();
        CompletableFuture<Void> call =
                onNewThread(() -> assertThat(download(stream, weights)).isEqualTo(bytes(1000, 1)));

        sim.failNext(Call.OPEN);
        assertThat(port.install(sim.provider("2")).status().state()).isEqualTo(BackendState.BROKEN);
        assertThat(call).isNotDone();
        port.install(sim.provider("0.1"));

        call.join();
        assertServedBy("0.1");
        assertThat(sim.calls(Call.CLOSE)).isZero();
    }

    @Test
    void withoutASuccessorHandlesThrowAndALaterOneFreesTheMemory() throws InterruptedException {
        serve(options -> options.successorTimeout(Duration.ZERO));
        CompletableFuture<Void> pending = stream.completion();
        first.detach();

        assertThat(events.take().kind()).isEqualTo(Kind.ARRIVED);
        assertThat(events.take().description())
                .contains("no successor came", "still holds 2.00 MiB", "buffer of 1000 B");
        assertThatThrownBy(stream::synchronize).isInstanceOf(BackendGoneException.class);
        assertThatThrownBy(pending::join).hasCauseInstanceOf(BackendGoneException.class);
        assertThat(sim.bytesHeld()).isPositive();

        port.install(sim.provider("2"));
        assertThat(sim.bytesHeld()).isZero();
        assertThatThrownBy(weights::address).isInstanceOf(BackendGoneException.class);
        assertThat(download(device.defaultStream(), upload(device.defaultStream(), bytes(8, 2))))
                .isEqualTo(bytes(8, 2));
    }

    @Test
    void aGuardOpenedUnderOneGenerationIsRestoredByTheNext() {
        serve();
        try (Guard guard = device.guard()) {
            port.install(sim.provider("2"));
            assertThat(sim.boundDevice()).hasValue(0);
        }
        assertThat(sim.boundDevice()).isEmpty();
    }

    @Test
    void aPoolThreadThatWaitsForASuccessorRunsNoOtherTaskUnderTheCallsLocks() {
        serve();
        first.detach();
        // The pool's other threads are kept busy, or one of them would take the task first.
        Semaphore busy = new Semaphore(0);
        Semaphore mayGo = new Semaphore(0);
        int others = ForkJoinPool.getCommonPoolParallelism() - 1;
        for (int i = 0; i < others; i++) {
            ForkJoinPool.commonPool().execute(() -> {
                busy.release();
                mayGo.acquireUninterruptibly();
            });
        }
        busy.acquireUninterruptibly(others);
        CompletableFuture<Thread> caller = new CompletableFuture<>();
        CompletableFuture<Boolean> ranInsideTheCall = new CompletableFuture<>();
        ThreadLocal<Boolean> inCall = ThreadLocal.withInitial(() -> false);
        ForkJoinPool.commonPool().execute(() -> {
            inCall.set(true);
            // A future that is joined here would run this task, which is in this thread's own queue.
            var unused = ranInsideTheCall.completeAsync(inCall::get, ForkJoinPool.commonPool());
            caller.complete(Thread.currentThread());
            stream.allocate(30 * MIB).close();
            inCall.remove();
        });
        while (caller.join().getState() == Thread.State.RUNNABLE) {
            Thread.onSpinWait();
        }

        mayGo.release(others);
        port.install(sim.provider("2"));
        assertThat(ranInsideTheCall.join()).isFalse();
    }
}
