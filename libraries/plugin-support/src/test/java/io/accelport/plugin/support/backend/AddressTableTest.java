package io.accelport.plugin.support.backend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class AddressTableTest {
    private final AddressTable table = new AddressTable();

    @Test
    void anAddressGivesItsHandleAndAnOffsetOfMoreThan32Bits() {
        long first = table.add(0, 1);
        long large = table.add(-7, 80L << 30);

        assertThat(first).isNotZero();
        assertThat(table.handle(first)).isZero();
        assertThat(table.handle(large + (80L << 30) - 1)).isEqualTo(-7);
        assertThat(table.offset(large + (5L << 30))).isEqualTo(5L << 30);
        assertThat(table.remove(large)).isEqualTo(-7);
    }

    @Test
    void anAddressOutsideEveryLiveBufferIsRefused() {
        long live = table.add(1, 100);
        long gone = table.add(2, 100);
        table.remove(gone);

        for (long address : new long[] {0, -1, Long.MAX_VALUE, live - 1, live + 100, gone}) {
            assertThatThrownBy(() -> table.handle(address)).isInstanceOf(BadArgumentException.class);
            assertThatThrownBy(() -> table.remove(address)).isInstanceOf(BadArgumentException.class);
        }
        assertThatThrownBy(() -> table.remove(live + 1)).hasMessageContaining("No buffer starts at");
        assertThatThrownBy(() -> table.add(3, 1L << 40)).isInstanceOf(OutOfDeviceMemoryException.class);
        assertThatThrownBy(() -> table.add(3, 0)).isInstanceOf(BadArgumentException.class);
        assertThat(table.handle(live + 99)).isEqualTo(1);
    }

    @Test
    void threadsGetAddressesOfTheirOwnAndFreedSlotsAreUsedAgain() {
        long[] addresses = LongStream.range(0, 10_000)
                .parallel()
                .map(handle -> table.add(handle, 8))
                .toArray();

        assertThat(LongStream.of(addresses).parallel().map(table::remove).toArray())
                .isEqualTo(LongStream.range(0, 10_000).toArray());
        assertThat(addresses).contains(table.add(1, 8));
    }
}
