package io.accelport.allocator.internal.settings;

/** Something wrong at a position of a settings string. The message is a sentence that starts in lower case. */
final class Mistake extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int LONGEST_QUOTE = 60;

    enum Gravity {
        /** Refused wherever it is set. */
        WRONG,
        /** Unknown here, so refused unless the string is shared with PyTorch. */
        FOREIGN,
        /** A hook broke down. That refuses a change, but must not keep the other backends from starting. */
        BROKEN_HOOK
    }

    final int position;
    final Gravity gravity;

    Mistake(int position, String cause) {
        this(position, Gravity.WRONG, cause);
    }

    Mistake(int position, Gravity gravity, String cause) {
        super(cause, null, false, false);
        this.position = position;
        this.gravity = gravity;
    }

    /** Quotes a user's text so that it stays short, on one line, and with nothing invisible in it. */
    static String quote(String text) {
        StringBuilder quoted = new StringBuilder("'");
        text.codePoints().limit(LONGEST_QUOTE).forEach(c -> {
            boolean plain = (c >= ' ' && c <= '~') || Character.isLetterOrDigit(c);
            quoted.append(plain ? Character.toString(c) : String.format("\\u%04x", c));
        });
        return quoted.append(text.codePointCount(0, text.length()) > LONGEST_QUOTE ? "...'" : "'")
                .toString();
    }
}
