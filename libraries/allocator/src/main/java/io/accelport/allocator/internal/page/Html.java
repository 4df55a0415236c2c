package io.accelport.allocator.internal.page;

import io.accelport.spi.ByteSizes;
import java.util.Locale;

/** Markup built from templates. Every argument is escaped, so text from a user stays text. */
final class Html {
    private static final String PLACEHOLDER = "{}";

    private final StringBuilder markup = new StringBuilder();

    /** Appends a template in which each <code>{}</code> stands for the next argument. */
    Html add(String template, Object... arguments) {
        int from = 0;
        for (Object argument : arguments) {
            int at = template.indexOf(PLACEHOLDER, from);
            markup.append(template, from, at);
            escape(argument instanceof Double coordinate ? decimal(coordinate) : argument.toString());
            from = at + PLACEHOLDER.length();
        }
        markup.append(template, from, template.length());
        return this;
    }

    static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    static String count(long number, String noun) {
        return count(number) + " " + noun + (number == 1 ? "" : "s");
    }

    static String size(long bytes) {
        return ByteSizes.format(bytes);
    }

    static String address(long address) {
        return "0x" + Long.toHexString(address);
    }

    /** Small handles are numbers that someone chose, and large ones are pointers. */
    static String stream(long handle) {
        return handle >= 0 && handle < 100_000 ? Long.toString(handle) : address(handle);
    }

    @Override
    public String toString() {
        return markup.toString();
    }

    private static String decimal(double number) {
        long tenths = Math.round(number * 10);
        return tenths % 10 == 0 ? Long.toString(tenths / 10) : Double.toString(tenths / 10.0);
    }

    private void escape(String text) {
        text.codePoints().forEach(c -> {
            switch (c) {
                case '&', '<', '>', '"', '\'' -> markup.append("&#").append(c).append(';');
                default -> markup.appendCodePoint(isPrintable(c) ? c : 0xfffd);
            }
        });
    }

    private static boolean isPrintable(int codePoint) {
        int type = Character.getType(codePoint);
        return codePoint == '\n'
                || (type != Character.CONTROL && type != Character.SURROGATE && type != Character.FORMAT);
    }
}
