package io.accelport.runtime.plan;

import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceEvent;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.BadArgumentException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Steps that queue work on a stream, in order, with the stream's {@link io.accelport.runtime.Workspace} reset after each.
 * Several threads may run one plan, each on a stream of its own.
 */
public final class Plan {
    private final List<Step> steps;

    private Plan(List<Step> steps) {
        this.steps = List.copyOf(steps);
    }

    /** Starts a plan with no steps. */
    public static Builder builder() {
        return new Builder();
    }

    /** Queues every step without waiting. Of a step's alternatives it takes the best on this device, or else the first. */
    public void run(DeviceStream stream) {
        for (Step step : steps) {
            step.choiceOn(stream.device().id()).run(stream);
        }
    }

    /**
     * Runs the plan, timing each step's alternatives, and remembers the fastest for this device. They run several times,
     * so a step that has more than one must not read what it writes. One that runs out of memory, or that the backend
     * does not support, is passed over.
     *
     * @return the time of each alternative that ran
     */
    public List<StepTime> tune(DeviceStream stream) {
        List<StepTime> times = new ArrayList<>();
        steps.forEach(step -> times.addAll(step.tune(stream)));
        return List.copyOf(times);
    }

    /** Runs the plan once, with no pause between the steps, waits for it and returns the device's time for each step. */
    public List<StepTime> profile(DeviceStream stream) {
        List<DeviceEvent> events = new ArrayList<>();
        List<Step.Alternative> chosen = new ArrayList<>();
        try {
            events.add(stream.recordTimed());
            for (Step step : steps) {
                Step.Alternative alternative = step.choiceOn(stream.device().id());
                chosen.add(alternative);
                alternative.run(stream);
                events.add(stream.recordTimed());
            }
            List<StepTime> times = new ArrayList<>();
            for (int i = 0; i < steps.size(); i++) {
                times.add(new StepTime(
                        steps.get(i).name(),
                        chosen.get(i).name(),
                        events.get(i + 1).elapsedSince(events.get(i))));
            }
            return List.copyOf(times);
        } finally {
            events.forEach(DeviceEvent::close);
        }
    }

    /** Returns, for each step in order, the name of the alternative that would run on a device now. */
    public Map<String, String> choices(Device device) {
        Map<String, String> choices = new LinkedHashMap<>();
        steps.forEach(
                step -> choices.put(step.name(), step.choiceOn(device.id()).name()));
        return Collections.unmodifiableMap(choices);
    }

    /** Collects a plan's steps. */
    public static final class Builder {
        private final Map<String, List<Step.Alternative>> steps = new LinkedHashMap<>();

        private Builder() {}

        /**
         * Adds a step that can be done in one way.
         *
         * @throws BadArgumentException if the plan has a step of that name
         */
        public Builder step(String name, Consumer<? super DeviceStream> work) {
            if (steps.containsKey(name)) {
                throw new BadArgumentException("The plan already has a step named '" + name + "'.");
            }
            return alternative(name, name, work);
        }

        /**
         * Adds one way of doing a step. The step takes its place in the plan when it is first named.
         *
         * @throws BadArgumentException if the step has an alternative of that name
         */
        public Builder alternative(String step, String name, Consumer<? super DeviceStream> work) {
            Step.Alternative added = new Step.Alternative(name, Objects.requireNonNull(work, "work"));
            List<Step.Alternative> alternatives = steps.computeIfAbsent(step, unused -> new ArrayList<>());
            if (alternatives.stream().anyMatch(other -> other.name().equals(name))) {
                throw new BadArgumentException(
                        "The step '" + step + "' already has an alternative named '" + name + "'.");
            }
            alternatives.add(added);
            return this;
        }

        /** Returns a plan that has not been tuned. */
        public Plan build() {
            return new Plan(steps.entrySet().stream()
                    .map(step -> new Step(step.getKey(), step.getValue()))
                    .toList());
        }
    }
}
