package io.accelport.plugin.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.DriverException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.memory.PinnedMemory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StrictnessTest {
    private final Rig rig = new Rig(Simulator.builder().devices(2).capacity(1000));

    @Test
    void aThreadBoundElsewhereOrNowhereIsRefused() {
        assertThatThrownBy(() -> rig.memory.allocate(1, 1)).hasMessageContaining("bound to sim:0");
        assertThatThrownBy(() -> CompletableFuture.runAsync(() -> rig.memory.allocate(0, 1))
                        .join())
                .hasMessageContaining("bound to no device");
        assertThat(rig.simulator.violations()).hasSize(2);
        assertThat(rig.simulator.openedDevices()).containsExactly(0);
    }

    @Test
    void virtualThreadsKeepTheirBindingWhileTheyContendForTheDriver() throws Exception {
        assumeTrue(Runtime.version().feature() >= 21, "virtual threads need Java 21");
        ExecutorService threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        CompletableFuture.allOf(IntStream.range(0, 2000)
                        .mapToObj(i -> CompletableFuture.runAsync(() -> allocateAndFree(i % 2), threads))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        threads.shutdown();
        assertThat(rig.simulator.violations()).isEmpty();
    }

    @Test
    void aVirtualThreadsBindingStaysWithItsCarrier() throws Exception {
        assumeTrue(Runtime.version().feature() >= 21, "virtual threads need Java 21");
        ExecutorService threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        boolean inherited = false;
        for (int i = 0; i < 10_000 && !inherited; i++) {
            inherited = threads.submit(() -> {
                        boolean boundAlready = rig.simulator.boundDevice().isPresent();
                        rig.backend.devices().bind(1);
                        return boundAlready;
                    })
                    .get();
        }
        threads.shutdown();
        assertThat(inherited).isTrue();
    }

    private void allocateAndFree(int device) {
        long token = rig.backend.devices().bind(device);
        rig.memory.free(device, rig.memory.allocate(device, 1), 1);
        rig.backend.devices().restore(token);
    }

    @Test
    void badRangesAndHandlesAreRefusedAndListed() {
        long address = rig.memory.allocate(0, 100);
        assertThatThrownBy(() -> rig.memory.fill(0, 0, address + 1, 100, (byte) 0))
                .isInstanceOf(BadArgumentException.class);
        assertThatThrownBy(() -> rig.memory.fill(0, 77, address, 1, (byte) 0)).hasMessageContaining("no stream 77");
        assertThatThrownBy(() -> rig.memory.copy(0, 0, address, address + 5, 10))
                .hasMessageContaining("overlap");
        assertThatThrownBy(() -> rig.memory.free(0, address, 99)).isInstanceOf(BadArgumentException.class);
        rig.memory.free(0, address, 100);
        assertThatThrownBy(() -> rig.memory.free(0, address, 100)).isInstanceOf(BadArgumentException.class);
        assertThat(rig.simulator.violations()).hasSize(5);
    }

    @Test
    void freeWaitsForQueuedWorkUnlessToldNotTo() {
        assertThat(readAcrossAFree(rig)).isEqualTo((byte) 9);
        assertThat(rig.simulator.violations()).isEmpty();
        Rig hasty = new Rig(Simulator.builder().freeWaits(false));
        assertThat(readAcrossAFree(hasty)).isEqualTo(Simulator.FREED_BYTE);
        assertThat(hasty.simulator.violations()).singleElement().asString().contains("freed before");
    }

    private static byte readAcrossAFree(Rig rig) {
        long address = rig.memory.allocate(0, 1);
        rig.memory.fill(0, 0, address, 1, (byte) 9);
        HostRegion target = Rig.host(1);
        rig.memory.download(0, rig.pausedStream(), address, target);
        rig.memory.free(0, address, 1);
        rig.simulator.resumeAll();
        return target.window(0, 1).get();
    }

    @Test
    void freeingPinnedMemoryUnderAQueuedCopyIsAViolation() {
        PinnedMemory pinned = rig.capability(PinnedMemory.class);
        long host = pinned.allocatePinned(0, 8);
        rig.memory.upload(0, rig.pausedStream(), HostRegion.at(host, 8), rig.memory.allocate(0, 8));
        pinned.freePinned(0, host, 8);
        assertThat(rig.simulator.violations()).singleElement().asString().contains("still uses");
        assertThat(rig.simulator.pinnedBytesHeld()).isZero();
    }

    @Test
    void injectedFailuresStrikeOnceAndChangeNothing() {
        rig.simulator.failNth(Call.ALLOCATE, 2);
        rig.simulator.runOutOfMemoryAt(Call.ALLOCATE, 3);
        rig.memory.allocate(0, 10);
        assertThatThrownBy(() -> rig.memory.allocate(0, 10)).isInstanceOf(DriverException.class);
        assertThatThrownBy(() -> rig.memory.allocate(0, 10)).isInstanceOf(OutOfDeviceMemoryException.class);
        rig.memory.allocate(0, 990);
        assertThatThrownBy(() -> rig.memory.allocate(0, 1)).isInstanceOf(OutOfDeviceMemoryException.class);
        assertThat(rig.simulator.bytesHeld()).isEqualTo(1000);
        assertThat(rig.simulator.calls(Call.ALLOCATE)).isEqualTo(5);
        assertThat(rig.simulator.violations()).isEmpty();
    }

    @Test
    void anIllegalAccessShowsAtTheNextWaitAndStays() {
        rig.simulator.injectIllegalAccess(0);
        long address = rig.memory.allocate(0, 10);
        assertThatThrownBy(() -> rig.streams.synchronizeStream(0, 0)).isInstanceOf(DeviceLostException.class);
        assertThatThrownBy(() -> rig.memory.allocate(0, 10)).hasMessageContaining("illegal memory access");
        assertThatThrownBy(() -> rig.memory.free(0, address, 10)).isInstanceOf(DeviceLostException.class);
        allocateAndFree(1);
        assertThat(rig.simulator.bytesHeld()).isZero();
    }

    @Test
    void aClosedBackendCannotBeUsed() {
        rig.backend.close();
        assertThatThrownBy(() -> rig.backend.devices().bind(0)).isInstanceOf(BackendGoneException.class);
        assertThat(rig.simulator.calls(Call.CLOSE)).isEqualTo(1);
    }
}
