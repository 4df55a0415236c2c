package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Call;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Memory for a server whose requests have a stream each. */
class SharedPoolTest extends SimulatedTest {
    private void open(String settings) {
        open(model -> model.capacity(100L * MIB), options -> options.settings(settings));
    }

    @ParameterizedTest
    @CsvSource({
        "'', 4, native",
        "backend:shared, 44, shared",
        "backend:cudaMallocAsync, 44, shared",
        "backend:stitched, 58, stitched"
    })
    void soManyRequestsFit(String settings, int expected, String name) {
        open(settings);
        int requests = 0;
        try {
            for (; ; requests++) {
                DeviceStream stream = device.newStream();
                stream.allocate(18 << 10);
                stream.allocate(1_769_472);
            }
        } catch (OutOfDeviceMemoryException full) {
            assertThat(full.getMessage()
                            .contains("other streams, and would serve this request; try"
                                    + " ACCELPORT_ALLOC_CONF=backend:shared"))
                    .isEqualTo(settings.isEmpty());
        }
        assertThat(requests).isEqualTo(expected);
        assertThat(device.memory().allocatorName()).isEqualTo(name);
    }

    @Test
    void theHintDoesNotBlameOtherStreamsWhoseBlocksAreTooSmall() {
        open("");
        device.newStream().allocate(2 * MIB);

        assertThatThrownBy(() -> device.newStream().allocate(90 * MIB)).hasMessageNotContaining("backend:shared");
    }

