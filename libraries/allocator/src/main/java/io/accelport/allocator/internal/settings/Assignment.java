package io.accelport.allocator.internal.settings;

import java.util.List;
import java.util.stream.Collectors;

/**
 * One {@code key:value} as it was written.
 *
 * @param type the prefix, or {@link #EVERY_TYPE}
 * @param value one word, or a list with its brackets
 */
record Assignment(Source source, int position, String type, String key, List<Token> value) {
    static final String EVERY_TYPE = "";

    boolean isPlain() {
        return type.isEmpty();
    }

    boolean isList() {
        return value.get(0).is(Token.Kind.OPEN);
    }

    Token word() {
        if (isList()) {
            throw value.get(0).mistake(key + " takes one value, not a list.");
        }
        return value.get(0);
    }

    /** Returns the value in PyTorch's own punctuation. */
    String text() {
        return value.stream().map(Token::text).collect(Collectors.joining());
    }

    String name() {
        return isPlain() ? key : type + "." + key;
    }
}
