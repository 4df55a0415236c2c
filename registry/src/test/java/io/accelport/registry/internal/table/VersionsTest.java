package io.accelport.registry.internal.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class VersionsTest {
    @Test
    void versionsAreOrderedAsPeopleReadThem() {
        List<String> rising = List.of(
                "0",
                "1.9",
                "1.10",
                "2.0-alpha",
                "2.0-rc2",
                "2.0-RC10",
                "2.0-SNAPSHOT",
                "2.0",
                "v2.0.1",
                "99999999999999999999");
        for (int i = 0; i < rising.size(); i++) {
            for (int j = 0; j < rising.size(); j++) {
                assertThat(Integer.signum(Versions.compare(rising.get(i), rising.get(j))))
                        .as("%s against %s", rising.get(i), rising.get(j))
                        .isEqualTo(Integer.compare(i, j));
            }
        }
    }

    @Test
    void zerosThatAddNothingAreIgnored() {
        assertThat(Versions.compare("2", "02.0.0")).isZero();
    }
}
