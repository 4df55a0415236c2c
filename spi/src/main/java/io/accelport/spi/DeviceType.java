package io.accelport.spi;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** A kind of device, such as {@code host}. Names are open-ended and interned, so types compare with {@code ==}. */
public final class DeviceType {
    private static final int LONGEST_NAME = 32;
    private static final Map<String, DeviceType> INTERNED = new ConcurrentHashMap<>();

    private final String name;
    private final int index;

    private DeviceType(String name, int index) {
        this.name = name;
        this.index = index;
    }

    /**
     * Returns the type of that name, which is never garbage-collected. Use {@link #find} for untrusted input.
     *
     * @throws BadArgumentException unless the name is a lower-case ASCII letter, then up to 31 more, digits or
     *     underscores
     */
    public static DeviceType of(String name) {
        DeviceType known = INTERNED.get(name);
        return known != null ? known : intern(name);
    }

    /** Returns the type of that name if something in this process has used it before. */
    public static Optional<DeviceType> find(String name) {
        return Optional.ofNullable(INTERNED.get(name));
    }

    private static synchronized DeviceType intern(String name) {
        if (name.length() > LONGEST_NAME || !name.matches("[a-z][a-z0-9_]*")) {
            throw new BadArgumentException("'" + name + "' is not a device type: use a lower-case letter, then up to "
                    + (LONGEST_NAME - 1) + " lower-case letters, digits or underscores.");
        }
        INTERNED.putIfAbsent(name, new DeviceType(name, INTERNED.size()));
        return of(name);
    }

    /** Returns the name. */
    public String name() {
        return name;
    }

    /** Returns a small number for indexing arrays. It is unique in this process and means nothing in another. */
    public int index() {
        return index;
    }

    @Override
    public String toString() {
        return name;
    }
}
