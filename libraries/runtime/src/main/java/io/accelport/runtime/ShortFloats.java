package io.accelport.runtime;

import io.accelport.spi.ElementType;

/** Converts {@code FLOAT16} and {@code BFLOAT16}, which Java 17 cannot. Ties round to even. */
final class ShortFloats {
    private ShortFloats() {}

    static float widen(ElementType type, short bits) {
        if (type == ElementType.BFLOAT16) {
            return Float.intBitsToFloat(bits << 16);
        }
        int rest = bits & 0x7fff;
        float magnitude = rest >= 0x7c00
                ? Float.intBitsToFloat(0x7f800000 | rest << 13)
                : Float.intBitsToFloat(rest << 13) * 0x1p112f;
        return bits < 0 ? -magnitude : magnitude;
    }

    static short narrow(ElementType type, float value) {
        int bits = Float.floatToIntBits(value);
        if (type == ElementType.BFLOAT16) {
            return (short) ((bits + 0x7fff + (bits >>> 16 & 1)) >>> 16);
        }
        int sign = bits >>> 16 & 0x8000;
        float magnitude = Math.abs(value);
        if (!(magnitude < 65520f)) {
            return (short) (Float.isNaN(value) ? 0x7e00 : sign | 0x7c00);
        }
        // Counts in units of the result's last place. A count that rounds up to 2048 carries into the exponent.
        int exponent = Math.max(Math.getExponent(magnitude), -14);
        int units = (int) Math.rint(Math.scalb(magnitude, 10 - exponent));
        return (short) (sign | (((exponent + 14) << 10) + units));
    }
}
