package io.accelport.prove;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Times two ways of doing one thing by turns, and collects their medians as the rows of a table. */
final class Stopwatch {
    private static final long NANOS_PER_ROW = TimeUnit.MILLISECONDS.toNanos(1500);
    private static final int FEWEST_ROUNDS = 6;

    private final List<List<String>> rows = new ArrayList<>(List.of(List.of("Operation", "Accelport", "Bare calls")));

    void compare(String what, int callsPerRound, Runnable accelport, Runnable bare) {
        compare(what, callsPerRound, accelport, bare, () -> {});
    }

    /** @param settle runs after each side's round, and is not timed */
    void compare(String what, int callsPerRound, Runnable accelport, Runnable bare, Runnable settle) {
        List<Long> ours = new ArrayList<>();
        List<Long> theirs = new ArrayList<>();
        long start = System.nanoTime();
        while (ours.size() < FEWEST_ROUNDS || System.nanoTime() - start < NANOS_PER_ROW) {
            ours.add(round(callsPerRound, accelport, settle));
            theirs.add(round(callsPerRound, bare, settle));
        }
        rows.add(List.of(what, perCall(ours, callsPerRound), perCall(theirs, callsPerRound)));
    }

    private static long round(int calls, Runnable call, Runnable settle) {
        long start = System.nanoTime();
        for (int i = 0; i < calls; i++) {
            call.run();
        }
        long took = System.nanoTime() - start;
        settle.run();
        return took;
    }

    /** The first half of the rounds is left to the JIT compiler. */
    private static String perCall(List<Long> rounds, int calls) {
        List<Long> late = rounds.stream().skip(rounds.size() / 2).sorted().toList();
        double micros = late.get(late.size() / 2) / 1e3 / calls;
        return micros < 1000
                ? String.format(Locale.ROOT, "%.2f µs", micros)
                : String.format(Locale.ROOT, "%.2f ms", micros / 1e3);
    }

    List<List<String>> rows() {
        return rows;
    }
}
