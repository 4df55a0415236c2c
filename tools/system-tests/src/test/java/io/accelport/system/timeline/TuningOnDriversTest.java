package io.accelport.system.timeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.plan.Plan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TuningOnDriversTest {
    private static Plan plan() {
        return Plan.builder()
                .alternative("step", "a", on -> {})
                .alternative("step", "b", on -> {})
                .build();
    }

    @Test
    void savedChoicesOutliveAnInstanceButNotADriversUpdate(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("tuning");
        try (DriverDouble driver = DriverDouble.of(Vendor.CUDA)) {
            driver.set("version", 12040);
            try (Accelport port = TimelineOnDriversTest.open(driver, Map.of())) {
                Plan plan = plan();
                plan.tune(port.device("cuda:0").defaultStream());
                plan.saveTuning(file, port.device("cuda:0"));
            }
            for (int version : new int[] {12040, 12080}) {
                driver.set("version", version);
                try (Accelport port = TimelineOnDriversTest.open(driver, Map.of())) {
                    assertThat(plan().loadTuning(file, port.device("cuda:0"))).isEqualTo(version == 12040);
                }
            }
        }
    }
}
