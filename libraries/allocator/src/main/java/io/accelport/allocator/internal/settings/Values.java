package io.accelport.allocator.internal.settings;

import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads one word as a value. It takes what has one plain meaning, and never drops part of a word as PyTorch does. */
final class Values {
    private static final String UNIT = "[kmgt](?:i?b)?|b|bytes";
    private static final Pattern ANY_UNIT = Pattern.compile(UNIT + "|%", Pattern.CASE_INSENSITIVE);

    /** Three zeros after the point may be a group of thousands, so they do not make a whole number. */
    private static final Pattern WHOLE =
            Pattern.compile("\\+?(\\d{1,3}(?:_\\d{3}){1,8}|\\d++)(?:\\.00?)?(" + UNIT + ")?");

    private static final Pattern DECIMAL = Pattern.compile("[+-]?(\\d++\\.?\\d*+|\\.\\d++)(?:e[+-]?\\d++)?");
    private static final String UNIT_LETTERS = "bkmgt";
    private static final int MOST_DIGITS = 100;

    private Values() {}

    static boolean isUnit(String word) {
        return ANY_UNIT.matcher(word).matches();
    }

    static boolean flag(String key, Token word) {
        return switch (lowerCase(word)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw unfit(key, "True or False", word);
        };
    }

    static String choice(String key, List<String> choices, Token word) {
        return choices.contains(word.text())
                ? word.text()
                : choices.stream()
                        .filter(word.text()::equalsIgnoreCase)
                        .findFirst()
                        .orElseThrow(() -> unfit(key, String.join(" or ", choices), word));
    }

    /** Reads a number below 2^64, which may repeat the unit that its key ends in, such as {@code _mb}. */
    static BigInteger whole(String key, Token word) {
        int keyUnit = key.matches(".*_[kmg]b") ? UNIT_LETTERS.indexOf(key.charAt(key.length() - 2)) : -1;
        return whole(key, keyUnit, word);
    }

    static BigInteger mebibytes(String what, Token word) {
        return whole(what, UNIT_LETTERS.indexOf('m'), word);
    }

    static long signed(String key, Token word) {
        boolean negative = word.text().startsWith("-");
        BigInteger size =
                whole(key, negative ? new Token(word.kind(), word.text().substring(1), word.position()) : word);
        BigInteger number = negative ? size.negate() : size;
        if (number.bitLength() >= Long.SIZE) {
            throw tooLarge(key, word);
        }
        return number.longValueExact();
    }

    static double fraction(String key, Token word) {
        Matcher decimal = DECIMAL.matcher(lowerCase(word));
        if (word.text().endsWith("%")) {
            throw word.mistake(
                    key + " takes a fraction, not a percentage like " + word.quoted() + ": write 0.8 for 80%.");
        }
        if (word.text().contains(",")) {
            throw word.mistake(word.quoted() + " has a decimal comma, but commas separate settings: write "
                    + Mistake.quote(word.text().replace(',', '.')) + ".");
        }
        if (!decimal.matches()) {
            throw unfit(key, "a number such as 0.8", word);
        }
        double number = Double.parseDouble(word.text());
        if (Math.abs(number) < Double.MIN_NORMAL && decimal.group(1).chars().anyMatch(c -> c > '0')) {
            throw word.mistake(word.quoted() + " is too close to 0 to be represented.");
        }
        return number == 0 ? 0 : number;
    }

    static Mistake unfit(String key, String wanted, Token word) {
        boolean placeholder = word.text().matches("<.*>|\\$.+|%.+%|\\{.*}");
        return word.mistake(key + " takes " + wanted + ", but found " + (placeholder ? "the placeholder " : "")
                + word.quoted() + ".");
    }

    private static BigInteger whole(String key, int keyUnit, Token word) {
        Matcher whole = WHOLE.matcher(lowerCase(word));
        if (!whole.matches()) {
            throw notWhole(key, word);
        }
        if (whole.group(1).length() > MOST_DIGITS) {
            throw tooLarge(key, word);
        }
        BigInteger number = new BigInteger(whole.group(1).replace("_", ""));
        if (number.bitLength() > Long.SIZE) {
            throw tooLarge(key, word);
        }
        int unit = whole.group(2) == null
                ? keyUnit
                : UNIT_LETTERS.indexOf(whole.group(2).charAt(0));
        if (unit == keyUnit) {
            return number;
        }
        if (keyUnit < 0) {
            throw unfit(key, "a whole number without a unit", word);
        }
        String advice = unit > keyUnit ? ": write " + number.shiftLeft(10 * (unit - keyUnit)) : "";
        throw word.mistake(key + " is in " + Character.toUpperCase(UNIT_LETTERS.charAt(keyUnit)) + "iB, but "
                + word.quoted() + " has another unit" + advice + ".");
    }

    private static Mistake notWhole(String key, Token word) {
        if (word.text().matches("-[\\d.].*")) {
            return word.mistake(key + " cannot be negative, but is " + word.quoted() + ".");
        }
        if (word.text().contains(",")) {
            return word.mistake(key + " takes a whole number with no comma in it, but found " + word.quoted() + ".");
        }
        return unfit(key, "a whole number", word);
    }

    private static Mistake tooLarge(String key, Token word) {
        return word.mistake(word.quoted() + " is too large for " + key + ".");
    }

    private static String lowerCase(Token word) {
        return word.text().toLowerCase(Locale.ROOT);
    }
}
