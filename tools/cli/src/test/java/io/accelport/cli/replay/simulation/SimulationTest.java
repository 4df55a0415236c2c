package io.accelport.cli.replay.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SimulationTest {
    @Test
    void theTimePerEventIsTheMedianOfTheLaterHalfOfThePasses() {
        assertThat(Simulation.medianOfLaterHalf(List.of(900.0))).isEqualTo(900);
        assertThat(Simulation.medianOfLaterHalf(List.of(900.0, 500.0, 60.0, 40.0)))
                .isEqualTo(50);
        assertThat(Simulation.medianOfLaterHalf(List.of(1.0, 1.0, 70.0, 900.0, 50.0)))
                .isEqualTo(70);
    }
}
