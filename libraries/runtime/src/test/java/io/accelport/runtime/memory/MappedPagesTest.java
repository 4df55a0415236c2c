package io.accelport.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.allocator.MemorySnapshot;
import io.accelport.allocator.MemoryStats;
import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.BackendProvider;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Expandable segments and stitching on real bytes. */
class MappedPagesTest {
    private static final int MIB = 1 << 20;
    private static final String NEEDS_LINUX = "the host backend has virtual memory only on Linux";

    private record Tagged(DeviceBuffer buffer, DeviceStream stream, byte tag) {
        void checkAndClose() {
            byte[] expected = new byte[(int) buffer.size()];
            Arrays.fill(expected, tag);
            assertThat(Arrays.mismatch(SimulatedMemory.read(stream, buffer), expected))
                    .as("the first wrong byte of %s", buffer)
                    .isEqualTo(-1);
            buffer.close();
        }
    }

    private static Accelport open(BackendProvider provider, String settings) {
        return Accelport.open(
                options -> options.onlyGivenProviders().provider(provider).settings(settings));
    }

    @ParameterizedTest
    @ValueSource(strings = {"expandable_segments:True", "backend:stitched"})
    @EnabledOnOs(value = OS.LINUX, disabledReason = NEEDS_LINUX)
    void everyBufferKeepsItsBytesOnTheHostsVirtualMemory(String settings) {
        try (Accelport port = Accelport.open(options -> options.settings(settings))) {
            churn(port.device("host:0"), settings);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"expandable_segments:True", "backend:stitched"})
    void andOnADeviceThatRunsEverythingAsLateAsItMay(String settings) {
        Simulator simulator = Simulator.builder().lagging(true).build();
        try (Accelport port = open(simulator.provider(), settings)) {
            churn(port.device("sim:0"), settings);
        }
        assertThat(simulator.violations()).isEmpty();
        assertThat(simulator.liveReservations()).isZero();
    }

    /** Fills buffers, and moves some to another stream by a copy whose source is closed at once. */
    private static void churn(Device device, String settings) {
        Random random = new Random(11);
        List<Tagged> live = new ArrayList<>();
        DeviceStream main = device.defaultStream();
        int stitched = 0;
        try (DeviceStream side = device.newStream()) {
            for (int step = 1; step <= 120; step++) {
                long before = secondMappings(device);
                DeviceBuffer buffer = main.allocate(1L + random.nextInt(random.nextInt(4) == 0 ? 5000 : 10 * MIB));
                long after = secondMappings(device);
                stitched += after > before ? 1 : 0;
                main.fill(buffer, (byte) step);
                if (random.nextInt(5) == 0) {
                    DeviceBuffer copy = side.allocate(buffer.size());
                    side.copy(buffer, copy);
                    buffer.close();
                    live.add(new Tagged(copy, side, (byte) step));
                } else {
                    live.add(new Tagged(buffer, main, (byte) step));
                }
                while (live.size() > 4 + random.nextInt(12)) {
                    live.remove(random.nextInt(live.size())).checkAndClose();
                }
                if (step % 25 == 0) {
                    device.memory().emptyCache();
                }
            }
            assertThat(device.memory().snapshot().segments()).allMatch(MemorySnapshot.Segment::isExpandable);
            assertThat(stitched > 3).as("pages were mapped twice").isEqualTo(settings.contains("stitched"));
            live.forEach(Tagged::checkAndClose);
        }
        device.memory().emptyCache();
        assertThat(device.memory().stats().reservedBytes().current()).isZero();
    }

    /** Counts the mappings that brought no new memory, if pages have 2 MiB. With larger pages it never rises. */
    private static long secondMappings(Device device) {
        MemoryStats stats = device.memory().stats();
        return stats.pageMaps() - stats.reservedBytes().added() / (2 * MIB);
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = NEEDS_LINUX)
    void aStitchedBufferOnTheHostIsTheVeryPagesOfTheHoles() {
        try (Accelport port = Accelport.open(options -> options.settings("backend:stitched"))) {
            Device device = port.device("host:0");
            DeviceStream stream = device.defaultStream();
            List<DeviceBuffer> buffers = new ArrayList<>();
            for (int megabytes : new int[] {6, 2, 4, 2}) {
                buffers.add(stream.allocate((long) megabytes * MIB));
                stream.fill(buffers.get(buffers.size() - 1), (byte) buffers.size());
            }
            buffers.get(0).close();
            buffers.get(2).close();

            try (DeviceBuffer stitched = stream.allocate(10L * MIB)) {
                byte[] joint = new byte[2];
                stream.copy(stitched.slice(6L * MIB - 1, 2), joint);

                assertThat(joint).containsExactly(1, 3);
                assertThat(device.memory().stats().reservedBytes().peak()).isEqualTo(14L * MIB);
                assertThat(device.memory().allocatorName()).isEqualTo("stitched");
            }
            buffers.forEach(DeviceBuffer::close);
        }
    }

    @Test
    void aPeerReachesPagesThatWereMappedBeforeAndAfterItWasEnabled() {
        Simulator simulator = Simulator.builder().devices(2).build();
        try (Accelport port = open(simulator.provider(), "expandable_segments:True")) {
            Device owner = port.device("sim:0");
            Device peer = port.device("sim:1");
            try (DeviceBuffer early = owner.defaultStream().allocate(3)) {
                assertThat(peer.memory().enablePeerAccess(owner)).isTrue();
                assertThat(peer.memory().enablePeerAccess(peer)).isFalse();
                try (DeviceBuffer late = owner.defaultStream().allocate(3L * MIB);
                        DeviceBuffer onPeer = peer.defaultStream().allocate(3)) {
                    owner.defaultStream().copy(new byte[] {1, 2, 3}, early);

                    peer.defaultStream().copy(early, onPeer);
                    peer.defaultStream().copy(onPeer, late);

                    byte[] arrived = new byte[3];
                    owner.defaultStream().copy(late.slice(0, 3), arrived);
                    assertThat(arrived).containsExactly(1, 2, 3);
                }
            }
        }
        assertThat(simulator.calls(Call.COPY_PEER)).isEqualTo(2);
        assertThat(simulator.calls(Call.GRANT_ACCESS)).isEqualTo(2);
        assertThat(simulator.violations()).isEmpty();
    }
}
