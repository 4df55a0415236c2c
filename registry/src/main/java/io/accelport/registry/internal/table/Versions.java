package io.accelport.registry.internal.table;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Orders versions as people read them: 1.9 before 1.10, and 2.0-rc1 before 2.0, which equals 2. */
final class Versions {
    private Versions() {}

    static int compare(String left, String right) {
        List<String> a = parts(left);
        List<String> b = parts(right);
        for (int i = 0; i < Math.max(a.size(), b.size()); i++) {
            int order = comparePart(i < a.size() ? a.get(i) : "", i < b.size() ? b.get(i) : "");
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }

    private static int comparePart(String a, String b) {
        boolean aIsNumber = a.isEmpty() || isDigit(a.charAt(0));
        boolean bIsNumber = b.isEmpty() || isDigit(b.charAt(0));
        if (aIsNumber != bIsNumber) {
            return aIsNumber ? 1 : -1;
        }
        return aIsNumber && a.length() != b.length() ? Integer.compare(a.length(), b.length()) : a.compareTo(b);
    }

    /** Splits into runs of letters and runs of digits. Numbers lose their leading zeros, so that 0 is empty. */
    private static List<String> parts(String version) {
        String text = version.strip().toLowerCase(Locale.ROOT);
        List<String> parts = new ArrayList<>();
        int end = text.length() > 1 && text.charAt(0) == 'v' && isDigit(text.charAt(1)) ? 1 : 0;
        while (end < text.length()) {
            int start = end++;
            boolean number = isDigit(text.charAt(start));
            if (number || Character.isLetter(text.charAt(start))) {
                while (end < text.length()
                        && (number ? isDigit(text.charAt(end)) : Character.isLetter(text.charAt(end)))) {
                    end++;
                }
                while (start < end && text.charAt(start) == '0') {
                    start++;
                }
                parts.add(text.substring(start, end));
            }
        }
        return parts;
    }

    private static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }
}
