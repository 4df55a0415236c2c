package io.accelport.spi;

import java.util.Locale;

/** Writes sizes the way that every Accelport message does. */
public final class ByteSizes {
    private static final String[] UNITS = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};

    private ByteSizes() {}

    /** Returns a size such as {@code 512 B} or {@code 1.50 GiB}, whatever the locale. */
    public static String format(long bytes) {
        if (bytes < 1024) {
            return bytes + " B";
        }
        int power = (63 - Long.numberOfLeadingZeros(bytes)) / 10;
        return String.format(Locale.ROOT, "%.2f %s", (double) bytes / (1L << (10 * power)), UNITS[power - 1]);
    }
}
