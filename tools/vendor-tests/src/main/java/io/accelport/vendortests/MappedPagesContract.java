package io.accelport.vendortests;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.doubles.DriverDouble;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.memory.VirtualMemory;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The allocator's paged strategies on a plugin's virtual memory, or their fall-back where it has too little of that. */
public interface MappedPagesContract extends PluginUnderTest {
    @Test
    default void expandableSegmentsKeepEveryBuffersBytes() {
        outgrowTheHoles("expandable_segments:True");
    }

    @Test
    default void stitchingKeepsEveryBuffersBytesAndTakesNoNewMemoryIfPagesMapTwice() {
        outgrowTheHoles("backend:stitched");
    }

    /** Frees two buffers while work on them is still queued, then asks for more than either held. */
    private void outgrowTheHoles(String settings) {
        long mib = 1 << 20;
        try (DriverDouble driver = DriverDouble.of(vendor())) {
            try (Accelport port = Accelport.open(options -> options.onlyGivenProviders()
                    .provider(provider())
                    .settings(settings)
                    .backendOption(vendor().type(), "library", driver.library().toString()))) {
                Device device = port.device(vendor().type() + ":0");
                DeviceStream stream = device.defaultStream();
                List<DeviceBuffer> buffers = LongStream.of(7 * mib, 3 * mib, 9 * mib, 3 * mib)
                        .mapToObj(stream::allocate)
                        .toList();
                for (int i = 0; i < buffers.size(); i++) {
                    stream.fill(buffers.get(i), (byte) i);
                }
                buffers.get(0).close();
                buffers.get(2).close();
                long heldBefore = driver.usedBytes(0);

                try (DeviceBuffer large = stream.allocate(13 * mib)) {
                    stream.fill(large, (byte) 9);
                    boolean stitches = settings.contains("stitched")
                            && device.supports(VirtualMemory.class)
                            && device.withCapability(VirtualMemory.class, VirtualMemory::mapsPageTwice);
                    assertThat(device.memory().allocatorName()).isEqualTo(stitches ? "stitched" : "native");
                    if (stitches) {
                        assertThat(driver.usedBytes(0)).isEqualTo(heldBefore);
                    }
                    device.memory().emptyCache();
                    assertHolds(stream, large, 9);
                    assertHolds(stream, buffers.get(1), 1);
                    assertHolds(stream, buffers.get(3), 3);
                }
                buffers.forEach(DeviceBuffer::close);
                device.memory().emptyCache();
                assertThat(driver.usedBytes(0)).isZero();
            }
            driver.assertClean();
        }
    }

    private static void assertHolds(DeviceStream stream, DeviceBuffer buffer, int value) {
        byte[] bytes = new byte[(int) buffer.size()];
        stream.copy(buffer, bytes);
        int right = 0;
        while (right < bytes.length && bytes[right] == value) {
            right++;
        }
        assertThat(right)
                .as("the leading bytes of %s that are %d", buffer, value)
                .isEqualTo(bytes.length);
    }
}
