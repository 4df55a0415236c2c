package io.accelport.conformance;

import io.accelport.conformance.internal.rig.Effort;
import io.accelport.spi.BadArgumentException;

/** Reads the system properties with which a build changes the generated programs. */
final class EffortProperties {
    private static final String PREFIX = "accelport.conformance.";

    private EffortProperties() {}

    static Effort read(double usualShare, long generatedRules) {
        String seed = System.getProperty(PREFIX + "seed", "1").strip();
        try {
            return Effort.of(
                    Long.parseLong(seed),
                    number("effort", usualShare, 0.001, 1000),
                    number("minutes", 0, 0, Effort.MOST_MINUTES),
                    generatedRules);
        } catch (NumberFormatException e) {
            throw new BadArgumentException(PREFIX + "seed takes a whole number, but is '" + seed + "'.", e);
        }
    }

    private static double number(String name, double usual, double least, int most) {
        String text = System.getProperty(PREFIX + name, Double.toString(usual));
        String complaint = PREFIX + name + " takes " + least + " to " + most + ", but is '" + text + "'.";
        double number;
        try {
            number = Double.parseDouble(text);
        } catch (NumberFormatException e) {
            throw new BadArgumentException(complaint, e);
        }
        if (!(number >= least && number <= most)) {
            throw new BadArgumentException(complaint);
        }
        return number;
    }
}
