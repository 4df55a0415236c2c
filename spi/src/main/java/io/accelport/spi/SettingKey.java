package io.accelport.spi;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One key of a {@link ConfigParserHook} and the values that it takes. Immutable. */
public final class SettingKey {
    /** What a key's values look like. */
    public enum Kind {
        /** {@code True} or {@code False}. */
        FLAG,
        /** A whole number from {@link SettingKey#minimum} to {@link SettingKey#maximum}. */
        WHOLE_NUMBER,
        /** One of the {@link SettingKey#choices}. */
        CHOICE,
        /** One word or one bracketed list, left to {@link ConfigParserHook#parse}. */
        TEXT
    }

    private final String name;
    private final Kind kind;
    private final String defaultValue;
    private final long minimum;
    private final long maximum;
    private final List<String> choices;
    private final boolean hasEffect;

    private SettingKey(
            String name,
            Kind kind,
            String defaultValue,
            long minimum,
            long maximum,
            List<String> choices,
            boolean hasEffect) {
        if (!name.matches("[a-z][a-z0-9_]*")) {
            throw new BadArgumentException(
                    "'" + name + "' is not a settings key: use lower-case letters, digits and underscores.");
        }
        this.name = name;
        this.kind = kind;
        this.defaultValue = defaultValue;
        this.minimum = minimum;
        this.maximum = maximum;
        this.choices = choices;
        this.hasEffect = hasEffect;
    }

    /** Declares a key that is on or off. */
    public static SettingKey flag(String name, boolean byDefault) {
        return new SettingKey(name, Kind.FLAG, byDefault ? "True" : "False", 0, 0, List.of(), true);
    }

    /** Declares a number with inclusive bounds. The default may lie outside them, to stand for "off". */
    public static SettingKey wholeNumber(String name, long byDefault, long minimum, long maximum) {
        return new SettingKey(name, Kind.WHOLE_NUMBER, Long.toString(byDefault), minimum, maximum, List.of(), true);
    }

    /** Declares a key that takes one of a few words. The default may be empty, to stand for "not set". */
    public static SettingKey choice(String name, String byDefault, String... choices) {
        return new SettingKey(name, Kind.CHOICE, byDefault, 0, 0, List.of(choices), true);
    }

    /** Declares a key whose values the hook reads itself. The default may be empty, to stand for "not set". */
    public static SettingKey text(String name, String byDefault) {
        return new SettingKey(name, Kind.TEXT, byDefault, 0, 0, List.of(), true);
    }

    /** Returns a copy that is accepted for compatibility only. A user who sets it is told that it does nothing. */
    public SettingKey withoutEffect() {
        return new SettingKey(name, kind, defaultValue, minimum, maximum, choices, false);
    }

    /** Returns the key as users write it. */
    public String name() {
        return name;
    }

    /** Returns what its values look like. */
    public Kind kind() {
        return kind;
    }

    /** Returns the value that holds until one is set, in canonical form. */
    public String defaultValue() {
        return defaultValue;
    }

    /** Returns the least value of a {@link Kind#WHOLE_NUMBER}. */
    public long minimum() {
        return minimum;
    }

    /** Returns the greatest value of a {@link Kind#WHOLE_NUMBER}. */
    public long maximum() {
        return maximum;
    }

    /** Returns the values of a {@link Kind#CHOICE}. */
    public List<String> choices() {
        return choices;
    }

    /** Tells whether setting the key changes anything. */
    public boolean hasEffect() {
        return hasEffect;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SettingKey that
                && name.equals(that.name)
                && kind == that.kind
                && defaultValue.equals(that.defaultValue)
                && minimum == that.minimum
                && maximum == that.maximum
                && choices.equals(that.choices)
                && hasEffect == that.hasEffect;
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, defaultValue, minimum, maximum, choices, hasEffect);
    }

    @Override
    public String toString() {
        return name;
    }
}
