package io.accelport.spi;

import java.io.Serializable;

/** What a driver said when a call failed. Immutable. */
public final class DriverError implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The device's id, or the type's name alone. */
    private final String device;

    /** The driver's function. */
    private final String call;

    /** The vendor's code. */
    private final int code;

    /** The vendor's text. */
    private final String text;

    private DriverError(String device, String call, int code, String text) {
        this.device = device;
        this.call = call;
        this.code = code;
        this.text = text;
    }

    /**
     * Describes a failed call.
     *
     * @param device the device's id, or the type's name for a call that concerns no one device
     */
    public static DriverError of(String device, String call, int code, String text) {
        return new DriverError(device, call, code, text);
    }

    /** Returns the device's id, or the type's name for a call that concerns no one device. */
    public String device() {
        return device;
    }

    /** Returns the name of the driver's function. */
    public String call() {
        return call;
    }

    /** Returns the vendor's code. */
    public int code() {
        return code;
    }

    /** Returns the vendor's text for the code. */
    public String text() {
        return text;
    }

    @Override
    public String toString() {
        return device + ": " + call + " failed with code " + code + " (" + text + ")";
    }
}
