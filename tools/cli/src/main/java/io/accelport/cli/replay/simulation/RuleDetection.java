package io.accelport.cli.replay.simulation;

import io.accelport.cli.replay.recording.Recording;
import io.accelport.cli.replay.recording.VendorRules;
import io.accelport.cli.replay.simulation.Outcome.Agreement;
import io.accelport.cli.terminal.BadInputException;
import java.util.List;

/** A snapshot does not name its vendor. Where its final blocks leave a doubt, the rules that repeat its addresses win. */
public final class RuleDetection {
    private RuleDetection() {}

    public static Recording bestFit(Recording recording) {
        List<VendorRules> possible = recording.source().possibleRules();
        Recording best = recording.under(possible.get(0));
        long fewest = possible.size() == 1 ? 0 : mismatches(best);
        for (VendorRules rules : possible.subList(1, possible.size())) {
            if (fewest > 0) {
                Recording other = recording.under(rules);
                long missed = mismatches(other);
                // A history that goes astray for another reason can favour the wrong rules by a little.
                if (missed < fewest - fewest / 2) {
                    best = other;
                    fewest = missed;
                }
            }
        }
        return best;
    }

    private static long mismatches(Recording recording) {
        try {
            Agreement agreement = new RecordedReplay("", recording)
                    .run(Observer.NONE, status -> {})
                    .agreement();
            return agreement == null ? Long.MAX_VALUE : recording.allocations() - agreement.matched();
        } catch (BadInputException cannotBeLaidOut) {
            return Long.MAX_VALUE;
        }
    }
}
