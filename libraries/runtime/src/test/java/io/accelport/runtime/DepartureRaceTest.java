package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.accelport.allocator.SegmentSource;
import io.accelport.plugin.sim.Call;
import io.accelport.registry.Installation;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.memory.PinnedMemory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Calls that arrive while a backend is leaving, also from code that its departure runs or waits for. */
class DepartureRaceTest extends SimulatedTest {
    private Installation installed;

    @BeforeEach
    void install() {
        sim = simulator(model -> model);
        openEmpty(options -> {});
        installed = port.install(sim.provider());
        device = port.device("sim:0");
    }

    private static void spinUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            Thread.onSpinWait();
        }
    }

    /** Runs a check inside withCapability, once a departure on another thread has come to wait for that scope. */
    private void inAScopeThatHoldsUp(Runnable departure, Runnable check) {
        device.withCapability(PinnedMemory.class, unused -> {
                    CompletableFuture<Void> leaving = onNewThread(departure);
                    spinUntil(() -> port.monitors().isEmpty());
                    check.run();
                    return leaving;
                })
                .join();
    }

    @Test
    void aScopeThatHoldsUpACloseIsToldThatTheBackendIsGone() {
        inAScopeThatHoldsUp(
                port::close, () -> assertThatThrownBy(device::newStream).isInstanceOf(BackendGoneException.class));
    }

    @Test
    void aScopeThatHoldsUpARemovalIsToldOfIt() {
        inAScopeThatHoldsUp(
                installed::uninstall,
                () -> assertThatThrownBy(device::newStream)
                        .isInstanceOf(BackendUnavailableException.class)
                        .hasMessageContaining("sim"));
    }

    @Test
    void aScopeThatHoldsUpARemovalCannotStartAnother() {
        inAScopeThatHoldsUp(
                installed::uninstall,
                () -> assertThatThrownBy(installed::uninstall).isInstanceOf(BadArgumentException.class));
    }

    @Test
    void aChannelThatIsBeingStoppedByTheCloseMayCallIn() {
        DeviceStream stream = device.newStream();
        List<Throwable> seenByChannel = new CopyOnWriteArrayList<>();
        stream.prepareToSend(stream.allocate(64))
                .onRevoke(() -> onNewThread(() -> seenByChannel.add(catchThrowable(device::newStream)))
                        .join());

        port.close();

        assertThat(seenByChannel).singleElement().isInstanceOf(BackendGoneException.class);
    }

    /** Takes the lock that orders swaps, on another thread. Tells whether that thread got through. */
    private boolean anotherThreadCanAskForASwap() {
        return onNewThread(installed::uninstall)
                .thenApply(unused -> true)
                .completeOnTimeout(false, 20, TimeUnit.SECONDS)
                .join();
    }

    @Test
    void aChannelIsStoppedOutsideTheLockOfSwaps() {
        DeviceStream stream = device.newStream();
        List<Boolean> answers = new CopyOnWriteArrayList<>();
        stream.prepareToSend(stream.allocate(64)).onRevoke(() -> answers.add(anotherThreadCanAskForASwap()));

        port.close();

        assertThat(answers).containsExactly(true);
    }

    @Test
    void aPoolsSourceTakesItsSegmentsBackOutsideTheLockOfSwaps() {
        List<Boolean> answers = new CopyOnWriteArrayList<>();
        long address = device.defaultStream().allocate(2 * MIB).address();
        MemoryPool pool = device.memory().newPool(new SegmentSource() {
            @Override
            public long allocate(long bytes) {
                return address;
            }

            @Override
            public void free(long segment, long bytes) {
                answers.add(anotherThreadCanAskForASwap());
            }
        });
        try (Registration routing = pool.route()) {
            device.defaultStream().allocate(64).close();
        }

        port.close();

        assertThat(answers).containsExactly(true);
    }

    @Test
    void aTrackerThatCallsInDuringARemovalDoesNotBringTheBackendBack() {
        device.defaultStream().allocate(64).close();
        List<Throwable> seenByTracker = new CopyOnWriteArrayList<>();
        device.memory().history().track(entry -> seenByTracker.add(catchThrowable(device.memory()::stats)));

        installed.uninstall();

        Eventually.holds(() -> !seenByTracker.isEmpty());
        assertThat(sim.calls(Call.OPEN)).isEqualTo(1);
        assertThat(seenByTracker).isNotEmpty().hasOnlyElementsOfType(BackendUnavailableException.class);
    }

    /** Lets an unrelated successor take over, and the drain end, while the next call of a kind is in flight. */
    private Runnable swapDuring(Call call) {
        DeviceMonitor old = port.monitors().get(0);
        AtomicReference<CompletableFuture<Void>> swap = new AtomicReference<>();
        var successor = simulator(model -> model.version("2").handover(false)).provider();
        sim.beforeNext(call, () -> {
            swap.set(onNewThread(() -> port.install(successor)));
            spinUntil(() -> !port.monitors().contains(old));
        });
        return () -> swap.get().join();
    }

    @Test
    void aStreamAskedForAsADrainEndsComesFromTheSuccessor() {
        Runnable awaitSwap = swapDuring(Call.CREATE_STREAM);
        DeviceStream stream = device.newStream();
        awaitSwap.run();
        assertThat(download(stream, upload(stream, bytes(8, 1)))).isEqualTo(bytes(8, 1));
    }

    @Test
    void soDoesAHostBuffer() {
        Runnable awaitSwap = swapDuring(Call.ALLOCATE_PINNED);
        HostBuffer buffer = device.allocateHost(8);
        awaitSwap.run();
        assertThat(buffer.address()).isNotZero();
    }
}
