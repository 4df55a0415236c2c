package io.accelport.conformance.internal.rig;

import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The checks that rules make. Each says what was expected and what was seen. */
public final class Expect {
    private Expect() {}

    public static void that(boolean holds, String expected, String seen) {
        if (!holds) {
            throw new Violation(expected, seen);
        }
    }

    public static void same(String what, @Nullable Object first, @Nullable Object second) {
        that(Objects.equals(first, second), what + " to stay the same", "it was " + first + " and then " + second);
    }

    public static void bytes(String expected, byte[] wanted, byte[] seen) {
        int first = Arrays.mismatch(wanted, seen);
        if (first < 0) {
            return;
        }
        that(wanted.length == seen.length, expected, "there were " + seen.length + " bytes, not " + wanted.length);
        int wrong = 0;
        for (int i = first; i < wanted.length; i++) {
            wrong += wanted[i] == seen[i] ? 0 : 1;
        }
        throw new Violation(
                expected,
                String.format(
                        Locale.ROOT,
                        "byte %d is 0x%02x instead of 0x%02x (%d of %d checked are wrong)",
                        first,
                        seen[first],
                        wanted[first],
                        wrong,
                        wanted.length));
    }

    /** Checks that the action throws that kind of failure. */
    public static void refusal(Class<? extends RuntimeException> kind, String what, Runnable action) {
        String expected = what + " to throw " + kind.getSimpleName();
        try {
            action.run();
        } catch (RuntimeException | OutOfMemoryError e) {
            if (kind.isInstance(e)) {
                return;
            }
            throw new Violation(expected, "it threw " + describe(e), e);
        }
        throw new Violation(expected, "it succeeded");
    }

    public static String describe(Throwable failure) {
        String message = failure.getMessage();
        return failure.getClass().getSimpleName() + (message == null ? "" : ": " + message);
    }

    public static String hex(long value) {
        return "0x" + Long.toHexString(value);
    }
}
