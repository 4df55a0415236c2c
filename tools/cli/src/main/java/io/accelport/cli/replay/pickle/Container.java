package io.accelport.cli.replay.pickle;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Python dict, or else a list, tuple or set. Its items are containers, {@code String}, {@code Long}, {@code
 * BigInteger}, {@code Double}, {@code Boolean}, {@code byte[]} or {@link #NONE}.
 *
 * <p>A dict keeps keys and values side by side and is searched in order: a snapshot has millions of tiny ones, and a
 * key that is never hashed cannot be chosen to collide.
 */
public final class Container {
    /** Python's {@code None}. */
    public static final Object NONE = new Object();

    private static final Object[] EMPTY = {};

    private final boolean dict;
    private Object[] items = EMPTY;
    private int length;
    private int depth = 1;
    private long weight = 1;
    private boolean sealed;

    Container(boolean dict) {
        this.dict = dict;
    }

    public static Container emptyDict() {
        return new Container(true);
    }

    public static Container dictOf(String key, Object value) {
        Container dict = emptyDict();
        dict.addAll(List.of(key, value));
        return dict;
    }

    public boolean isDict() {
        return dict;
    }

    /** The items of a list, tuple or set. */
    public List<Object> items() {
        return Collections.unmodifiableList(Arrays.asList(items).subList(0, length));
    }

    /** A dict's value, or null if the key is missing or its value is {@code None}. */
    public @Nullable Object get(String key) {
        for (int i = length - 2; i >= 0; i -= 2) {
            if (key.equals(items[i])) {
                return NONE.equals(items[i + 1]) ? null : items[i + 1];
            }
        }
        return null;
    }

    /** How many levels of containers this is. */
    int depth() {
        return depth;
    }

    /** How many values this holds if each shared reference is counted in full. */
    long weight() {
        return weight;
    }

    /**
     * Adds items, and returns false if this container is already inside another. A pickler does that only to close a
     * cycle; ruling it out keeps the depth and the weight exact.
     */
    boolean addAll(List<Object> more) {
        if (length + more.size() > items.length) {
            items = Arrays.copyOf(items, Math.max(length + more.size(), length + length / 2));
        }
        for (Object item : more) {
            items[length++] = item;
            long added = 1;
            if (item instanceof Container inner) {
                inner.sealed = true;
                depth = Math.max(depth, inner.depth + 1);
                added = inner.weight;
            }
            weight = Math.min(weight + added, Long.MAX_VALUE / 4);
        }
        return !sealed;
    }
}
