package io.accelport.cli.terminal;

import java.util.Locale;

/** Keeps users' text from steering the terminal: what cannot be seen is written as an escape. */
public final class Text {
    private static final int LONGEST_QUOTE = 60;

    private Text() {}

    /** Escapes all control characters, line breaks included. */
    public static String oneLine(String text) {
        return escape(text, false);
    }

    /** Quotes a piece of input for a message, shortened if it is long. */
    public static String quote(String text) {
        String shown = text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text;
        return "'" + oneLine(shown) + "'";
    }

    /** Writes a count with thousands separators, whatever the locale. */
    public static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    /** Escapes all control characters except line feeds. */
    static String lines(String text) {
        return escape(text, true);
    }

    private static String escape(String text, boolean keepLineFeeds) {
        StringBuilder safe = new StringBuilder(text.length());
        text.codePoints().forEach(c -> {
            switch (c) {
                case '\n' -> safe.append(keepLineFeeds ? "\n" : "\\n");
                case '\r' -> safe.append("\\r");
                case '\t' -> safe.append("\\t");
                default -> safe.append(isInvisible(c) ? String.format("\\u%04x", c) : Character.toString(c));
            }
        });
        return safe.toString();
    }

    private static boolean isInvisible(int codePoint) {
        int type = Character.getType(codePoint);
        return type == Character.CONTROL
                || type == Character.FORMAT
                || type == Character.SURROGATE
                || type == Character.LINE_SEPARATOR
                || type == Character.PARAGRAPH_SEPARATOR;
    }
}
