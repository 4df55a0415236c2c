package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Call;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HostCacheTest extends SimulatedTest {
    private void openWith(String settings) {
        open(model -> model, options -> options.settings(settings));
    }

    /** Closes a host buffer while its upload is still queued, and returns its address. */
    private long closeUnderACopy(DeviceStream stream, DeviceBuffer target) {
        try (HostBuffer host = device.allocateHost(target.size())) {
            host.write(ByteBuffer.wrap(bytes((int) target.size(), 1)));
            stream.copy(host, target);
            return host.address();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "'', 1, 512, true",
        "'', 513, 1024, true",
        "'', 1048576, 1048576, true",
        "'', 3145728, 4194304, true",
        "pinned_max_round_threshold_mb:3, 3145728, 4194304, true",
        "pinned_max_round_threshold_mb:3, 3145729, 3145729, true",
        "pinned_max_cached_size_mb:4, 3145728, 4194304, true",
        "pinned_max_cached_size_mb:3, 3145728, 3145728, true",
        "pinned_max_cached_size_mb:3, 3145729, 3145729, false",
        "pinned_max_cached_size_mb:0, 100, 100, false"
    })
    void theSettingsDecideWhatIsRoundedAndWhatIsKept(String settings, long asked, long pinned, boolean kept) {
        openWith(settings);
        try (HostBuffer buffer = device.allocateHost(asked)) {
            assertThat(buffer.size()).isEqualTo(asked);
            assertThat(buffer.isPinned()).isTrue();
            assertThat(sim.pinnedBytesHeld()).isEqualTo(pinned);
            assertThat(device.memory().hostReservedBytes()).isEqualTo(pinned);
            assertThat(device.memory().hostCachedBytes()).isZero();
        }
        assertThat(device.memory().hostCachedBytes()).isEqualTo(kept ? pinned : 0);
        assertThat(sim.pinnedBytesHeld()).isEqualTo(kept ? pinned : 0);

        device.allocateHost(asked).close();
        assertThat(sim.calls(Call.ALLOCATE_PINNED)).isEqualTo(kept ? 1 : 2);
    }

    @Test
    void aBlockServesItsOwnSizeClassOnEveryDevice() {
        open(model -> model.devices(2));
        HostBuffer first = device.allocateHost(3000);
        long address = first.address();
        first.close();

        assertThat(device.allocateHost(2048).address()).isNotEqualTo(address);
        assertThat(port.device("sim:1").allocateHost(2049).address()).isEqualTo(address);
    }

    @Test
    void aLimitSetAtRunTimeAppliesToBuffersThatAreAlreadyOpen() {
        open();
        HostBuffer buffer = device.allocateHost(2 * MIB);
        port.settings().change("pinned_max_cached_size_mb:1");
        buffer.close();
        assertThat(sim.pinnedBytesHeld()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "pinned_use_background_threads:True", "pinned_max_cached_size_mb:0"})
    void aBlockIsNeitherReusedNorFreedUnderAQueuedCopy(String settings) {
        openWith(settings);
        DeviceStream stream = pausedStream();
        DeviceBuffer target = stream.allocate(1024);
        closeUnderACopy(stream, target);

        device.memory().emptyHostCache();
        device.allocateHost(1024).write(ByteBuffer.wrap(bytes(1024, 2)));

        assertThat(sim.pinnedBytesHeld()).isEqualTo(2048);
        assertThat(download(stream, target)).isEqualTo(bytes(1024, 1));
    }

    @Test
    void byDefaultTheNextAllocationReclaimsWhatFinishedCopiesUsed() {
        open();
        DeviceStream stream = pausedStream();
        long address = closeUnderACopy(stream, stream.allocate(1024));
        sim.resumeAll();

        assertThat(sim.calls(Call.IS_FINISHED)).isZero();
        assertThat(device.allocateHost(1024).address()).isEqualTo(address);
    }

    @Test
    void withBackgroundThreadsABlockComesBackWithoutAnyFurtherCall() {
        openWith("pinned_use_background_threads:True,pinned_max_cached_size_mb:0");
        DeviceStream stream = pausedStream();
        closeUnderACopy(stream, stream.allocate(1024));
        CompletableFuture<Thread> freeing = new CompletableFuture<>();
        sim.beforeNext(Call.FREE_PINNED, () -> freeing.complete(Thread.currentThread()));

        sim.resumeAll();

        assertThat(freeing.join()).isNotSameAs(Thread.currentThread());
    }

    @Test
    void whenNoMoreCanBePinnedItWaitsEmptiesTheCacheAndAsksForTheExactSize() {
        open();
        DeviceStream stream = pausedStream();
        closeUnderACopy(stream, stream.allocate(1024));
        device.allocateHost(MIB).close();

        sim.runOutOfMemoryAt(Call.ALLOCATE_PINNED, 1);
        device.allocateHost(3000);

        assertThat(sim.pinnedBytesHeld()).isEqualTo(3000);
    }

    @Test
    void aBlockThatHadNoRoomToBeRoundedIsReusedToo() {
        open();
        sim.runOutOfMemoryAt(Call.ALLOCATE_PINNED, 1);
        device.allocateHost(3000).close();

        device.allocateHost(3000).close();

        assertThat(sim.pinnedBytesHeld()).isEqualTo(3000);
    }

    @Test
    void aRequestThatFailsTwiceThrowsAndLeavesTheCacheUsable() {
        open();
        sim.runOutOfMemoryAt(Call.ALLOCATE_PINNED, 1);
        sim.runOutOfMemoryAt(Call.ALLOCATE_PINNED, 2);

        assertThatThrownBy(() -> device.allocateHost(3000)).isInstanceOf(OutOfDeviceMemoryException.class);

        assertThat(port.openHandles()).isEmpty();
        assertThat(device.memory().hostReservedBytes()).isZero();
        assertThat(device.allocateHost(3000).size()).isEqualTo(3000);
    }

    @Test
    void aBlockThatTheDriverFailsToFreeStaysOnTheBooksUntilTheClose() {
        open();
        device.allocateHost(1024).close();
        sim.failNext(Call.FREE_PINNED);

        device.memory().emptyHostCache();
        assertThat(device.memory().hostReservedBytes()).isEqualTo(1024);

        port.close();
        assertThat(sim.pinnedBytesHeld()).isZero();
    }

    @Test
    void aBackendThatCannotPinCachesOrdinaryMemory() {
        open(model -> model.pinnedMemory(false));
        try (HostBuffer buffer = device.allocateHost(1000)) {
            assertThat(buffer.isPinned()).isFalse();
        }
        assertThat(device.memory().hostCachedBytes()).isEqualTo(1024);

        device.memory().emptyHostCache();
        assertThat(device.memory().hostReservedBytes()).isZero();
    }
}
