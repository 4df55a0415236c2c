package io.accelport.spi;

import java.util.List;

/**
 * A vendor's own keys in the allocator settings. The core reads the string, checks each value against its key and lets
 * the hook refuse it; a backend reads the result from {@link BackendContext#setting}.
 *
 * <p>A hook keeps no state and works without the driver. Any thread may call it.
 */
@FunctionalInterface
public interface ConfigParserHook {
    /** Returns the hook that has no keys. */
    static ConfigParserHook none() {
        return List::of;
    }

    /** Returns the keys, the same ones each time. A hook that repeats a key, or names a common one, is refused. */
    List<SettingKey> keys();

    /**
     * Has the last word on a value that fits its {@link SettingKey}, and changes nothing. By default it accepts.
     *
     * @param value in canonical form: {@code True} or {@code False}, plain digits, or a choice as it was declared
     * @return the value to keep, which this method would accept unchanged
     * @throws BadArgumentException to refuse it, with the cause as the message
     */
    default String parse(String key, String value) {
        return value;
    }

    /**
     * Names the vendor's older environment variables, best first. They apply to this backend alone, and only when no
     * common source is set.
     */
    default List<String> environmentVariables() {
        return List.of();
    }
}
