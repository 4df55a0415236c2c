package io.accelport.plugin.support;

import io.accelport.spi.AccelportException;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.DriverError;
import io.accelport.spi.DriverException;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.UnsupportedFeatureException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Turns a vendor's status codes, where 0 is success, into the SPI's exceptions. Immutable. */
public final class DriverErrors {
    /** Stands for the device of a call that concerns no one device. */
    public static final int NO_DEVICE = -1;

    /** Which exception a code becomes. */
    public enum Kind {
        /** An {@link OutOfDeviceMemoryException}. */
        OUT_OF_MEMORY,
        /** A {@link DeviceLostException}. */
        DEVICE_LOST,
        /** A {@link BackendUnavailableException}. */
        UNAVAILABLE,
        /** An {@link UnsupportedFeatureException}. */
        UNSUPPORTED,
        /** A {@link BadArgumentException}. */
        BAD_ARGUMENT,
        /** A plain {@link DriverException}, as for any code that the table lacks. */
        OTHER
    }

    private final String type;
    private final Map<Integer, Kind> kinds;
    private final Map<Integer, String> names;
    private final IntFunction<@Nullable String> driverText;

    private final BiFunction<Integer, Kind, Kind> review;

    private DriverErrors(Builder builder) {
        type = builder.type;
        kinds = Map.copyOf(builder.kinds);
        names = Map.copyOf(builder.names);
        driverText = builder.driverText;
        review = builder.review;
    }

    /** Starts the table for a device type. */
    public static Builder builder(String type) {
        return new Builder(type);
    }

    /** Throws the {@link #failure} unless the status is 0. */
    public void check(int status, int device, String call) {
        if (status != 0) {
            throw failure(status, device, call);
        }
    }

    /** Throws the {@link #failure} of a call that concerns no one device, unless the status is 0. */
    public void check(int status, String call) {
        check(status, NO_DEVICE, call);
    }

    /** Returns the exception for a status. Call it at once on the failing thread, since it asks the driver for text. */
    public AccelportException failure(int status, int device, String call) {
        DriverError error = describe(status, device, call);
        return switch (review.apply(status, kind(status))) {
            case OUT_OF_MEMORY -> new OutOfDeviceMemoryException(error);
            case DEVICE_LOST -> new DeviceLostException(error);
            case UNAVAILABLE -> new BackendUnavailableException(error.toString(), new DriverException(error));
            case UNSUPPORTED -> new UnsupportedFeatureException(error);
            case BAD_ARGUMENT -> new BadArgumentException(error);
            case OTHER -> new DriverException(error);
        };
    }

    /**
     * Returns the exception for a call that failed while the backend was opening, whatever the status's kind.
     *
     * @param reason a sentence that says what is wrong
     * @param remedy a sentence that says what to do
     */
    public BackendUnavailableException unavailable(int status, String call, String reason, String remedy) {
        DriverError error = describe(status, NO_DEVICE, call);
        return new BackendUnavailableException(
                reason + " " + call + " gave code " + status + " (" + error.text() + ").",
                List.of(),
                remedy,
                new DriverException(error));
    }

    /** Returns the kind of a status. */
    public Kind kind(int status) {
        return kinds.getOrDefault(status, Kind.OTHER);
    }

    /** Describes a failed call, with the table's name for the status and the driver's own text. */
    public DriverError describe(int status, int device, String call) {
        String name = names.getOrDefault(status, "");
        String fromDriver = driverText.apply(status);
        String detail = fromDriver == null ? "" : fromDriver.strip();
        String text = detail.contains(name) ? detail : detail.isEmpty() ? name : name + ": " + detail;
        return DriverError.of(
                device == NO_DEVICE ? type : type + ":" + device, call, status, text.isEmpty() ? "unknown code" : text);
    }

    /** Collects a vendor's codes. */
    public static final class Builder {
        private final String type;
        private final Map<Integer, Kind> kinds = new HashMap<>();
        private final Map<Integer, String> names = new HashMap<>();
        private IntFunction<@Nullable String> driverText = status -> null;
        private BiFunction<Integer, Kind, Kind> review = (status, kind) -> kind;

        private Builder(String type) {
            this.type = type;
        }

        /** Adds a code with the vendor's name for it. */
        public Builder code(Kind kind, int code, String name) {
            names.put(code, name);
            return codes(kind, code);
        }

        /**
         * Adds codes whose text comes from the driver alone.
         *
         * @throws IllegalArgumentException if one already has another kind
         */
        public Builder codes(Kind kind, int... codes) {
            for (int code : codes) {
                Kind earlier = kinds.putIfAbsent(code, kind);
                if (earlier != null && earlier != kind) {
                    throw new IllegalArgumentException("Code " + code + " is both " + earlier + " and " + kind + ".");
                }
            }
            return this;
        }

        /** Sets how to ask the driver about a code. The function gives null where the driver has nothing to say. */
        public Builder text(IntFunction<@Nullable String> driverText) {
            this.driverText = driverText;
            return this;
        }

        /**
         * Sets a step that runs on the failing thread for each {@link DriverErrors#failure}, for a driver whose code alone
         * does not tell what happened. The function takes the status and its kind in the table, and gives the kind to throw.
         *
         * @since 0.2
         */
        public Builder review(BiFunction<Integer, Kind, Kind> review) {
            this.review = review;
            return this;
        }

        /** Returns the table. */
        public DriverErrors build() {
            return new DriverErrors(this);
        }
    }
}
