package io.accelport.cli.conformance;

import io.accelport.conformance.internal.run.IsolatedRunner.Outcome;
import io.accelport.conformance.internal.run.Verdict;
import io.accelport.conformance.internal.run.Verdict.Result;
import io.accelport.spi.DeviceProperties;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;

/** The report for CI servers, in JUnit's XML. It is written as text, so that a small runtime needs no XML module. */
final class XmlReport {
    private final StringBuilder xml = new StringBuilder("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");

    private XmlReport() {}

    static String of(List<BackendRun> runs, long seed) {
        XmlReport report = new XmlReport();
        report.start(0, "testsuites", "name", "Accelport conformance").append(">\n");
        runs.stream().filter(run -> !run.outcomes().isEmpty()).forEach(run -> report.suite(run, seed));
        return report.xml.append("</testsuites>\n").toString();
    }

    private void suite(BackendRun run, long seed) {
        String name = "conformance." + run.type();
        long millis = run.outcomes().stream()
                .mapToLong(outcome -> outcome.verdict().took().toMillis())
                .sum();
        start(1, "testsuite", "name", name, "tests", run.outcomes().size(), "time", BigDecimal.valueOf(millis, 3));
        attributes(
                "failures",
                run.count(Result.FAILED),
                "errors",
                0,
                "skipped",
                run.count(Result.UNSUPPORTED) + run.count(Result.UNTESTED));
        xml.append(">\n    <properties>\n");
        property("plugin", run.status().name() + " " + run.version());
        property("source", run.status().source());
        property("driver", run.identity().driver());
        List<DeviceProperties> devices = run.identity().devices();
        for (int i = 0; i < devices.size(); i++) {
            property("device." + i, devices.get(i));
        }
        property("java", Runtime.version());
        property("seed", seed);
        property(
                "probabilistic",
                run.outcomes().stream()
                        .map(Outcome::verdict)
                        .filter(Verdict::probabilistic)
                        .map(it -> it.rule().id())
                        .collect(Collectors.joining(",")));
        xml.append("    </properties>\n");
        run.outcomes().forEach(outcome -> testCase(name, outcome));
        xml.append("  </testsuite>\n");
    }

    private void property(String name, Object value) {
        start(3, "property", "name", name, "value", value).append("/>\n");
    }

    private void testCase(String suite, Outcome outcome) {
        Verdict verdict = outcome.verdict();
        BigDecimal seconds = BigDecimal.valueOf(verdict.took().toMillis(), 3);
        start(2, "testcase", "classname", suite, "name", verdict.rule(), "time", seconds);
        if (verdict.result() == Result.PASSED) {
            xml.append("/>\n");
            return;
        }
        String element = verdict.result() == Result.FAILED ? "failure" : "skipped";
        xml.append(">\n");
        String reason = switch (verdict.result()) {
            case UNSUPPORTED -> "Unsupported: ";
            case UNTESTED -> "Not tested here: ";
            case PASSED, FAILED -> "";
        };
        start(3, element, "message", reason + verdict.message()).append('>');
        escape(verdict.program() + outcome.detail(), false);
        xml.append("</").append(element).append(">\n    </testcase>\n");
    }

    private StringBuilder start(int depth, String element, Object... namesAndValues) {
        xml.append("  ".repeat(depth)).append('<').append(element);
        attributes(namesAndValues);
        return xml;
    }

    private void attributes(Object... namesAndValues) {
        for (int i = 0; i < namesAndValues.length; i += 2) {
            xml.append(' ').append(namesAndValues[i]).append("=\"");
            escape(namesAndValues[i + 1].toString(), true);
            xml.append('"');
        }
    }

    /** XML cannot carry most control characters at all, so those are replaced. */
    private void escape(String text, boolean inAttribute) {
        text.codePoints().forEach(c -> {
            boolean space = c == '\n' || c == '\r' || c == '\t';
            boolean legal = space || (c >= 0x20 && c < 0xd800) || (c >= 0xe000 && c < 0xfffe) || c >= 0x10000;
            if (c == '<' || c == '>' || c == '&' || c == '"' || (space && inAttribute)) {
                xml.append("&#").append(c).append(';');
            } else {
                xml.appendCodePoint(legal ? c : 0xfffd);
            }
        });
    }
}
