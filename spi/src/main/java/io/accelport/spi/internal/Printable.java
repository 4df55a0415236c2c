package io.accelport.spi.internal;

/** Makes text from a jar or a plugin safe for a log line and a terminal. */
public final class Printable {
    private static final int LONGEST = 16_384;

    private Printable() {}

    /** Turns line ends and tabs into spaces, and spells out other control and format characters. */
    public static String line(String text) {
        if (isPlainAscii(text)) {
            return text;
        }
        StringBuilder line = new StringBuilder();
        int next = 0;
        while (next < text.length() && line.length() < LONGEST) {
            int c = text.codePointAt(next);
            next += Character.charCount(c);
            if (c == '\n' || c == '\r' || c == '\t') {
                line.append(' ');
            } else if (isInvisible(c)) {
                line.append(String.format("\\u%04x", c));
            } else {
                line.appendCodePoint(c);
            }
        }
        return (next < text.length() ? line.append("...") : line).toString();
    }

    private static boolean isPlainAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ' || c > '~') {
                return false;
            }
        }
        return text.length() <= LONGEST;
    }

    private static boolean isInvisible(int c) {
        int type = Character.getType(c);
        return type == Character.CONTROL
                || type == Character.FORMAT
                || type == Character.LINE_SEPARATOR
                || type == Character.PARAGRAPH_SEPARATOR;
    }
}
