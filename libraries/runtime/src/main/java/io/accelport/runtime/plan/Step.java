package io.accelport.runtime.plan;

import io.accelport.runtime.DeviceEvent;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.DeviceId;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.UnsupportedFeatureException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** One step of a plan: its alternatives, and the best of them on each device where it was tuned. */
final class Step {
    /** The fastest run counts, so a first one that compiles or loads something does no harm. */
    private static final int TUNING_RUNS = 3;

    private final String name;
    private final List<Alternative> alternatives;
    private final Map<DeviceId, Alternative> best = new ConcurrentHashMap<>();

    record Alternative(String name, Consumer<? super DeviceStream> work) {
        void run(DeviceStream stream) {
            try {
                work.accept(stream);
            } finally {
                stream.workspace().reset();
            }
        }
    }

    Step(String name, List<Alternative> alternatives) {
        this.name = name;
        this.alternatives = List.copyOf(alternatives);
    }

    String name() {
        return name;
    }

    List<String> alternativeNames() {
        return alternatives.stream().map(Alternative::name).toList();
    }

    void choose(DeviceId device, String alternative) {
        best.put(device, alternatives.get(alternativeNames().indexOf(alternative)));
    }

    Alternative choiceOn(DeviceId device) {
        return best.getOrDefault(device, alternatives.get(0));
    }

    /** Returns the time of each alternative that can run, and leaves the result of the best one on the device. */
    List<StepTime> tune(DeviceStream stream) {
        if (alternatives.size() == 1) {
            return List.of(new StepTime(name, alternatives.get(0).name(), time(alternatives.get(0), stream, 1)));
        }
        List<StepTime> times = new ArrayList<>();
        Alternative fastest = null;
        Duration shortest = Duration.ZERO;
        for (Alternative alternative : alternatives) {
            try {
                Duration time = time(alternative, stream, TUNING_RUNS);
                times.add(new StepTime(name, alternative.name(), time));
                if (fastest == null || time.compareTo(shortest) < 0) {
                    fastest = alternative;
                    shortest = time;
                }
            } catch (OutOfDeviceMemoryException | UnsupportedFeatureException cannotRunHere) {
                if (fastest == null && alternative.equals(alternatives.get(alternatives.size() - 1))) {
                    throw cannotRunHere;
                }
            }
        }
        if (fastest != null) {
            best.put(stream.device().id(), fastest);
            fastest.run(stream);
        }
        return times;
    }

    private static Duration time(Alternative alternative, DeviceStream stream, int runs) {
        long shortest = Long.MAX_VALUE;
        for (int run = 0; run < runs; run++) {
            try (DeviceEvent start = stream.recordTimed()) {
                alternative.run(stream);
                try (DeviceEvent end = stream.recordTimed()) {
                    shortest = Math.min(shortest, end.elapsedSince(start).toNanos());
                }
            }
        }
        return Duration.ofNanos(shortest);
    }
}
