package io.accelport.conformance.internal.programs;

import io.accelport.conformance.internal.programs.Model.Planned;
import io.accelport.conformance.internal.programs.Step.*;
import io.accelport.spi.StreamPriority;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/** Removes and simplifies the steps of a failed program for as long as it still fails in the same way. */
final class Shrinker {
    private static final int TRIES = 2;

    /** A delay this long makes a missing wait show nearly every time. */
    private static final int SURE_MILLIS = 10;

    private final Shape shape;
    private final Replays replays;
    private final Set<Program> tried = new HashSet<>();
    private Program best;
    private Failure failure;

    Shrinker(Shape shape, Replays replays, Program program, Failure failure) {
        this.shape = shape;
        this.replays = replays;
        this.failure = failure;
        best = program.with(upTo(program.steps(), failure));
    }

    Program program() {
        return best;
    }

    Failure failure() {
        return failure;
    }

    /** Tells whether a program fails on a newly opened backend too, and if so starts from it. */
    boolean recurs(Program program) {
        Program slower = program.with(program.steps().stream()
                .map(step ->
                        step instanceof Delay it ? new Delay(it.stream(), Math.max(SURE_MILLIS, it.millis())) : step)
                .toList());
        return adopt(slower, replays.failure(slower, 5, step -> false));
    }

    void shrink() {
        keeps(new Program(best.steps()));
        without(Delay.class);
        without(OnThread.class);
        Program before;
        do {
            before = best;
            for (int run = Integer.highestOneBit(best.steps().size()); run > 0; run /= 2) {
                removeRuns(run);
            }
            for (int i = 0; i < best.steps().size(); i++) {
                while (simplify(i)) {
                    // The step has changed, and may change again.
                }
            }
        } while (!best.equals(before) && replays.hasTime());
    }

    private void without(Class<? extends Step> kind) {
        keeps(best.with(
                best.steps().stream().filter(step -> !kind.isInstance(step)).toList()));
    }

    /** Goes from the end, since a step is needed only by those after it. */
    private void removeRuns(int length) {
        for (int end = best.steps().size(); end > 0 && replays.hasTime(); end -= length) {
            List<Step> steps = new ArrayList<>(best.steps());
            end = Math.min(end, steps.size());
            steps.subList(Math.max(0, end - length), end).clear();
            keeps(best.with(steps));
        }
    }

    private boolean simplify(int index) {
        if (index >= best.steps().size()) {
            return false;
        }
        Step step = best.steps().get(index);
        if (step instanceof CreateStream it && replaces(moved(it.stream(), Step.defaultStream(it.device())))) {
            return true;
        }
        for (Step simpler : simpler(step)) {
            List<Step> steps = new ArrayList<>(best.steps());
            steps.set(index, simpler);
            if (!simpler.equals(step) && keeps(best.with(steps))) {
                return true;
            }
        }
        return false;
    }

    private boolean replaces(UnaryOperator<Step> change) {
        List<Step> steps = best.steps().stream().map(change).toList();
        return keeps(best.with(steps));
    }

    private static UnaryOperator<Step> moved(int from, int to) {
        return step -> {
            if (step instanceof Transfer it && it.stream() == from) {
                return it.on(to);
            } else if (step instanceof Await it && it.way().onStream() && it.subject() == from) {
                return new Await(it.way(), to, it.threads(), it.interrupted());
            } else if (step instanceof RecordEvent it && it.stream() == from) {
                return new RecordEvent(it.event(), to, it.times());
            } else if (step instanceof WaitFor it && it.stream() == from) {
                return new WaitFor(to, it.event());
            }
            return step instanceof Delay it && it.stream() == from ? new Delay(to, it.millis()) : step;
        };
    }

