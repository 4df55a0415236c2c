package io.accelport.registry.internal.discovery;

import io.accelport.spi.AccelportException;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.DriverError;
import io.accelport.spi.DriverException;
import io.accelport.spi.internal.Printable;
import java.util.ServiceConfigurationError;
import org.jspecify.annotations.Nullable;

/** Turns what a plugin threw into things that are safe to keep. A throwable pins every class on its stack. */
public final class PluginFailures {
    /** Also ends a chain of causes that loops. */
    private static final int DEEPEST_CAUSE = 8;

    private PluginFailures() {}

    /** Describes a failure and its causes on one line. Never throws, even if the failure's own methods do. */
    public static String describe(Throwable failure) {
        try {
            return Printable.line(chainOf(failure));
        } catch (Throwable unspeakable) {
            return Printable.line(failure.getClass().getName());
        }
    }

    private static String chainOf(Throwable failure) {
        StringBuilder text = new StringBuilder();
        Throwable next = failure;
        for (int depth = 0; next != null && depth < DEEPEST_CAUSE; depth++, next = next.getCause()) {
            boolean speaksForItself = next instanceof AccelportException || next instanceof ServiceConfigurationError;
            String message = next.getMessage();
            if (message == null || text.indexOf(message) < 0) {
                text.append(depth == 0 ? "" : " Caused by: ").append(speaksForItself ? message : next.toString());
            }
        }
        return text.toString();
    }

    /** Copies a failure's text, stack, driver error and causes into objects that refer to no class of a plugin. */
    public static Throwable copy(Throwable failure) {
        try {
            return copy(failure, 1);
        } catch (Throwable unspeakable) {
            return new DriverException(describe(failure));
        }
    }

    private static Throwable copy(Throwable failure, int depth) {
        Throwable original = failure.getCause();
        Throwable cause = original == null || depth == DEEPEST_CAUSE ? null : copy(original, depth + 1);
        Throwable copy = failure instanceof AccelportException ours ? rebuild(ours, cause) : new Copy(failure, cause);
        copy.setStackTrace(failure.getStackTrace());
        return copy;
    }

    private static AccelportException rebuild(AccelportException failure, @Nullable Throwable cause) {
        boolean lost = failure instanceof DeviceLostException;
        DriverError error = failure.driverError().orElse(null);
        if (error != null && cause == null) {
            return lost ? new DeviceLostException(error) : new DriverException(error);
        }
        String message = Printable.line(String.valueOf(failure.getMessage()));
        return lost ? new DeviceLostException(message, cause) : new DriverException(message, cause);
    }

    private static final class Copy extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final String text;

        Copy(Throwable original, @Nullable Throwable cause) {
            super(original.getMessage() == null ? null : Printable.line(original.getMessage()), cause);
            text = Printable.line(original.toString());
        }

        // Keeps the original's class name in a printed stack trace.
        @SuppressWarnings("OverrideThrowableToString")
        @Override
        public String toString() {
            return text;
        }
    }
}
