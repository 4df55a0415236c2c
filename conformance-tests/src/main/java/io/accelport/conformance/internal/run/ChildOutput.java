package io.accelport.conformance.internal.run;

import java.util.ArrayDeque;
import java.util.Deque;

/** The last of what a child JVM printed, or the start of its crash report. */
final class ChildOutput {
    private static final int KEPT_LINES = 60;
    private static final int LONGEST_LINE = 300;
    private static final String CRASH = "# A fatal error has been detected";

    private final Deque<String> lines = new ArrayDeque<>();
    private boolean crashed;

    synchronized void clear() {
        if (!crashed) {
            lines.clear();
        }
    }

    synchronized void add(String line) {
        if (!crashed && line.startsWith(CRASH)) {
            crashed = true;
            lines.clear();
        }
        if (!crashed && lines.size() == KEPT_LINES) {
            lines.removeFirst();
        }
        if (lines.size() < KEPT_LINES && !line.isBlank()) {
            lines.add(line.substring(0, Math.min(line.length(), LONGEST_LINE)));
        }
    }

    synchronized String text() {
        return String.join("\n", lines);
    }

    synchronized String explainEnd(int status) {
        if (!crashed) {
            return "the JVM ended with status " + status
                    + (lines.isEmpty() ? "" : " after printing: " + lines.getLast());
        }
        String signal = lines.stream()
                .filter(line -> line.startsWith("#  "))
                .map(line -> " with " + line.substring(3).replaceFirst(" \\(0x.*|, pid=.*", ""))
                .findFirst()
                .orElse("");
        String frame = lines.stream()
                .dropWhile(line -> !line.startsWith("# Problematic frame"))
                .skip(1)
                .map(line -> " in " + line.replaceFirst("^# \\S+ +", "").strip())
                .findFirst()
                .orElse("");
        return "the JVM crashed" + signal + frame;
    }
}
