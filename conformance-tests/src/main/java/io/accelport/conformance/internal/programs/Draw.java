package io.accelport.conformance.internal.programs;

import java.util.List;
import java.util.SplittableRandom;

/** Random choices that favour the numbers at which drivers change their ways: those around powers of two. */
final class Draw {
    private final SplittableRandom random;

    Draw(long seed) {
        random = new SplittableRandom(seed);
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    long upTo(long most) {
        return random.nextLong(most + 1);
    }

    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    <T> T of(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    /** Returns a number above zero, and at most an eighth above the power of two, or 16 where that is more. */
    long around(int exponent) {
        long power = 1L << exponent;
        long spread = Math.max(8, power / 16);
        long step = switch (below(8)) {
            case 0, 1 -> 0;
            case 2, 3 -> 1;
            case 4 -> between(2, 8);
            case 5 -> Long.highestOneBit(spread) >> below(64 - Long.numberOfLeadingZeros(spread));
            default -> upTo(spread);
        };
        return Math.max(1, oneIn(3) ? power - step : power + step);
    }

    /** Returns an odd number that is a little above the power of two, and so leaves a tail after pieces of any size. */
    long justAbove(int exponent) {
        return ((1L << exponent) + upTo((1L << exponent) / 16)) | 1;
    }

    /** Returns a number near the power of two, or a round or arbitrary one between that and the power below. */
    long size(int exponent) {
        if (exponent < 4 || !oneIn(4)) {
            return around(exponent);
        }
        long any = (1L << (exponent - 1)) + upTo(1L << (exponent - 1));
        return oneIn(2) ? any : any & -(1L << below(exponent));
    }

    /** Returns 0, or a size up to the power of two. */
    long offset(int mostExponent) {
        return oneIn(4) ? 0 : size(between(0, mostExponent));
    }

    /** Returns a byte. Those at the ends of the signed and the unsigned range are frequent. */
    int value() {
        return oneIn(2) ? below(256) : of(List.of(0, 0, 1, 0x7f, 0x80, 0xff));
    }
}
