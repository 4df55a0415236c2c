package io.accelport.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.allocator.MemorySnapshot;
import io.accelport.allocator.Setting;
import io.accelport.allocator.SpillHandler;
import io.accelport.plugin.sim.Simulator;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Registration;
import io.accelport.spi.DeviceType;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FullDeviceTest extends SimulatedMemory {
    private DeviceBuffer takeFreeKeepALittleAndTakeAgain(DeviceStream on) {
        on.allocate(600 * MIB).close();
        on.allocate(16 * MIB);
        return on.allocate(600 * MIB);
    }

    @Test
    void aSplitLimitKeepsASmallBufferFromPinningALargeSegment() {
        port.settings().change("max_split_size_mb:200");

        assertThat(takeFreeKeepALittleAndTakeAgain(stream).size()).isEqualTo(600 * MIB);
    }

    @Test
    void withoutOneTheErrorShowsTheBytesStuckInSplitSegments() {
        assertThatThrownBy(() -> takeFreeKeepALittleAndTakeAgain(stream))
                .isInstanceOf(OutOfDeviceMemoryException.class)
                .hasMessageContainingAll(
                        "584.00 MiB of the cache is stuck in split segments", "expandable_segments:True");
    }

    @Test
    void whenTwoSourcesCompeteTheWinnerCanBeSeenAndNoHintRepeatsIt() {
        Simulator paged =
                Simulator.builder().capacity(100 * MIB).mapsPageTwice(false).build();
        System.setProperty("accelport.alloc.conf", "expandable_segments:False");
        try (Accelport both = Accelport.open(options -> options.onlyGivenProviders()
                .provider(paged.provider())
                .settings("expandable_segments:True")
                .onLeak(leak -> {}))) {
            DeviceStream on = both.device("sim:0").defaultStream();
            List<DeviceBuffer> tenths =
                    Stream.generate(() -> on.allocate(10 * MIB)).limit(10).toList();
            List.of(1, 3, 5, 7).forEach(odd -> tenths.get(odd).close());

            assertThatThrownBy(() -> on.allocate(30 * MIB))
                    .hasMessageContaining("The cache is fragmented")
                    .hasMessageNotContainingAny("expandable_segments", "stitched");
            Setting effective = both.settings().get(DeviceType.of("sim"), "expandable_segments");
            assertThat(effective.value()).contains(true);
            assertThat(effective.source()).contains("code");
        } finally {
            System.clearProperty("accelport.alloc.conf");
        }
    }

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
