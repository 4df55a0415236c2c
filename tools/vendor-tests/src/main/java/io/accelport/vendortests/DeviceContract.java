package io.accelport.vendortests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.doubles.DriverDouble;
import io.accelport.spi.AccelportException;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.DriverError;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.memory.IpcMemory;
import io.accelport.spi.memory.PeerAccess;
import io.accelport.spi.memory.PinnedMemory;
import io.accelport.spi.memory.VirtualMemory;
import org.junit.jupiter.api.Test;

/** Bindings, failures and what the devices offer. */
public interface DeviceContract extends PluginUnderTest {
    @Test
    default void hasEveryKindOfMemoryThatTheDriverHas() {
        try (Rig rig = rig()) {
            assertThat(rig.backend().capability(PinnedMemory.class)).isPresent();
            assertThat(rig.backend().capability(IpcMemory.class)).isPresent();
            assertThat(rig.get(0, () -> rig.capability(PeerAccess.class).canAccess(0, 1) ? 1 : 0))
                    .isOne();
            assertThat(rig.capability(VirtualMemory.class).mapsPageTwice())
                    .isEqualTo(vendor().type().equals("cuda"));
        }
    }

    @Test
    default void lacksVirtualMemoryWhereTheChipDoes() {
        try (Rig rig = rig(DriverDouble.builder(vendor()).set("virtual_memory", 0))) {
            assertThat(rig.backend().capability(VirtualMemory.class)).isEmpty();
        }
    }

    @Test
    default void setsNothingWhenTheDeviceIsCurrentAlready() {
        String call = VendorCalls.of(vendor()).setBinding();
        try (Rig rig = rig()) {
            rig.on(0, () -> {});
            rig.on(1, () -> {
                long before = rig.driver().calls(call);
                rig.on(1, () -> {});
                assertThat(before).isPositive().isEqualTo(rig.driver().calls(call));
            });
        }
    }

    @Test
    default void keepsTheBindingWhenAnotherFails() {
        try (Rig rig = rig()) {
            rig.on(0, () -> {});
            rig.on(1, () -> {
                rig.driver().failNext(VendorCalls.of(vendor()).setBinding(), 999);
                assertThatThrownBy(() -> rig.backend().devices().bind(0)).isInstanceOf(AccelportException.class);
                long address = rig.memory().allocate(1, 64);
                assertThat(rig.driver().deviceOf(address)).isOne();
                rig.memory().free(1, address, 64);
            });
        }
    }

    @Test
    default void namesTheDeviceTheCallAndTheCodeOfAFailure() {
        VendorCalls calls = VendorCalls.of(vendor());
        try (Rig rig = rig()) {
            rig.driver().failNext(calls.allocate(), calls.outOfMemory());
            assertThatExceptionOfType(OutOfDeviceMemoryException.class)
                    .isThrownBy(() -> rig.holding(1, new byte[16]))
                    .satisfies(failure -> {
                        DriverError error = failure.driverError().orElseThrow();
                        assertThat(error.device()).isEqualTo(vendor().type() + ":1");
                        assertThat(calls.allocate()).startsWith(error.call());
                        assertThat(error.code()).isEqualTo(calls.outOfMemory());
                        assertThat(error.text()).isNotEqualTo("unknown code");
                    });
        }
    }

    @Test
    default void reportsALostDeviceAndGoesOnWithTheOther() {
        try (Rig rig = rig()) {
            long stream = rig.stream(1);
            long address = rig.holding(0, new byte[] {1, 2, 3});
            rig.driver().loseDevice(1);
            rig.mayStrand("stream");
            assertThatExceptionOfType(DeviceLostException.class)
                    .isThrownBy(() -> rig.on(1, () -> rig.streams().synchronizeStream(1, stream)))
                    .withMessageContaining(Integer.toString(vendor().illegalAccess()));
            assertThat(rig.download(0, address, 3)).containsExactly(1, 2, 3);
        }
    }
}
