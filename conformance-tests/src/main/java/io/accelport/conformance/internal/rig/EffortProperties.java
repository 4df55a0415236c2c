package io.accelport.conformance.internal.rig;

import io.accelport.spi.BadArgumentException;

/** Reads the system properties with which a build changes the generated programs. */
public final class EffortProperties {
    private static final String PREFIX = "accelport.conformance.";

    private EffortProperties() {}

    public static Effort read(double usualShare, long generatedRules) {
        String seed = System.getProperty(PREFIX + "seed", "1").strip();
        try {
            return Effort.of(
                    Long.parseLong(seed),
                    share(usualShare),
                    number("minutes", 0, 0, Effort.MOST_MINUTES),
                    generatedRules);
        } catch (NumberFormatException e) {
            throw new BadArgumentException(PREFIX + "seed takes a whole number, but is '" + seed + "'.", e);
        }
    }

    public static double share(double usual) {
        return number("effort", usual, 0.001, 1000);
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
