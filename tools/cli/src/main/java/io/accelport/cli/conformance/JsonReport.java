package io.accelport.cli.conformance;

import io.accelport.conformance.internal.run.IsolatedRunner.Outcome;
import io.accelport.conformance.internal.run.Verdict;
import io.accelport.conformance.internal.run.Verdict.Result;
import io.accelport.spi.DeviceProperties;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The report for scripts, which rely on its keys. */
final class JsonReport {
    private static final String LACKS_CAPABILITY = "lacks_capability";
    private static final String NOT_TESTED_HERE = "not_tested_here";

    private JsonReport() {}

    static Map<String, Object> of(List<BackendRun> runs, long seed) {
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("passed", BackendRun.count(runs, Result.PASSED));
        report.put("failed", BackendRun.count(runs, Result.FAILED));
        // Scripts know three results, so "unsupported" covers both reasons for not running a rule.
        long lacking = BackendRun.count(runs, Result.UNSUPPORTED);
        long untested = BackendRun.count(runs, Result.UNTESTED);
        report.put("unsupported", lacking + untested);
        report.put(LACKS_CAPABILITY, lacking);
        report.put(NOT_TESTED_HERE, untested);
        report.put("seed", seed);
        report.put("java", Runtime.version().toString());
        report.put("backends", runs.stream().map(JsonReport::backend).toList());
        report.put(
                "rules",
                runs.stream()
                        .flatMap(run -> run.outcomes().stream().map(outcome -> rule(run, outcome)))
                        .toList());
        return report;
    }

    private static Map<String, Object> backend(BackendRun run) {
        List<Map<String, Object>> devices = new ArrayList<>();
        for (DeviceProperties properties : run.identity().devices()) {
            Map<String, Object> device = new LinkedHashMap<>();
            device.put("id", run.type() + ":" + devices.size());
            device.put("name", properties.name());
            device.put("total_bytes", properties.totalBytes());
            devices.add(device);
        }
        Map<String, Object> backend = new LinkedHashMap<>();
        backend.put("type", run.type());
        backend.put("name", run.status().name());
        backend.put("version", run.version());
        backend.put("source", run.status().source());
        backend.put("state", run.state());
        backend.put("reason", run.identity().reason());
        backend.put("driver", run.identity().driver());
        backend.put("devices", devices);
        return backend;
    }

    private static Map<String, Object> rule(BackendRun run, Outcome outcome) {
        Verdict verdict = outcome.verdict();
        Map<String, Object> rule = new LinkedHashMap<>();
        rule.put("id", verdict.rule().id());
        rule.put("type", run.type());
        rule.put("statement", verdict.rule().plainStatement());
        boolean untested = verdict.result() == Result.UNTESTED;
        rule.put("result", untested ? Result.UNSUPPORTED : verdict.result());
        rule.put("reason", untested ? NOT_TESTED_HERE : verdict.result() == Result.UNSUPPORTED ? LACKS_CAPABILITY : "");
        rule.put("probabilistic", verdict.probabilistic());
        rule.put("message", verdict.message());
        rule.put("detail", outcome.detail());
        rule.put("program", verdict.program());
        rule.put("ms", verdict.took().toMillis());
        return rule;
    }
}