    @ParameterizedTest
    @ValueSource(strings = {"backend:shared", "backend:shared,expandable_segments:True", "backend:stitched"})
    void aBlockIsItsOwnStreamsAtOnceAndAnothersOnceItsWorkHasFinished(String settings) {
        open(settings);
        DeviceStream first = pausedStream();
        DeviceStream second = device.newStream();
        long address = useAndClose(first, 20 * MIB);
        assertThat(useAndClose(first, 20 * MIB)).isEqualTo(address);

        assertThat(second.allocate(20 * MIB).address()).isNotEqualTo(address);
        sim.resumeAll();

        assertThat(second.allocate(20 * MIB).address()).isEqualTo(address);
        assertThat(sim.bytesHeld()).isEqualTo(40 * MIB);
        assertThat(sim.calls(Call.WAIT_FOR)).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"backend:shared", "backend:stitched"})
    void aBusyStreamKeepsOnlyWhatItFreedSinceItWasLastWaitedFor(String settings) {
        open(settings);
        DeviceStream first = device.newStream();
        useAndClose(first, 60 * MIB);
        first.synchronize();
        sim.pause(0, first.nativeHandle());
        long busy = useAndClose(first, 12 * MIB);

        DeviceStream second = device.newStream();
        DeviceBuffer taken = second.allocate(48 * MIB);

        assertThat(taken.address()).isEqualTo(busy + 12 * MIB);
        assertThat(sim.bytesHeld()).isEqualTo(60 * MIB);
        assertThat(second.isIdle()).isTrue();
        assertThat(first.isIdle()).isFalse();
    }

    @Test
    void aBlockPassesOnEvenIfItsStreamHasLaterWork() {
        open("backend:shared");
        DeviceStream first = pausedStream();
        DeviceBuffer other = first.allocate(64);
        long address = useAndClose(first, 20 * MIB);
        first.fill(other, (byte) 1);
        sim.step(0, first.nativeHandle());

        assertThat(device.newStream().allocate(20 * MIB).address()).isEqualTo(address);
        assertThat(first.isIdle()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"backend:shared", "backend:stitched"})
    void aFullDevicePassesABlockBehindAWaitThatBlocksNoThread(String settings) {
        open(settings);
        DeviceStream slow = pausedStream();
        DeviceBuffer seen = slow.allocate(64);
        try (DeviceBuffer old = slow.allocate(60 * MIB)) {
            slow.fill(old.slice(0, 64), (byte) 1);
            slow.copy(old.slice(0, 64), seen);
        }
        DeviceStream next = device.newStream();
        assertThat(next.tryAllocate(60 * MIB)).isEmpty();

        next.fill(next.allocate(60 * MIB).slice(0, 64), (byte) 2);

        assertThat(slow.isIdle()).isFalse();
        assertThat(sim.calls(Call.WAIT_FOR)).isEqualTo(1);
        next.synchronize();
        assertThat(download(slow, seen)).containsOnly(1);
    }

    @Test
    void theIdlePagesOfTwoStreamsAreStitchedForAThird() {
        open("backend:stitched");
        DeviceBuffer[] large = new DeviceBuffer[2];
        for (int i = 0; i < large.length; i++) {
            DeviceStream stream = device.newStream();
            large[i] = stream.allocate(30 * MIB);
            stream.allocate(2 * MIB);
        }
        large[0].close();
        large[1].close();

        device.newStream().allocate(60 * MIB);

        assertThat(sim.bytesHeld()).isEqualTo(64 * MIB);
        assertThat(sim.calls(Call.UNMAP)).isZero();
    }

    @Test
    void aStreamThatRunsAheadNeedsFewEvents() {
        open("backend:shared");
        DeviceStream stream = pausedStream();
        for (int i = 0; i < 500; i++) {
            useAndClose(stream, 512L * (1 + i % 7));
        }

        assertThat(sim.liveEvents()).isLessThanOrEqualTo(3);
        assertThat(sim.calls(Call.ALLOCATE)).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({
        "'', SYNCHRONIZE_EVENT",
        "'', FREE",
        "backend:shared, SYNCHRONIZE_EVENT",
        "backend:shared, FREE",
        "expandable_segments:True, UNMAP",
        "backend:stitched, UNMAP"
    })
    void newMemoryIsTakenWhileAnotherThreadWaitsToEmptyTheCache(String settings, Call blocked) throws Exception {
        open(settings);
        try (DeviceBuffer buffer = device.defaultStream().allocate(20 * MIB)) {
            pausedStream().fill(buffer.slice(0, 64), (byte) 1);
        }
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> resume = new CompletableFuture<>();
        sim.beforeNext(blocked, () -> {
            entered.complete(null);
            resume.join();
        });
        CompletableFuture<Void> emptying = onNewThread(device.memory()::emptyCache);
        try {
            entered.get(1, TimeUnit.MINUTES);
            onNewThread(() -> device.newStream().allocate(30 * MIB)).get(1, TimeUnit.MINUTES);
        } finally {
            resume.complete(null);
        }
        emptying.join();

        assertThat(device.memory().stats().reservedBytes().current()).isEqualTo(sim.bytesHeld());
    }

    @Test
    void aBudgetLimitsTheBytesHeldAndIsNamedWhenItIsReached() {
        open("");
        device.memory().setBudget(50 * MIB);
        device.defaultStream().allocate(40 * MIB);

        assertThatThrownBy(() -> device.defaultStream().allocate(12 * MIB))
                .hasMessageContaining("The budget limits this process to 50.00 MiB.");
        assertThat(device.memory().budget()).isEqualTo(50 * MIB);
        device.memory().setMemoryFraction(0.25);
        assertThat(device.memory().budget()).isEqualTo(25 * MIB);
        assertThatThrownBy(() -> device.memory().setBudget(-1)).hasMessageContaining("0 bytes or more");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "expandable_segments:True", "backend:shared", "backend:stitched"})
    void aTryThatFailsWaitsForNothingAndCallsNobody(String settings) {
        open(settings);
        device.memory().setSpillHandler((bytes, attempt) -> {
            throw new AssertionError("spilled");
        });
        DeviceStream slow = pausedStream();
        DeviceStream stream = device.newStream();
        try (DeviceBuffer buffer = stream.tryAllocate(60 * MIB).orElseThrow()) {
            slow.fill(buffer.slice(0, 64), (byte) 1);
        }

        assertThat(stream.tryAllocate(60 * MIB)).isEmpty();
        assertThat(stream.tryAllocate(Long.MAX_VALUE)).isEmpty();

        assertThat(slow.isIdle()).isFalse();
        assertThat(device.memory().refusedAllocations()).isEqualTo(2);
        assertThat(device.memory().stats().outOfMemoryErrors()).isZero();
        sim.resumeAll();
        assertThat(stream.tryAllocate(60 * MIB)).isPresent();
    }

    private static long useAndClose(DeviceStream stream, long bytes) {
        try (DeviceBuffer buffer = stream.allocate(bytes)) {
            stream.fill(buffer.slice(0, 64), (byte) 1);
            return buffer.rawAddress();
        }
    }
}
