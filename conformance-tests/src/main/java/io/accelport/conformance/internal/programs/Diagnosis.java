package io.accelport.conformance.internal.programs;

import io.accelport.conformance.internal.programs.Step.*;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Names the rule that a shrunk program points to. It is a guess from the calls that are left, and from a few more runs. */
final class Diagnosis {
    private static final int TRIES = 3;

    private Diagnosis() {}

    static Optional<String> rule(Program program, Failure failure, Replays replays) {
        List<Step> steps = program.steps();
        if (failure.step() >= steps.size()) {
            return Optional.empty();
        }
        if (program.copies() > 1) {
            return Optional.of(steps.get(failure.step()) instanceof Allocate ? "M9" : "S10");
        }
        if (failure.kind() != Failure.Kind.WRONG_BYTES) {
            return ofStep(steps.get(failure.step()), failure);
        }
        if (replays.failure(program, 1, step -> true).isPresent()) {
            return Optional.of(ofRanges(steps));
        }
        // The latest point at which waiting for everything cures the fault is just before the work that ran too early.
        for (int i = steps.size() - 1; i > 0; i--) {
            int point = i;
            if (replays.failure(program, TRIES, step -> step == point).isEmpty()) {
                return replays.hasTime() ? ofOrder(steps, point) : Optional.empty();
            }
        }
        return Optional.empty();
    }

    /** Uploads and downloads are in every program, so they are blamed last, and the largest first. */
    private static String ofRanges(List<Step> steps) {
        List<Transfer> all = steps.stream()
                .filter(Transfer.class::isInstance)
                .map(Transfer.class::cast)
                .toList();
        List<Transfer> others = all.stream()
                .filter(it -> it.operation() != Operation.UPLOAD && it.operation() != Operation.DOWNLOAD)
                .toList();
        List<Transfer> suspects = others.isEmpty() ? all : others;
        long largest = suspects.stream().mapToLong(Transfer::bytes).max().orElse(0);
        return suspects.stream()
                .filter(it -> it.bytes() == largest)
                .map(it -> it.operation().rangeRule)
                .distinct()
                .collect(Collectors.joining(" or "));
    }

    private static Optional<String> ofOrder(List<Step> steps, int cure) {
        // A driver may start work only when somebody waits for it.
        int point = cure;
        while (point > 0 && steps.get(point) instanceof Await) {
            point--;
        }
        if (steps.get(point) instanceof Free || steps.get(point) instanceof Remap) {
            return Optional.of(steps.get(point) instanceof Free ? "M8" : "V5");
        }
        for (int i = point - 1; i >= 0 && !(steps.get(i) instanceof Transfer); i--) {
            if (steps.get(i) instanceof Await it) {
                return Optional.of(ofWait(steps.subList(0, i), it));
            } else if (steps.get(i) instanceof WaitFor) {
                return Optional.of(ofQueuedWait(steps, i, point));
            }
        }
        return steps.get(point) instanceof Transfer it ? Optional.of(it.operation().orderRule) : Optional.empty();
    }

    private static String ofWait(List<Step> before, Await wait) {
        if (wait.interrupted()) {
            return "S9";
        } else if (before.stream().anyMatch(OnThread.class::isInstance)) {
            return "S13";
        } else if (before.stream().anyMatch(WaitFor.class::isInstance)) {
            return wait.way().onEvent() ? "E4 or E8" : "E4 or S12";
        }
        return wait.way().rule;
    }

    private static String ofQueuedWait(List<Step> steps, int wait, int point) {
        List<Step> after = steps.subList(wait, point);
        WaitFor last = (WaitFor) steps.get(wait);
        if (steps.stream().anyMatch(step -> step instanceof WaitFor it && it.stream() != last.stream())) {
            return "E8";
        } else if (steps.stream().filter(WaitFor.class::isInstance).count() > 1) {
            return "E12";
        } else if (after.stream().anyMatch(DestroyEvent.class::isInstance)) {
            return "E7";
        }
        return after.stream().anyMatch(RecordEvent.class::isInstance) ? "E6" : "E4";
    }

    private static Optional<String> ofStep(Step step, Failure failure) {
        boolean handle = failure.kind() == Failure.Kind.WRONG_HANDLE;
        if (step instanceof Transfer it) {
            return Optional.of(it.operation().rangeRule);
        } else if (step instanceof Await it) {
            return Optional.of(it.interrupted() ? "S9" : it.way().rule);
        } else if (step instanceof Ask it) {
            return Optional.of(it.way().onStream() ? "S6" : "E2");
        } else if (step instanceof Allocate it && handle) {
            return Optional.of(it.memory() == Memory.PINNED ? "P1" : "M2 or M3");
        } else if (step instanceof CreateStream) {
            return Optional.of("S2");
        } else if (step instanceof Elapsed) {
            return Optional.of("E10");
        }
        return step instanceof Refuse it
                ? Optional.of(it.memory() == Memory.PINNED ? "P4" : it.memory() == Memory.MAPPED ? "V6" : "M4")
                : Optional.empty();
    }
}
