package io.accelport.allocator;

import io.accelport.spi.DeviceType;
import java.util.List;

/** The allocator's settings, in PyTorch's grammar and keys. Any thread may call; only Accelport implements it. */
public interface Settings {
    /**
     * Applies a string such as {@code max_split_size_mb:128,expandable_segments:True} to every backend, wholly or not at
     * all. As in PyTorch, leaving out {@code max_split_size_mb}, {@code max_non_split_rounding_mb}, {@code
     * garbage_collection_threshold} or {@code roundup_power2_divisions} resets it; other keys keep their values.
     *
     * @throws io.accelport.spi.BadArgumentException with the position and the cause, if any part of it is wrong
     */
    void change(String settings);

    /** Returns the last string that was applied to all types, as it was written, or an empty one. */
    String lastApplied();

    /** Returns the last string that was applied to one type, which may be that of the vendor's own variable. */
    String lastApplied(DeviceType type);

    /** Returns the shared value of each common key, then each type's own keys and the values in which it differs. */
    List<Setting> values();

    /** Returns the value of every key that applies to a type. */
    List<Setting> values(DeviceType type);

    /**
     * Returns the value of one key for a type.
     *
     * @throws io.accelport.spi.BadArgumentException if the type has no such key
     */
    Setting get(DeviceType type, String key);

    /** Returns what is set but has no effect, and why: shadowed sources, ignored keys, absent backends. */
    List<String> warnings();
}
