package io.accelport.cli.conformance;

import io.accelport.conformance.internal.run.Identity;
import io.accelport.conformance.internal.run.IsolatedRunner.Outcome;
import io.accelport.conformance.internal.run.Verdict.Result;
import io.accelport.registry.BackendStatus;
import io.accelport.spi.BackendInfo;
import java.util.List;

/** A provider and how its rules went. There are no outcomes for one that is only mentioned. */
record BackendRun(BackendStatus status, Identity identity, List<Outcome> outcomes) {
    static long count(List<BackendRun> runs, Result result) {
        return runs.stream().mapToLong(run -> run.count(result)).sum();
    }

    long count(Result result) {
        return outcomes.stream().filter(it -> it.verdict().result() == result).count();
    }

    /** Is empty for a provider that never said. */
    String type() {
        return status.info().map(info -> info.type().name()).orElse("");
    }

    String version() {
        return status.info().map(BackendInfo::version).orElse("");
    }

    String title() {
        return status.info().isEmpty() ? status.name() : type() + ": " + status.name() + " " + version();
    }

    String state() {
        return switch (identity.state()) {
            case OPEN -> "active";
            case UNAVAILABLE -> "unavailable";
            case BROKEN -> "broken";
        };
    }
}
