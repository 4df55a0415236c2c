package io.accelport.cli.replay;

import io.accelport.cli.replay.simulation.Outcome;
import io.accelport.cli.replay.simulation.Replay;
import java.util.Locale;

/** A replay that has run, and the settings that it ran under, as text. */
record RunResult(String settings, Replay replay, Outcome outcome) {
    static String name(String settings) {
        return settings.isEmpty() ? "default" : settings;
    }

    String name() {
        return name(settings);
    }

    boolean fits() {
        return outcome.shortage() == null;
    }

    /** Peak reserved over peak requested bytes: 1 means that nothing is wasted. */
    String overhead() {
        long requested = outcome.peakRequested();
        return requested == 0 ? "-" : String.format(Locale.ROOT, "%.3f", (double) outcome.peakReserved() / requested);
    }
}
