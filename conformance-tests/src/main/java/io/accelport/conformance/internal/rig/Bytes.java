package io.accelport.conformance.internal.rig;

import io.accelport.spi.HostRegion;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Known contents for memory. */
public final class Bytes {
    /** What memory holds before a rule writes to it. */
    public static final byte BLANK = (byte) 0xa5;

    private Bytes() {}

    /** Returns bytes that depend on the seed alone. None is zero or blank, so a byte that was left out always shows. */
    public static byte[] pattern(long seed, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        for (int i = 0; i < length; i++) {
            if (bytes[i] == 0 || bytes[i] == BLANK) {
                bytes[i] = 1;
            }
        }
        return bytes;
    }

    public static byte[] filled(int length, byte value) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, value);
        return bytes;
    }

    public static byte[] blank(int length) {
        return filled(length, BLANK);
    }

    /** Returns blank bytes with the part at the offset. */
    public static byte[] amidBlank(int length, int offset, byte[] part) {
        byte[] bytes = blank(length);
        System.arraycopy(part, 0, bytes, offset, part.length);
        return bytes;
    }

    public static byte[] inverted(byte[] original) {
        byte[] bytes = original.clone();
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) ~bytes[i];
        }
        return bytes;
    }

    public static byte[] of(HostRegion region) {
        byte[] bytes = new byte[Math.toIntExact(region.size())];
        region.window(0, bytes.length).get(bytes);
        return bytes;
    }

    public static HostRegion put(HostRegion region, byte[] bytes) {
        region.window(0, bytes.length).put(bytes);
        return region;
    }
}
