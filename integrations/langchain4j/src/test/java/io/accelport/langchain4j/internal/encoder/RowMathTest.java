package io.accelport.langchain4j.internal.encoder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.accelport.langchain4j.SeededBert;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RowMathTest {
    private static final double[] MAGNITUDES = DoubleStream.concat(
                    IntStream.range(0, 4000).mapToDouble(i -> i / 128.0), DoubleStream.of(1e-20, 1e3, 1e10, 1e30))
            .toArray();

    @Test
    void geluIsRightToAMillionthForAnyMagnitude() {
        for (double magnitude : MAGNITUDES) {
            float x = (float) magnitude;
            float[] values = {x, -x};
            RowMath.gelu(values, new float[2], 2);
            assertThat((double) values[0]).as("%s", x).isCloseTo(SeededBert.gelu(x), within(1e-6));
            assertThat((double) values[1]).as("%s", -x).isCloseTo(SeededBert.gelu(-x), within(1e-6));
        }
    }

    @Test
    void theExponentialIsRightBesideOneHoweverLowTheScore() {
        for (double magnitude : MAGNITUDES) {
            float[] values = {(float) -magnitude};
            RowMath.expOfDifference(values, new float[1], 1);
            assertThat((double) values[0])
                    .as("%s", magnitude)
                    .isNotNegative()
                    .isCloseTo(Math.exp(-magnitude), within(2e-7));
        }
    }
}
