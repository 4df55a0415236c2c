package io.accelport.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.allocator.HistoryEntry;
import io.accelport.allocator.MemorySnapshot;
import io.accelport.plugin.sim.Simulator;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Guard;
import io.accelport.runtime.Registration;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class DeviceMemoryTest extends SimulatedMemory {
    @Test
    void aRawAllocationComesFromTheCurrentStreamAndIsFreedOnce() {
        DeviceStream side = device.newStream();
        long cached = close(side.allocate(100));
        long address;
        try (Guard guard = side.guard()) {
            address = memory.rawAllocate(100);
        }

        assertThat(address).isEqualTo(cached);
        assertThat(memory.rawAllocate(0)).isZero();
        memory.rawFree(0);
        assertThatThrownBy(() -> memory.rawFree(address + 1)).isInstanceOf(BadArgumentException.class);
        memory.rawFree(address);
        assertThatThrownBy(() -> memory.rawFree(address)).hasMessageContaining("already freed");
        assertThatThrownBy(() -> memory.rawAllocate(1, port.device("sim:1").defaultStream()))
                .isInstanceOf(BadArgumentException.class);
    }

    @Test
    void aRawAllocationIsNotReusedWhileAStreamThatUsedItIsBehind() {
        DeviceStream side = device.newStream();
        long address = memory.rawAllocate(20 * MIB);
        simulator.pause(0, side.nativeHandle());
        memory.rawRecordUse(address, side);
        memory.rawFree(address);

        assertThat(memory.rawAllocate(20 * MIB)).isNotEqualTo(address);
        simulator.resumeAll();
        assertThat(memory.rawAllocate(20 * MIB)).isEqualTo(address);
    }

    @Test
    void theLayoutOfTheCacheCanBeAskedAbout() {
        DeviceBuffer first = stream.allocate(4 * MIB);
        DeviceBuffer second = stream.allocate(4 * MIB);

        MemorySnapshot.Segment base =
                memory.baseAllocation(second.address() + 7).orElseThrow();

        assertThat(base.address()).isEqualTo(first.address());
        assertThat(base.totalSize()).isEqualTo(20 * MIB);
        assertThat(memory.baseAllocation(first.address() - 1)).isEmpty();
        assertThat(memory.largestCachedBlock()).isEqualTo(12 * MIB);
        assertThat(memory.allocatorName()).isEqualTo("native");
    }

    @Test
    void theFractionLimitsWhatIsReserved() {
        memory.setMemoryFraction(0.1);
        assertThatThrownBy(() -> memory.setMemoryFraction(Double.NaN)).isInstanceOf(BadArgumentException.class);

        stream.allocate(100 * MIB);

        assertThat(memory.memoryFraction()).isEqualTo(0.1);
        assertThatThrownBy(() -> stream.allocate(1)).isInstanceOf(OutOfDeviceMemoryException.class);
    }

    @Test
    void withCachingOffAClosedBufferGoesStraightToTheDriver() {
        memory.setCaching(false);

        close(stream.allocate(100));

        assertThat(simulator.bytesHeld()).isZero();
        assertThat(memory.stats().reservedBytes().peak()).isEqualTo(512);
        memory.resetPeakStats();
        memory.resetAccumulatedStats();
        assertThat(memory.stats().reservedBytes()).extracting("peak", "added").containsOnly(0L);
    }

    @Test
    void theHistoryNamesTheUsersCodeItsContextAndItsNotes() {
        memory.history().start();
        memory.history().annotate(Map.of("step", "1"));
        try (Registration context = memory.history().compileContext("forward")) {
            assertThat(CompletableFuture.runAsync(context::close)
                            .handle((done, failure) -> failure)
                            .join())
                    .hasCauseInstanceOf(BadArgumentException.class);
            stream.allocate(100);
        }
        memory.history().stop();

        MemorySnapshot snapshot = memory.snapshot();

        HistoryEntry allocation = snapshot.history().get(1);
        assertThat(allocation.action()).isEqualTo(HistoryEntry.Action.ALLOC);
        assertThat(allocation.compileContext()).isEqualTo("forward");
        assertThat(allocation.frames().get(0).getClassName()).isEqualTo(DeviceMemoryTest.class.getName());
        assertThat(snapshot.annotations()).hasSize(1);
        memory.history().clear();
        assertThat(memory.snapshot().history()).isEmpty();
    }

    @Test
    void listenersAndLimitsOutliveASwapToAnUnrelatedBackend() {
        List<String> heard = new ArrayList<>();
        long oldRaw = memory.rawAllocate(100);
        memory.setMemoryFraction(0.5);
        memory.onOutOfMemory(event -> heard.add("limit " + event.limitBytes() / MIB));
        Registration tracker =
                memory.history().track(entry -> heard.add(entry.action().label()));
        memory.setSpillHandler((bytes, attempt) -> !heard.add("spill"));

        Simulator successor =
                Simulator.builder().version("2").capacity(100 * MIB).build();
        port.install(successor.provider());
        assertThatThrownBy(() -> memory.rawAllocate(60 * MIB)).isInstanceOf(OutOfDeviceMemoryException.class);
        tracker.close();
        long newRaw = memory.rawAllocate(100);
        memory.rawFree(oldRaw);

        assertThat(heard).containsExactly("spill", "oom", "limit 50");
        assertThat(simulator.bytesHeld()).isZero();
        memory.rawFree(newRaw);
        assertThat(memory.stats().allocations().current()).isZero();
    }
}
