package io.accelport.allocator.internal.settings;

import io.accelport.allocator.internal.settings.Mistake.Gravity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** What a resolution had to ignore. Whether that is an error depends on when it comes to light. */
final class Diagnostics {
    private final List<Fault> faults = new ArrayList<>();
    private final Set<String> warnings = new LinkedHashSet<>();

    record Fault(Source source, int position, Gravity gravity, String message, boolean ofVendorKey) {}

    void ignore(Source source, Mistake mistake) {
        ignore(source, mistake, false);
    }

    void ignore(Source source, Mistake mistake, boolean ofVendorKey) {
        String message = source.at(mistake.position) + mistake.getMessage();
        warnings.add(message + " It is ignored.");
        if (mistake.gravity != Gravity.FOREIGN || !source.isSharedWithPyTorch()) {
            faults.add(new Fault(source, mistake.position, mistake.gravity, message, ofVendorKey));
        }
    }

    void warn(Assignment about, String remark) {
        warnings.add(about.source().at(about.position()) + remark);
    }

    void shadowed(String variable, String winner) {
        warnings.add(variable + " is ignored, because the allocator settings from " + winner + " come first.");
    }

    Optional<String> firstFault(Predicate<Fault> counts) {
        return faults.stream()
                .filter(counts)
                .min(Comparator.comparingInt(Fault::position))
                .map(Fault::message);
    }

    List<String> warnings() {
        return List.copyOf(warnings);
    }
}
