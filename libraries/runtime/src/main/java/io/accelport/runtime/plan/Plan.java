package io.accelport.runtime.plan;

import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceEvent;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.NamedRange;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Steps that queue work on a stream, in order, with the stream's {@link io.accelport.runtime.Workspace} reset after each.
 * Several threads may run one plan, each on a stream of its own.
 */
public final class Plan {
    private final List<Step> steps;

    /** What each device was when it got its choices. A swap may have brought another driver since. */
    private final Map<DeviceId, TuningFile.Target> tunedFor = new ConcurrentHashMap<>();

    private Plan(List<Step> steps) {
        this.steps = List.copyOf(steps);
    }

    /** Starts a plan with no steps. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Queues every step without waiting, each as a {@linkplain DeviceStream#range named range}. Of a step's alternatives it
     * takes the best on this device, or else the first. A graph can capture the run, and then keeps those choices.
     */
    public void run(DeviceStream stream) {
        for (Step step : steps) {
            try (NamedRange range = stream.range(step.name())) {
                step.choiceOn(stream.device().id()).run(stream);
            }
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
        TuningFile.Target target = TuningFile.Target.of(stream.device());
        steps.forEach(step -> times.addAll(step.tune(stream)));
        tunedFor.put(stream.device().id(), target);
        return List.copyOf(times);
    }

    /**
     * Saves this plan's choices for a device, under the device's model and driver. The file keeps what it has for other
     * devices, drivers and steps, and is replaced in one move.
     *
     * @throws BadArgumentException if the plan has no tuning for the device, or the file is not an intact tuning file
     * @since 0.2
     */
    public void saveTuning(Path file, Device device) throws IOException {
        TuningFile.Target target = tunedFor.get(device.id());
        if (target == null) {
            throw new BadArgumentException("The plan has no tuning for " + device + " to save. Call tune() first.");
        }
        Map<TuningFile.Key, String> choices = new LinkedHashMap<>();
        for (Step step : stepsWithAChoice()) {
            choices.put(keyOf(step, target), step.choiceOn(device.id()).name());
        }
        TuningFile.update(file, choices);
    }

    /**
     * Takes the choices that were saved for a device of the same model with the same driver, if the file has a choice for
     * every step that has alternatives, made among the same alternatives.
     *
     * @return false if a choice is missing, as in a file that does not exist; the plan is then unchanged, and needs {@link #tune}
     * @throws BadArgumentException if the file is damaged, was edited, or is of a later format
     * @since 0.2
     */
    public boolean loadTuning(Path file, Device device) throws IOException {
        TuningFile.Target target = TuningFile.Target.of(device);
        Map<TuningFile.Key, String> saved = TuningFile.read(file);
        Map<Step, String> found = new LinkedHashMap<>();
        for (Step step : stepsWithAChoice()) {
            String choice = saved.get(keyOf(step, target));
            if (choice == null) {
                return false;
            }
            found.put(step, choice);
        }
        found.forEach((step, choice) -> step.choose(device.id(), choice));
        tunedFor.put(device.id(), target);
        return true;
    }

    private List<Step> stepsWithAChoice() {
        return steps.stream().filter(step -> step.alternativeNames().size() > 1).toList();
    }

    private static TuningFile.Key keyOf(Step step, TuningFile.Target target) {
        return new TuningFile.Key(
                target, step.name(), step.alternativeNames().stream().sorted().toList());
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
