package io.accelport.registry.internal.table;

import io.accelport.registry.BackendState;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The candidates of one type in order of preference, and what their statuses say of it. The slot's lock guards changes. */
final class Ranking {
    /** Replaced as a whole, so that readers need no lock. */
    private volatile List<Candidate> candidates = List.of();

    List<Candidate> bestFirst() {
        return candidates;
    }

    void insert(Candidate candidate) {
        List<Candidate> more = new ArrayList<>(candidates);
        int place = more.size();
        while (place > 0 && Candidate.byPreference(candidate, more.get(place - 1)) < 0) {
            place--;
        }
        more.add(place, candidate);
        candidates = List.copyOf(more);
    }

    /** Harmless for a candidate that is not listed. */
    void delete(Candidate candidate) {
        List<Candidate> fewer = new ArrayList<>(candidates);
        if (fewer.remove(candidate)) {
            candidates = List.copyOf(fewer);
            markRemoved(candidate);
            candidate.release();
        }
    }

    static void markRemoved(Candidate candidate) {
        if (candidate.isUsable()) {
            candidate.mark(BackendState.UNAVAILABLE, "It has been removed.");
        }
    }

    void explain(@Nullable Candidate active, @Nullable Grace grace) {
        if (active == null) {
            return;
        }
        for (Candidate candidate : candidates) {
            if (candidate == active) {
                candidate.mark(
                        BackendState.ACTIVE,
                        "It serves the type " + active.info().type() + "."
                                + (grace == null ? "" : " " + grace.describe()));
            } else if (candidate.isUsable()) {
                boolean outranked = Candidate.byRankAndVersion(active, candidate) < 0;
                candidate.mark(
                        BackendState.STANDBY,
                        (active
                                        + (outranked ? " has a higher rank or version. " : " serves this type. ")
                                        + candidate.verdict())
                                .strip());
            }
        }
    }
}
