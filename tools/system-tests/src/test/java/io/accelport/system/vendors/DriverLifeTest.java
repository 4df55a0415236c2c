package io.accelport.system.vendors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.spi.BackendUnavailableException;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Loading a driver, sharing it, and letting it go. */
@Tag("jdk25")
class DriverLifeTest {
    @ParameterizedTest
    @MethodSource(Plugin.ALL)
    void discoveryOpensNoDevice(Plugin plugin) {
        try (DriverDouble driver = DriverDouble.of(plugin.vendor());
                Accelport port = plugin.open(driver)) {
            assertThat(plugin.device(port, 1).properties().name()).contains("test double");

            assertThat(driver.isOpen(0) || driver.isOpen(1)).isFalse();
        }
    }

    @ParameterizedTest
    @MethodSource(Plugin.ALL)
    void aDriverWhoseOwnDependencyIsMissingIsUnavailableWithThatCauseAndNothingStandsIn(Plugin plugin) {
        try (DriverDouble driver = DriverDouble.builder(plugin.vendor())
                        .withMissingDependency()
                        .build();
                Accelport port = plugin.open(driver)) {
            assertThatThrownBy(() -> plugin.device(port, 0))
                    .isInstanceOf(BackendUnavailableException.class)
                    .hasMessageContainingAll(
                            DriverDouble.MISSING_DEPENDENCY, driver.library().toString());
        }
    }

    @ParameterizedTest
    @MethodSource(Plugin.ALL)
    void ofTwoClassLoadersOnOneDriverTheSecondWorksAfterTheFirstHasClosed(Plugin plugin) throws IOException {
        try (DriverDouble driver = DriverDouble.of(plugin.vendor());
                IsolatedPlugin firstCopy = new IsolatedPlugin(plugin.vendor());
                IsolatedPlugin secondCopy = new IsolatedPlugin(plugin.vendor())) {
            Accelport first = Accelport.open(it -> plugin.configure(it, driver).classLoader(firstCopy));
            plugin.device(first, 0).defaultStream().allocate(8).close();

            try (Accelport second =
                            Accelport.open(it -> plugin.configure(it, driver).classLoader(secondCopy));
                    DeviceBuffer kept = plugin.device(second, 0).defaultStream().allocate(8)) {
                kept.device().defaultStream().copy(new long[] {42}, kept);
                first.close();

                long[] read = new long[1];
                kept.device().defaultStream().copy(kept, read);
                assertThat(read).containsExactly(42);
                assertThat(driver.finalizations() + driver.unloads()).isZero();
            }
            assertThat(driver.initializations()).isOne();
            assertThat(driver.finalizations()).isEqualTo(plugin.vendor() == Vendor.NPU ? 1 : 0);
            driver.assertClean();
        }
    }

    @ParameterizedTest
    @MethodSource(Plugin.BINDINGS)
    void hipAnswersToTheNameCudaOnlyOnRequestAndKeepsItsRealType(String binding) {
        Plugin hip = new Plugin(Vendor.HIP, binding);
        Plugin cuda = new Plugin(Vendor.CUDA, binding);
        try (DriverDouble amd = DriverDouble.of(Vendor.HIP);
                DriverDouble nvidia = DriverDouble.of(Vendor.CUDA)) {
            try (Accelport port = Accelport.open(it -> cuda.configure(hip.configure(it, amd), nvidia))) {
                assertThat(port.device("cuda:1").id()).hasToString("cuda:1");
            }
            try (Accelport port = Accelport.open(it -> hip.configure(it, amd).backendOption("hip", "alias", "cuda"))) {
                assertThat(port.device("cuda:1")).isSameAs(port.device("hip:1"));
            }
            try (Accelport port = Accelport.open(
                    it -> cuda.configure(hip.configure(it, amd), nvidia).alias("cuda", "hip"))) {
                Device device = port.device("cuda:1");
                try (DeviceBuffer buffer = device.defaultStream().allocate(8)) {
                    assertThat(device.id()).hasToString("hip:1");
                    assertThat(amd.deviceOf(buffer.address())).isOne();
                }
            }
            amd.assertClean();
        }
    }
}
