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
    private JsonReport() {}

    static Map<String, Object> of(List<BackendRun> runs) {
        Map<String, Object> report = new LinkedHashMap<>();
        for (Result result : Result.values()) {
            report.put(result.label(), BackendRun.count(runs, result));
        }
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
        rule.put("result", verdict.result());
        rule.put("message", verdict.message());
        rule.put("detail", outcome.detail());
        rule.put("ms", verdict.took().toMillis());
        return rule;
    }
}
