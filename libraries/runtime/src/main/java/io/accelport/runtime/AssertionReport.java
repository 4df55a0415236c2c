package io.accelport.runtime;

import io.accelport.spi.kernel.AssertionMemory;
import java.util.ArrayList;
import java.util.List;

/** The failed assertions and the latest launches at one moment. Immutable. */
public final class AssertionReport {
    private final List<AssertionFailure> failures;
    private final long droppedFailures;
    private final List<LaunchRecord> launches;

    AssertionReport(List<AssertionFailure> failures, long droppedFailures, List<LaunchRecord> launches) {
        this.failures = List.copyOf(failures);
        this.droppedFailures = droppedFailures;
        this.launches = launches;
    }

    /** Returns the first ten failures of each device. */
    public List<AssertionFailure> failures() {
        return failures;
    }

    /** Returns how many more assertions failed. */
    public long droppedFailures() {
        return droppedFailures;
    }

    /** Returns the last 1024 launches on all devices, oldest first. */
    public List<LaunchRecord> launches() {
        return launches;
    }

    AssertionReport followedBy(AssertionReport later) {
        List<AssertionFailure> all = new ArrayList<>(failures);
        all.addAll(later.failures);
        return new AssertionReport(all, droppedFailures + later.droppedFailures, later.launches);
    }

    @Override
    public String toString() {
        long total = failures.size() + droppedFailures;
        StringBuilder text = new StringBuilder(
                total + (total == 1 ? " device-side assertion" : " device-side assertions") + " failed.");
        for (AssertionFailure failure : failures) {
            text.append("\n  ").append(failure);
            failure.launch()
                    .ifPresent(launch -> launch.stack().stream()
                            .skip(1)
                            .forEach(frame -> text.append("\n      at ").append(frame)));
        }
        if (droppedFailures > 0) {
            text.append("\n  ")
                    .append(droppedFailures)
                    .append(" more were dropped: a device keeps its first ")
                    .append(AssertionMemory.RECORDS)
                    .append('.');
        }
        return text.toString();
    }
}
