package io.accelport.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class HostRegionTest {
    @Test
    void theAddressAndTheWindowsShowTheSameBytes() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(64).position(8);
        HostRegion region = HostRegion.of(buffer).slice(4, 16);

        HostRegion.at(region.address(), 16).window(2, 1).put((byte) 7);

        assertThat(buffer.get(14)).isEqualTo((byte) 7);
        assertThat(region.window(2, 1).get()).isEqualTo((byte) 7);
    }

    @Test
    void aRegionReachesPastTwoGibibytes() {
        long size = (2L << 30) + 16;
        long address = HostMemory.allocate(size, 4096);
        try {
            HostRegion region = HostRegion.at(address, size);
            region.window(size - 8, 8).putLong(42);
            region.slice(size - 8, 8).copyTo(region);

            assertThat(address % 4096).isZero();
            assertThat(region.window(0, 8).getLong()).isEqualTo(42);
        } finally {
            HostMemory.free(address);
        }
    }

    @Test
    void whatIsOutsideOrOnTheHeapIsRefused() {
        HostRegion region = HostRegion.of(ByteBuffer.allocateDirect(8));
        assertThatThrownBy(() -> region.window(1, 8)).isInstanceOf(BadArgumentException.class);
        assertThatThrownBy(() -> region.slice(1, Long.MAX_VALUE)).isInstanceOf(BadArgumentException.class);
        assertThatThrownBy(() -> region.copyTo(region.slice(0, 7))).isInstanceOf(BadArgumentException.class);
        assertThatThrownBy(() -> HostRegion.of(ByteBuffer.allocate(8))).hasMessageContaining("heap");
    }

    @Test
    void anImpossibleAllocationIsOutOfMemory() {
        assertThatThrownBy(() -> HostMemory.allocate(1L << 60, 64)).isInstanceOf(OutOfDeviceMemoryException.class);
        assertThatThrownBy(() -> HostMemory.allocate(Long.MAX_VALUE, 64))
                .isInstanceOf(OutOfDeviceMemoryException.class);
    }
}
