package io.accelport.cli.replay.recording;

import static java.util.Comparator.comparing;

import io.accelport.cli.replay.pickle.Container;
import io.accelport.cli.terminal.BadInputException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Which of a snapshot's devices to show: one that ran out of memory, or else the busiest. */
final class DeviceChoice {
    private static final int MOST_NAMED = 64;

    private final List<List<Object>> histories;
    private final Map<Integer, Long> reserved;
    private final NavigableSet<Integer> recorded = new TreeSet<>();
    private final NavigableSet<Integer> failed = new TreeSet<>();
    private final NavigableSet<Integer> all = new TreeSet<>();

    DeviceChoice(List<List<Object>> histories, Map<Integer, Long> reserved, List<FailedRequest> failures) {
        this.histories = histories;
        this.reserved = reserved;
        for (int device = 0; device < histories.size(); device++) {
            if (histories.get(device).stream().anyMatch(DeviceChoice::changesMemory)) {
                recorded.add(device);
            }
        }
        failures.forEach(failure -> failed.add(failure.device()));
        all.addAll(recorded);
        all.addAll(reserved.keySet());
    }

    int choose(String name, @Nullable Integer wanted) {
        if (wanted == null) {
            return all.stream()
                    .max(comparing((Integer device) -> failed.contains(device))
                            .thenComparing(device -> recorded.contains(device)
                                    ? histories.get(device).size()
                                    : 0)
                            .thenComparing(device -> reserved.getOrDefault(device, 0L))
                            .thenComparing(device -> -device))
                    .orElse(0);
        }
        if (!all.isEmpty() && !all.contains(wanted)) {
            throw new BadInputException(
                    name + ": device " + wanted + " has no history and no memory; these have: " + list(all));
        }
        return wanted;
    }

    List<Integer> devices() {
        return List.copyOf(all);
    }

    /** Names the other devices, unless the user chose and none of the others failed. */
    Optional<String> remark(int device, boolean wasNamed) {
        NavigableSet<Integer> othersFailed = new TreeSet<>(failed);
        othersFailed.remove(device);
        if (all.size() < 2 || (wasNamed && othersFailed.isEmpty())) {
            return Optional.empty();
        }
        String why = failed.contains(device)
                ? "ran out of memory"
                : recorded.contains(device) ? "has the longest history" : "holds the most memory";
        return Optional.of("the snapshot has devices " + list(all) + "; this is device " + device
                + (wasNamed ? "" : ", which " + why) + "."
                + (othersFailed.isEmpty()
                        ? ""
                        : " Memory ran out on " + list(othersFailed) + (failed.contains(device) ? " too." : "."))
                + " Choose another with --device.");
    }

    private static String list(Collection<Integer> devices) {
        return devices.stream().limit(MOST_NAMED).toList().toString();
    }

    /** Taking a snapshot leaves an entry even on an idle device. */
    private static boolean changesMemory(Object entry) {
        return !(entry instanceof Container dict && dict.isDict() && "snapshot".equals(dict.get("action")));
    }
}
