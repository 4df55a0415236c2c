package io.accelport.plugin.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.support.DriverErrors.Kind;
import io.accelport.spi.AccelportException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DriverErrorsTest {
    private final DriverErrors errors = DriverErrors.builder("acme")
            .code(Kind.OUT_OF_MEMORY, 2, "ACME_NO_MEMORY")
            .code(Kind.BAD_ARGUMENT, -3, "ACME_BAD_VALUE")
            .code(Kind.UNAVAILABLE, 4, "ACME_NO_DEVICE")
            .codes(Kind.DEVICE_LOST, 5, 6)
            .codes(Kind.UNSUPPORTED, 7)
            .text(code -> code == 2 ? "all gone\n" : code == 4 ? "ACME_NO_DEVICE" : code == 6 ? "on fire" : null)
            .build();

    @ParameterizedTest
    @CsvSource({
        "2, OutOfDeviceMemoryException, 'ACME_NO_MEMORY: all gone'",
        "-3, BadArgumentException, ACME_BAD_VALUE",
        "4, BackendUnavailableException, ACME_NO_DEVICE",
        "6, DeviceLostException, on fire",
        "7, UnsupportedFeatureException, unknown code",
        "99, DriverException, unknown code"
    })
    void aCodeBecomesItsKindWithTheDeviceCallAndText(int code, String kind, String text) {
        assertThatThrownBy(() -> errors.check(code, 1, "acmeCall"))
                .isInstanceOfSatisfying(AccelportException.class, e -> {
                    assertThat(e.getClass().getSimpleName()).isEqualTo(kind);
                    assertThat(e.driverError().orElseThrow())
                            .hasToString("acme:1: acmeCall failed with code " + code + " (" + text + ")");
                });
    }

    @Test
    void zeroIsSuccess() {
        assertThatCode(() -> errors.check(0, "acmeCall")).doesNotThrowAnyException();
    }

    @Test
    void aFailureToOpenKeepsTheDriversError() {
        AccelportException failure = errors.unavailable(6, "acmeInit", "No card works.", "Replace it.");
        assertThat(failure).hasMessage("No card works. acmeInit gave code 6 (on fire). Replace it.");
        assertThat(failure.driverError().orElseThrow().device()).isEqualTo("acme");
    }

    @Test
    void aCodeCannotHaveTwoKinds() {
        assertThatThrownBy(
                        () -> DriverErrors.builder("acme").codes(Kind.OTHER, 1).codes(Kind.DEVICE_LOST, 1))
                .isInstanceOf(IllegalArgumentException.class);
    }
}
