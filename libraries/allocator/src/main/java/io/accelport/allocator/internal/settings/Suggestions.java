package io.accelport.allocator.internal.settings;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;

/** Finds the known name that a mistyped one was probably meant to be. */
final class Suggestions {
    private static final int LONGEST_NAME = 64;
    private static final int SHORTEST_FRAGMENT = 5;

    private Suggestions() {}

    static Optional<String> nearest(String typed, Collection<String> known) {
        if (typed.length() > LONGEST_NAME) {
            return Optional.empty();
        }
        int tolerance = Math.max(2, typed.length() / 3);
        return known.stream()
                .filter(name -> distance(typed, name) <= tolerance
                        || (typed.length() >= SHORTEST_FRAGMENT && name.contains(typed)))
                .min(Comparator.comparingInt((String name) -> distance(typed, name))
                        .thenComparing(Comparator.naturalOrder()));
    }

    /** Levenshtein's. */
    private static int distance(String from, String to) {
        int[] row = new int[to.length() + 1];
        for (int i = 0; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                int above = row[j];
                row[j] = i == 0
                        ? j
                        : Math.min(
                                Math.min(above, row[j - 1]) + 1,
                                diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1));
                diagonal = above;
            }
        }
        return row[to.length()];
    }
}
