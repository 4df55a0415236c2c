package io.accelport.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeviceIdTest {
    @ParameterizedTest
    @CsvSource({"acme:1, acme:1", "acme, acme:0", "' ACME : 2 ', acme:2", "acme_2:03, acme_2:3"})
    void anIdIsReadAsPeopleTypeIt(String typed, String meant) {
        assertThat(DeviceId.parse(typed)).hasToString(meant).isEqualTo(DeviceId.parse(meant));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ":0", "acme:", "acme:-1", "acme:0:1", "acme 0", "0", "acme:99999999999"})
    void anythingElseIsRefusedWithAnExample(String typed) {
        assertThatThrownBy(() -> DeviceId.parse(typed))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContainingAll("'" + typed + "'", "host:0");
    }
}
