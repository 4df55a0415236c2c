package io.accelport.spi;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A device's type and ordinal, written as in {@code host:0}. Immutable. */
public final class DeviceId {
    private final DeviceType type;
    private final int ordinal;

    private DeviceId(DeviceType type, int ordinal) {
        this.type = type;
        this.ordinal = ordinal;
    }

    /**
     * Returns the id of a device, whether or not it exists.
     *
     * @throws BadArgumentException if the ordinal is negative
     */
    public static DeviceId of(DeviceType type, int ordinal) {
        if (ordinal < 0) {
            throw new BadArgumentException("A device's ordinal counts from 0, but was " + ordinal + ".");
        }
        return new DeviceId(type, ordinal);
    }

    /**
     * Reads an id. A type alone means its device 0. Letter case and spaces around the parts do not matter.
     *
     * @throws BadArgumentException if the text is not an id
     */
    public static DeviceId parse(String text) {
        int colon = text.indexOf(':');
        String type = (colon < 0 ? text : text.substring(0, colon)).strip().toLowerCase(Locale.ROOT);
        try {
            int ordinal =
                    colon < 0 ? 0 : Integer.parseInt(text.substring(colon + 1).strip());
            return of(DeviceType.of(type), ordinal);
        } catch (NumberFormatException | BadArgumentException e) {
            throw new BadArgumentException(
                    "'" + text + "' is not a device id: write a type and an ordinal, as in host:0.", e);
        }
    }

    /** Returns the type. */
    public DeviceType type() {
        return type;
    }

    /** Returns the position among the backend's devices, from 0. */
    public int ordinal() {
        return ordinal;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DeviceId that && type == that.type && ordinal == that.ordinal;
    }

    @Override
    public int hashCode() {
        return 31 * type.name().hashCode() + ordinal;
    }

    @Override
    public String toString() {
        return type + ":" + ordinal;
    }
}