    private List<Step> simpler(Step step) {
        List<Step> steps = new ArrayList<>();
        if (step instanceof Transfer it) {
            smaller(it.pieces()).forEach(pieces -> steps.add(it.inPieces((int) pieces)));
            smaller(it.bytes()).forEach(bytes -> steps.add(it.part(0, bytes)));
            if (it.operation() != Operation.RECEIVE) {
                smaller(it.bytes()).forEach(bytes -> steps.add(it.part(it.bytes() - bytes, bytes)));
            }
        } else if (step instanceof Allocate it) {
            Memory plain = it.memory().onHost() ? Memory.PAGEABLE : Memory.DEVICE;
            steps.add(new Allocate(it.block(), plain, it.device(), it.bytes(), it.pageBytes()));
            steps.add(new Allocate(it.block(), it.memory(), it.device(), usedBytes(it.block()), it.pageBytes()));
        } else if (step instanceof Await it) {
            steps.add(new Await(it.way(), it.subject(), 1, it.interrupted()));
            steps.add(new Await(it.way(), it.subject(), it.threads(), false));
            if (it.way().onEvent()) {
                best.steps().stream()
                        .filter(other -> other instanceof RecordEvent record && record.event() == it.subject())
                        .forEach(other ->
                                steps.add(new Await(Way.SYNCHRONIZE_STREAM, ((RecordEvent) other).stream(), 1, false)));
            } else if (it.way() == Way.POLL_STREAM) {
                steps.add(new Await(Way.SYNCHRONIZE_STREAM, it.subject(), 1, false));
            }
        } else if (step instanceof RecordEvent it) {
            smaller(it.times()).forEach(times -> steps.add(new RecordEvent(it.event(), it.stream(), (int) times)));
        } else if (step instanceof WaitFor it) {
            recordedOn(it.event()).ifPresent(stream -> steps.add(new Await(Way.SYNCHRONIZE_STREAM, stream, 1, false)));
        } else if (step instanceof CreateStream it) {
            steps.add(new CreateStream(it.stream(), it.device(), StreamPriority.NORMAL));
        } else if (step instanceof CreateEvent it) {
            steps.add(new CreateEvent(it.event(), it.device(), false));
        } else if (step instanceof Free it) {
            steps.add(new Free(it.block(), false));
        }
        return steps;
    }

    private Optional<Integer> recordedOn(int event) {
        return best.steps().stream()
                .filter(step -> step instanceof RecordEvent it && it.event() == event)
                .map(step -> ((RecordEvent) step).stream())
                .findFirst();
    }

    /** Returns 1, and the numbers at and just above the powers of two that are next below. */
    private static LongStream smaller(long number) {
        long power = Long.highestOneBit(Math.max(1, number - 1));
        return LongStream.of(1, power / 16 + 1, power / 2, power / 2 + 1, power, power + 1)
                .filter(it -> it > 0 && it < number)
                .distinct();
    }

    private long usedBytes(int block) {
        long used = 1;
        for (Step step : best.steps()) {
            if (step instanceof Transfer it) {
                long padding = it.operation() == Operation.INVERT ? shape.padding() : 0;
                used = Math.max(
                        used, Math.max(end(it.from(), it.bytes(), block), end(it.to(), it.bytes() + padding, block)));
            } else if (step instanceof Write it) {
                used = Math.max(used, end(it.at(), it.bytes(), block));
            } else if (step instanceof Check it) {
                used = Math.max(used, end(it.at(), it.bytes(), block));
            }
        }
        return used;
    }

    private static long end(Place place, long bytes, int block) {
        return place.block() == block ? place.offset() + bytes : 0;
    }

    private boolean keeps(Program candidate) {
        List<Planned> plan = Model.plan(shape, candidate.steps());
        Program possible = candidate.with(plan.stream().map(Planned::step).toList());
        boolean canFail = failure.kind() != Failure.Kind.WRONG_BYTES
                || plan.stream().anyMatch(planned -> !planned.runs().isEmpty());
        return canFail
                && !possible.equals(best)
                && tried.add(possible)
                && adopt(possible, replays.failure(possible, TRIES, step -> false));
    }

    private boolean adopt(Program program, Optional<Failure> outcome) {
        outcome.ifPresent(found -> {
            failure = found;
            // Other copies may have been further on.
            best = program.copies() > 1 ? program : program.with(upTo(program.steps(), found));
        });
        return outcome.isPresent();
    }

    private static List<Step> upTo(List<Step> steps, Failure failure) {
        return List.copyOf(steps.subList(0, Math.min(steps.size(), failure.step() + 1)));
    }
}
