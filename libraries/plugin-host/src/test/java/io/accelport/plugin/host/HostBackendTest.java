package io.accelport.plugin.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.kernel.LaunchShape;
import io.accelport.spi.memory.PeerAccess;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HostBackendTest {
    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void isFoundWithTheBuildsVersionAndRanksBelowAccelerators() {
        BackendProvider provider =
                ServiceLoader.load(BackendProvider.class).findFirst().orElseThrow();
        assertThat(provider.info().version()).matches("\\d+\\.\\d+\\.\\d+.*");
        assertThat(provider.info().rank()).isNegative();
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "two", "1025"})
    void aBadDeviceCountIsNamed(String count) {
        assertThatThrownBy(() -> new HostProvider().open(BackendContext.of(Map.of("devices", count))))
                .isInstanceOf(BackendUnavailableException.class)
                .hasMessageContaining("'devices' is '" + count + "'");
    }

    @Test
    void askingForMoreThanTheMachineHasIsOutOfMemory() {
        long total = rig.backend.devices().properties(0).totalBytes();
        long address = rig.memory.allocate(1, 100);
        for (long bytes : new long[] {total, Long.MAX_VALUE}) {
            assertThatThrownBy(() -> rig.memory.allocate(0, bytes)).isInstanceOf(OutOfDeviceMemoryException.class);
        }
        rig.memory.free(1, address, 100);
        assertThat(rig.memory.freeBytes(0)).isEqualTo(total);
        assertThatThrownBy(() -> rig.memory.free(1, address, 100)).isInstanceOf(BadArgumentException.class);
    }

    @Test
    void aFillReachesPastTwoGibibytes() {
        long bytes = (2L << 30) + 3;
        long address = rig.memory.allocate(0, bytes + 1);
        Rig.peek(address + bytes, 1).put((byte) 0);
        rig.memory.fill(0, 0, address, bytes, (byte) 7);
        rig.streams.synchronizeStream(0, 0);
        assertThat(Rig.peek(address + bytes - 1, 1).get()).isEqualTo((byte) 7);
        assertThat(Rig.peek(address + bytes, 1).get()).isZero();
    }

    @Test
    void aBlockedStreamHoldsUpOnlyThoseThatWaitForIt() {
        long address = rig.zeros(3);
        long blocked = rig.newStream();
        CompletableFuture<Void> gate = rig.block(blocked);
        rig.memory.fill(0, blocked, address, 1, (byte) 1);
        long event = rig.record(blocked);
        long otherDevice = rig.streams.defaultStream(1);
        rig.streams.waitFor(1, otherDevice, event);
        long copy = rig.memory.allocate(1, 1);
        rig.capability(PeerAccess.class).copyPeer(1, otherDevice, 0, address, 1, copy, 1);
        rig.memory.fill(0, 0, address + 1, 1, (byte) 2);
        rig.streams.synchronizeStream(0, 0);
        boolean finishedEarly = rig.streams.isFinished(0, event) || rig.streams.isIdle(1, otherDevice);
        gate.complete(null);
        rig.streams.synchronizeDevice(1);
        assertThat(finishedEarly).isFalse();
        assertThat(Rig.peek(copy, 1).get()).isEqualTo((byte) 1);
    }

    @Test
    void eventsAreTimedWhenTheStreamReachesThem() {
        long start = rig.record(0);
        CompletableFuture<Void> gate = rig.block(0);
        long heldFrom = System.nanoTime();
        long end = rig.record(0);
        long held = System.nanoTime() - heldFrom;
        gate.complete(null);
        rig.streams.synchronizeEvent(0, end);
        assertThat(rig.streams.elapsedNanos(0, start, end)).isGreaterThanOrEqualTo(held);
    }

    @Test
    void anInterruptNeitherEndsAWaitNorIsLost() {
        long address = rig.memory.allocate(0, 64 << 20);
        rig.memory.fill(0, 0, address, 64 << 20, (byte) 1);
        Thread.currentThread().interrupt();
        rig.streams.synchronizeStream(0, 0);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(rig.streams.isIdle(0, 0)).isTrue();
    }

    @Test
    void workFromManyThreadsOnOneStreamNeverOverlapsOrGetsLost() {
        long counter = rig.zeros(8);
        long add = rig.load(thread ->
                Rig.peek(counter, 4).putInt(0, Rig.peek(counter, 4).getInt() + 1));
        List<CompletableFuture<Void>> callers = IntStream.range(0, 4)
                .mapToObj(caller -> CompletableFuture.runAsync(
                        () -> {
                            for (int i = 0; i < 2000; i++) {
                                rig.launch(0, add, LaunchShape.grid(1));
                                rig.memory.copy(0, 0, counter, counter + 4, 4);
                                if (i % 3 == caller) {
                                    rig.streams.synchronizeStream(0, 0);
                                }
                            }
                        },
                        task -> new Thread(task).start()))
                .toList();
        callers.forEach(CompletableFuture::join);
        rig.streams.synchronizeStream(0, 0);
        assertThat(Rig.peek(counter + 4, 4).getInt()).isEqualTo(8000);
    }

    @Test
    void aWorkerIsADaemonThatEndsWhenIdleAndAtClose() throws InterruptedException {
        Thread idle = workerOfDefaultStream();
        assertThat(idle.isDaemon()).isTrue();
        assertThat(idle.getContextClassLoader()).isNull();
        idle.join();
        Thread fresh = workerOfDefaultStream();
        rig.close();
        assertThat(fresh.isAlive()).isFalse();
    }

    private Thread workerOfDefaultStream() {
        CompletableFuture<Thread> worker = new CompletableFuture<>();
        rig.launch(0, rig.load(thread -> worker.complete(Thread.currentThread())), LaunchShape.grid(1));
        return worker.join();
    }

    @Test
    void aChannelGetsTheDevicesOwnMemory() {
        long address = rig.zeros(8);
        HostRegion region = rig.backend.transport().prepareToSend(0, 0, address, 8, bytes -> {
            throw new AssertionError("staging was used");
        });
        assertThat(region.address()).isEqualTo(address);
    }
}
