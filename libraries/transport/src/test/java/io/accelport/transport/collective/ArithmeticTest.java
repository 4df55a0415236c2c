package io.accelport.transport.collective;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Reduction;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArithmeticTest {
    private static ByteBuffer element(ElementType type, String hex) {
        return ByteBuffer.allocate(8)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(0, Long.parseUnsignedLong(hex, 16))
                .limit(type.bytes());
    }

    @ParameterizedTest
    @CsvSource({
        "INT8, MAX, ff, 01, 01",
        "UINT8, MAX, ff, 01, ff",
        "INT8, SUM, 7f, 01, 80",
        "INT16, MIN, 8000, 0001, 8000",
        "UINT16, AVERAGE, fff0, 0002, 7ff9",
        "INT32, AVERAGE, fffffffb, 0, fffffffe",
        "UINT32, MIN, 80000000, 1, 1",
        "INT64, PRODUCT, ffffffffffffffff, 3, fffffffffffffffd",
        "UINT64, MAX, 8000000000000000, 1, 8000000000000000",
        "UINT64, AVERAGE, 8000000000000000, 2, 4000000000000001",
        "FLOAT16, SUM, 3c00, 4000, 4200",
        "FLOAT16, SUM, 7bff, 7bff, 7c00",
        "FLOAT16, PRODUCT, 0003, 3800, 0002",
        "BFLOAT16, SUM, 4380, 3f80, 4380",
        "BFLOAT16, SUM, 4381, 3f80, 4382",
        "FLOAT32, AVERAGE, 3f800000, 40400000, 40000000",
        "FLOAT32, MAX, 7fc00000, 3f800000, 7fc00000",
        "FLOAT64, MIN, bff0000000000000, 0, bff0000000000000"
    })
    void elementsCombineInTheirOwnType(ElementType type, Reduction reduction, String one, String other, String result) {
        assertThat(Arithmetic.reduce(List.of(element(type, one), element(type, other)), type, reduction))
                .isEqualTo(element(type, result));
    }

    @Test
    void everyHalfSurvivesTheTripThroughAFloatAndEveryTieGoesToEven() {
        for (int bits = 0; bits < 0x7BFF; bits++) {
            float value = Arithmetic.fromHalf((short) bits);
            float tie = (value + Arithmetic.fromHalf((short) (bits + 1))) / 2;
            assertThat(new int[] {
                        Arithmetic.toHalf(-value) & 0xFFFF, Arithmetic.toHalf(tie), Arithmetic.toHalf(Math.nextUp(tie))
                    })
                    .isEqualTo(new int[] {bits | 0x8000, bits + bits % 2, bits + 1});
        }
    }
}
