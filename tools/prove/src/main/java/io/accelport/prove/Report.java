package io.accelport.prove;

import io.accelport.prove.Outcome.Result;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The steps' outcomes as a section of Markdown. What a driver says stays text there. */
final class Report {
    private final Map<Step, Outcome> outcomes = new EnumMap<>(Step.class);
    private final List<List<String>> summary =
            new ArrayList<>(List.of(List.of("Step", "Result", "Seconds", "Details")));
    private String type = "";

    void add(Step step, Outcome outcome, Duration took) {
        outcomes.put(step, outcome);
        if (step == Step.DEVICE) {
            type = outcome.detail();
        } else {
            String result = outcome.result().name();
            summary.add(List.of(
                    step.title(),
                    outcome.result() == Result.FAILED ? result : result.toLowerCase(Locale.ROOT),
                    Long.toString(took.toSeconds()),
                    outcome.detail()));
        }
    }

    boolean hasFailure() {
        return count(Result.FAILED) > 0;
    }

    private long count(Result result) {
        return outcomes.entrySet().stream()
                .filter(entry ->
                        entry.getKey() != Step.DEVICE && entry.getValue().result() == result)
                .count();
    }

    String toMarkdown(Duration took) {
        List<String> blocks = new ArrayList<>();
        blocks.add("### A run of `accelport prove` on " + escaped(type) + ":0, " + LocalDate.now(ZoneOffset.UTC));
        blocks.add("Steps: " + count(Result.PASSED) + " passed, " + count(Result.FAILED) + " failed and "
                + count(Result.SKIPPED) + " skipped, in " + took.toSeconds() + " s.");
        outcomes.forEach((step, outcome) -> {
            if (step == Step.DEVICE) {
                blocks.add(table(outcome.rows()));
                blocks.add(table(summary));
            } else if (outcome.rows().size() > 1) {
                blocks.add("**" + step.title() + "**");
                blocks.add(table(outcome.rows()));
            }
        });
        return String.join("\n\n", blocks);
    }

    private static String table(List<List<String>> rows) {
        List<String> lines = new ArrayList<>();
        for (List<String> row : rows) {
            lines.add(row.stream().map(Report::escaped).collect(Collectors.joining(" | ", "| ", " |")));
        }
        lines.add(1, "|---".repeat(rows.get(0).size()) + "|");
        return String.join("\n", lines);
    }

    /** An underscore inside a word is no markup, and the names of error codes are full of them. */
    private static String escaped(String text) {
        return text.strip().replaceAll("\\s+", " ").replaceAll("[\\\\|<`*\\[&~$]|(?<!\\p{Alnum})_", "\\\\$0");
    }
}
