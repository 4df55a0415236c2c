package io.accelport.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.allocator.MemorySnapshot;
import io.accelport.allocator.SpillHandler;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Registration;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class FullDeviceTest extends SimulatedMemory {
    @Test
    void aRequestWaitsForPendingFreesThatCoverWholeSegments() {
        DeviceStream side = device.newStream();
        simulator.pause(0, side.nativeHandle());
        for (DeviceBuffer half : List.of(stream.allocate(500 * MIB), stream.allocate(500 * MIB))) {
            side.fill(half.slice(0, 8), (byte) 1);
            half.close();
        }

        assertThat(stream.allocate(800 * MIB).size()).isEqualTo(800 * MIB);

        assertThat(simulator.queuedWork(0, side.nativeHandle())).isZero();
        assertThat(memory.stats().allocationRetries()).isEqualTo(1);
    }

    @Test
    void aSpillHandlerMayFreeAndAllocateOnItsOwnThreadAndOnOthers() {
        DeviceBuffer cold = stream.allocate(1000 * MIB);
        List<DeviceBuffer> summaries = new ArrayList<>();
        memory.setSpillHandler((bytes, attempt) -> {
            CompletableFuture.runAsync(cold::close).thenRun(memory::emptyCache).join();
            summaries.add(stream.allocate(100 * MIB));
            return true;
        });

        assertThat(stream.allocate(800 * MIB).size()).isEqualTo(800 * MIB);

        assertThat(summaries).hasSize(1);
        assertThat(memory.stats().outOfMemoryErrors()).isZero();
    }

    @Test
    void aSpillHandlerThatFreesNothingEndsInOutOfMemory() {
        stream.allocate(1000 * MIB);
        AtomicInteger calls = new AtomicInteger();
        List<MemorySnapshot> taken = new ArrayList<>();
        Registration replaced = memory.setSpillHandler((bytes, attempt) -> false);
        Registration handler = memory.setSpillHandler((bytes, attempt) -> calls.incrementAndGet() > 0);
        replaced.close();
        memory.onOutOfMemory(event -> taken.add(memory.snapshot()));

        assertThatThrownBy(() -> stream.allocate(MIB)).isInstanceOf(OutOfDeviceMemoryException.class);
        assertThat(taken).hasSize(1);
        handler.close();
        assertThatThrownBy(() -> stream.allocate(MIB)).isInstanceOf(OutOfDeviceMemoryException.class);

        assertThat(calls).hasValue(SpillHandler.MAX_ATTEMPTS);
    }
}
