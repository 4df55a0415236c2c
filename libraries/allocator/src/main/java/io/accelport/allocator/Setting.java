package io.accelport.allocator;

import java.util.Optional;

/** The effective value of one key, and where it came from. Immutable; only Accelport implements it. */
public interface Setting {
    /** Returns the key, such as {@code max_split_size_mb}. */
    String key();

    /** Returns the name of the device type that this value is for, or nothing if it is the one that types share. */
    Optional<String> type();

    /**
     * Returns the value in the key's own unit: a {@link Boolean}, {@link Long}, {@link Double} or {@link String}, or a
     * list of 16 {@code Long}s for the divisions. It is empty for "no limit", and for a vendor's key that has no value.
     */
    Optional<Object> value();

    /** Returns the value for people to read. */
    String text();

    /** Names the source, such as {@code code} or {@code ACCELPORT_ALLOC_CONF}. It is empty for a default. */
    Optional<String> source();
}
