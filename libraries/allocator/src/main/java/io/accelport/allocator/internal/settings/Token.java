package io.accelport.allocator.internal.settings;

/** A word or a piece of punctuation, and the index of its first character. */
record Token(Kind kind, String text, int position) {
    enum Kind {
        WORD,
        COLON,
        COMMA,
        OPEN,
        CLOSE,
        END
    }

    boolean is(Kind wanted) {
        return kind == wanted;
    }

    String quoted() {
        return kind == Kind.END ? "the end" : Mistake.quote(text);
    }

    Mistake mistake(String cause) {
        return new Mistake(position, cause);
    }
}
