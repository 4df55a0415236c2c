package io.accelport.prove;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.accelport.cli.Main;
import io.accelport.cli.terminal.Terminal;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs {@code accelport conformance} through one binding. */
final class ConformanceStep {
    private static final int MEMORY_LIMIT_MIB = 1024;

    private ConformanceStep() {}

    static Outcome run(String type, String binding, boolean mayFill) throws IOException {
        List<String> arguments =
                new ArrayList<>(List.of("conformance", "--json", "--type=" + type, "--option=binding=" + binding));
        if (!mayFill) {
            arguments.add("--memory-limit-mb=" + MEMORY_LIMIT_MIB);
        }
        StringWriter json = new StringWriter();
        // The progress goes to the step's log, whose last lines name the rule if the time runs out.
        PrintWriter log = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
        int status = Main.run(
                new Terminal(new PrintWriter(json), log, System.getenv(), false), arguments.toArray(String[]::new));

        int passed = 0;
        List<String> unsupported = new ArrayList<>();
        List<List<String>> failures = new ArrayList<>();
        for (Map<String, String> rule : rules(json.toString())) {
            String id = rule.getOrDefault("id", "");
            switch (rule.getOrDefault("result", "")) {
                case "passed" -> passed++;
                case "unsupported" -> unsupported.add(id);
                default -> failures.add(List.of(id, rule.getOrDefault("message", "")));
            }
        }
        String detail = passed + " rules passed, " + failures.size() + " failed and " + unsupported.size()
                + " do not apply or could not be tested"
                + (unsupported.isEmpty() ? "." : ": " + String.join(", ", unsupported) + ".");
        failures.add(0, List.of("Failed rule", "Message"));
        return (status == 0 && passed > 0 ? Outcome.passed(detail) : Outcome.failed(detail)).with(failures);
    }

    /** Returns the fields of each object in the report's array {@code rules}. */
    private static List<Map<String, String>> rules(String report) throws IOException {
        List<Map<String, String>> rules = new ArrayList<>();
        try (JsonParser json = new JsonFactory().createParser(report)) {
            for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                if (json.getParsingContext().pathAsPointer().toString().startsWith("/rules/")) {
                    if (token == JsonToken.START_OBJECT) {
                        rules.add(new HashMap<>());
                    } else if (token.isScalarValue()) {
                        rules.get(rules.size() - 1).put(json.currentName(), json.getText());
                    }
                }
            }
        }
        return rules;
    }
}
