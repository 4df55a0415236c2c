package io.accelport.conformance.internal.programs;

import io.accelport.conformance.internal.programs.Contents.Run;
import io.accelport.conformance.internal.programs.Step.*;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs steps one after the other, and refuses each that a correct caller could not make. Whatever it accepts has one
 * right outcome, however the streams are scheduled.
 *
 * <p>Each transfer has a number. A stream knows the numbers that are ordered before its end, an event those before its
 * mark, and the host those that it has waited for.
 */
final class Model {
    private final Shape shape;
    private final Map<Integer, Block> blocks = new HashMap<>();
    private final Map<Integer, Stream> streams = new HashMap<>();
    private final Map<Integer, Event> events = new HashMap<>();
    private final Set<EnablePeer> enabled = new HashSet<>();
    private final BitSet finished = new BitSet();
    private int transfers;
    private int records;
    private long pausedMillis;

    /**
     * A step with what the model knows about it.
     *
     * @param device the one to bind
     * @param runs the bytes that a check expects
     * @param least 1 if an answer must be yes, or the least milliseconds between two events
     */
    record Planned(Step step, int device, List<Run> runs, long least) {}

    /** Unfinished work that stands in a step's way, and whether only a wait by the host will do. */
    record Obstacle(int stream, int transfer, boolean needsHost) {}

    private record Use(long offset, long bytes, boolean writes, int stream, int device, int transfer) {}

    private static final class Block {
        final Allocate made;
        final Contents contents = new Contents();
        final List<Use> uses = new ArrayList<>();
        final Set<Integer> openTo = new HashSet<>();

        Block(Allocate made) {
            this.made = made;
        }
    }

    private static final class Stream {
        final int device;
        final BitSet before = new BitSet();
        boolean seenIdle = true;

        Stream(int device) {
            this.device = device;
        }
    }

    private static final class Event {
        final CreateEvent made;
        BitSet before = new BitSet();
        boolean seenFinished = true;
        int record;
        long recordedAt;
        long finishedAt;

        @Nullable
        Stream stream;

        Event(CreateEvent made) {
            this.made = made;
        }
    }

    Model(Shape shape) {
        this.shape = shape;
        for (int device = 0; device < shape.devices(); device++) {
            Stream stream = new Stream(device);
            stream.seenIdle = false;
            streams.put(Step.defaultStream(device), stream);
        }
    }

    /** Returns the steps that can be made, with their outcomes. */
    static List<Planned> plan(Shape shape, List<Step> steps) {
        Model model = new Model(shape);
        List<Planned> plan = new ArrayList<>();
        steps.forEach(step -> model.apply(step).ifPresent(plan::add));
        return plan;
    }

    Allocate block(int block) {
        return Objects.requireNonNull(blocks.get(block)).made;
    }

    int deviceOf(int stream) {
        return Objects.requireNonNull(streams.get(stream)).device;
    }

    CreateEvent event(int event) {
        return Objects.requireNonNull(events.get(event)).made;
    }

    boolean covers(int event, int transfer) {
        return Objects.requireNonNull(events.get(event)).before.get(transfer);
    }

    /** Makes a step, or changes nothing and returns nothing. */
    Optional<Planned> apply(Step step) {
        if (obstacle(step).isPresent()) {
            return Optional.empty();
        }
        Planned planned = step instanceof Transfer transfer ? transfer(transfer) : onMemory(step);
        return Optional.ofNullable(planned);
    }

    Optional<Obstacle> obstacle(Step step) {
        if (step instanceof Write write) {
            return conflict(write.at(), write.bytes(), true, null);
        } else if (step instanceof Check check) {
            return conflict(check.at(), check.bytes(), false, null);
        } else if (step instanceof Transfer it) {
            Stream stream = streams.get(it.stream());
            // The host itself touches the memory that it lends to a converter.
            boolean receives = it.operation() == Operation.RECEIVE;
            return conflict(it.to(), it.bytes(), true, it.operation() == Operation.SEND ? null : stream)
                    .or(() -> conflict(it.from(), it.bytes(), receives, receives ? null : stream));
        }
        Block block = step instanceof Free free
                ? blocks.get(free.block())
                : step instanceof Remap remap ? blocks.get(remap.block()) : null;
        // Freeing and unmapping wait for the block's own device.
        return block == null
                ? Optional.empty()
                : block.uses.stream()
                        .filter(use -> !finished.get(use.transfer))
                        .filter(use -> block.made.memory().onHost() || use.device != block.made.device())
                        .findFirst()
                        .map(use -> new Obstacle(use.stream, use.transfer, true));
    }

    /** A driver may touch pageable memory as early as during the call, so a stream's order does not protect that. */
    private Optional<Obstacle> conflict(Place place, long bytes, boolean writes, @Nullable Stream stream) {
        Block block = blocks.get(place.block());
        if (block == null) {
            return Optional.empty();
        }
        block.uses.removeIf(use -> finished.get(use.transfer));
        boolean onHost = block.made.memory().onHost() && (block.made.memory() != Memory.PINNED || stream == null);
        return block.uses.stream()
                .filter(use -> (writes || use.writes)
                        && use.offset < place.offset() + bytes
                        && place.offset() < use.offset + use.bytes)
                .filter(use -> onHost || stream == null || !stream.before.get(use.transfer))
                .findFirst()
                .map(use -> new Obstacle(use.stream, use.transfer, onHost));
    }

    private static Planned on(int device, Step step) {
        return new Planned(step, device, List.of(), 0);
    }

    private @Nullable Block holding(Place place, long bytes) {
        Block block = blocks.get(place.block());
        boolean inside = block != null && bytes > 0 && place.offset() + bytes <= block.made.bytes();
        return inside ? block : null;
    }

    private @Nullable Planned onMemory(Step step) {
        if (step instanceof Allocate it) {
            boolean possible = switch (it.memory()) {
                case DEVICE -> true;
                case MAPPED -> shape.granularity() > 0 && it.bytes() % it.pageBytes() == 0;
                case PAGEABLE, DIRECT -> !shape.needsPinned();
                case PINNED -> shape.pins();
            };
            return possible && blocks.putIfAbsent(it.block(), new Block(it)) == null ? on(it.device(), step) : null;
        } else if (step instanceof Free it) {
            Block block = blocks.remove(it.block());
            return block == null ? null : on(block.made.device(), step);
        } else if (step instanceof Remap it) {
            Block block = blocks.get(it.block());
            if (block == null || block.made.memory() != Memory.MAPPED) {
                return null;
            }
            block.openTo.clear();
            return on(block.made.device(), step);
        } else if (step instanceof Refuse it) {
            return on(it.device(), step);
        } else if (step instanceof EnablePeer it) {
            return shape.peers().contains(it) && enabled.add(it) ? on(it.device(), step) : null;
        } else if (step instanceof Grant it) {
            Block block = blocks.get(it.block());
            return block != null
                            && block.made.memory() == Memory.MAPPED
                            && enabled.contains(
                                    new EnablePeer(/* device= */ it.peer(), /* peer= */ block.made.device()))
                            && block.openTo.add(it.peer())
                    ? on(block.made.device(), step)
                    : null;
        } else if (step instanceof Write it) {
            Block block = holding(it.at(), it.bytes());
            if (block == null || !block.made.memory().onHost()) {
                return null;
            }
            set(block, it.at(), it.bytes(), Pattern.random(it.phase()));
            return on(0, step);
        } else if (step instanceof Check it) {
            Block block = holding(it.at(), it.bytes());
            return block == null || !block.made.memory().onHost()
                    ? null
                    : new Planned(step, 0, block.contents.read(it.at().offset(), it.bytes()), 0);
        }
        return onStreams(step);
    }

    private static void set(Block block, Place place, long bytes, Pattern pattern) {
        block.contents.replace(place.offset(), bytes, List.of(new Run(place.offset(), bytes, pattern)));
    }

    private @Nullable Planned transfer(Transfer it) {
        Stream stream = streams.get(it.stream());
        Block from = holding(it.from(), it.bytes());
        Block to = holding(it.to(), it.bytes() + (it.operation() == Operation.INVERT ? shape.padding() : 0));
        if (stream == null || from == null || to == null || !suits(it, stream.device, from, to)) {
            return null;
        }
        long shift = it.to().offset() - it.from().offset();
        switch (it.operation()) {
            case FILL -> set(to, it.to(), it.bytes(), Pattern.repeated(it.value()));
            case RECEIVE -> {
                finished.or(stream.before);
                from.contents.replace(it.from().offset(), it.bytes(), List.of());
                set(to, it.to(), it.bytes(), Pattern.random(it.value()));
            }
            default -> {
                boolean inverts = it.operation() == Operation.INVERT;
                List<Run> moved = from.contents.read(it.from().offset(), it.bytes()).stream()
                        .map(run -> new Run(
                                run.offset() + shift,
                                run.bytes(),
                                inverts ? run.pattern().inverted() : run.pattern()))
                        .toList();
                to.contents.replace(it.to().offset(), it.bytes(), moved);
            }
        }
        int number = transfers++;
        boolean lent = it.operation() == Operation.RECEIVE;
        from.uses.add(new Use(it.from().offset(), it.bytes(), lent, it.stream(), stream.device, number));
        to.uses.add(new Use(it.to().offset(), it.bytes(), true, it.stream(), stream.device, number));
        stream.before.set(number);
        stream.seenIdle = false;
        if (it.operation() == Operation.SEND) {
            finished.or(stream.before);
        }
        return on(stream.device, it);
    }

    private boolean suits(Transfer it, int device, Block from, Block to) {
        Operation operation = it.operation();
        if (from.made.memory().onHost() != operation.fromHost()
                || to.made.memory().onHost() != operation.toHost()) {
            return false;
        }
        Block inside = operation.toHost() ? from : to;
        Block other = operation.toHost() ? to : from;
        boolean own = inside.made.device() == device;
        return switch (operation) {
            case UPLOAD, DOWNLOAD, FILL -> own;
            case INVERT -> own && shape.hasKernel();
            case SEND, RECEIVE -> own && it.pieces() == 1 && shape.pins() == (other.made.memory() == Memory.PINNED);
            case COPY ->
                own
                        && from.made.device() == device
                        && (it.from().block() != it.to().block()
                                || Math.abs(it.from().offset() - it.to().offset()) >= it.bytes());
            case PEER_COPY -> own ? reaches(device, from) : from.made.device() == device && reaches(device, to);
        };
    }

    private boolean reaches(int device, Block far) {
        return enabled.contains(new EnablePeer(device, far.made.device()))
                && (far.made.memory() == Memory.DEVICE || far.openTo.contains(device));
    }

    private @Nullable Planned onStreams(Step step) {
        if (step instanceof CreateStream it) {
            return streams.putIfAbsent(it.stream(), new Stream(it.device())) == null ? on(it.device(), step) : null;
        } else if (step instanceof DestroyStream it) {
            Stream stream = streams.get(it.stream());
            if (stream == null || it.stream() < 0 || !stream.seenIdle) {
                return null;
            }
            streams.remove(it.stream());
            return on(stream.device, step);
        } else if (step instanceof Delay it) {
            Stream stream = streams.get(it.stream());
            if (stream == null) {
                return null;
            }
            stream.seenIdle = false;
            return on(stream.device, step);
        } else if (step instanceof Await it) {
            return await(it);
        } else if (step instanceof Ask it && it.way().onStream()) {
            Stream stream = streams.get(it.subject());
            return stream == null ? null : new Planned(step, stream.device, List.of(), isOwnAndIdle(it.subject()));
        } else if (step instanceof Pause it) {
            pausedMillis += it.millis();
            return on(0, step);
        }
        return step instanceof OnThread || step instanceof EndThread ? on(0, step) : onEvents(step);
    }

    /** Other code may use a default stream, so nothing is sure about whether that is idle. */
    private long isOwnAndIdle(int stream) {
        return stream >= 0 && Objects.requireNonNull(streams.get(stream)).seenIdle ? 1 : 0;
    }

    private @Nullable Planned await(Await it) {
        if (it.way().onEvent()) {
            Event event = events.get(it.subject());
            if (event == null) {
                return null;
            }
            finished.or(event.before);
            seeFinished(event);
            return new Planned(it, event.made.device(), List.of(), 1);
        } else if (it.way().onStream()) {
            Stream stream = streams.get(it.subject());
            if (stream == null) {
                return null;
            }
            drain(stream, it.way());
            return new Planned(it, stream.device, List.of(), isOwnAndIdle(it.subject()));
        }
        streams.values().stream().filter(each -> each.device == it.subject()).forEach(each -> drain(each, it.way()));
        return on(it.subject(), it);
    }

    /** A record is not work, so an idle stream may not have reached its last one. */
    private void drain(Stream stream, Way way) {
        finished.or(stream.before);
        stream.seenIdle = true;
        if (way.blocks()) {
            events.values().stream()
                    .filter(event -> stream.equals(event.stream))
                    .forEach(this::seeFinished);
        }
    }

    private void seeFinished(Event event) {
        if (!event.seenFinished) {
            event.seenFinished = true;
            event.finishedAt = pausedMillis;
        }
    }

    private @Nullable Planned onEvents(Step step) {
        if (step instanceof CreateEvent it) {
            return events.putIfAbsent(it.event(), new Event(it)) == null ? on(it.device(), step) : null;
        } else if (step instanceof DestroyEvent it) {
            Event event = events.remove(it.event());
            return event == null ? null : on(event.made.device(), step);
        } else if (step instanceof RecordEvent it) {
            Event event = events.get(it.event());
            Stream stream = streams.get(it.stream());
            if (event == null || stream == null || event.made.device() != stream.device) {
                return null;
            }
            event.before = (BitSet) stream.before.clone();
            event.stream = stream;
            event.record = ++records;
            event.recordedAt = pausedMillis;
            event.seenFinished = false;
            stream.seenIdle = false;
            return on(stream.device, step);
        } else if (step instanceof WaitFor it) {
            Event event = events.get(it.event());
            Stream stream = streams.get(it.stream());
            if (event == null
                    || stream == null
                    || (event.made.device() != stream.device && !shape.waitsAcrossDevices())) {
                return null;
            }
            stream.before.or(event.before);
            stream.seenIdle = false;
            return on(stream.device, step);
        } else if (step instanceof Ask it) {
            Event event = events.get(it.subject());
            return event == null ? null : new Planned(step, event.made.device(), List.of(), event.seenFinished ? 1 : 0);
        }
        Elapsed it = (Elapsed) step;
        Event start = events.get(it.start());
        Event end = events.get(it.end());
        if (start == null || end == null || !isStamped(start) || !isStamped(end)) {
            return null;
        }
        boolean inOrder = Objects.equals(start.stream, end.stream) && start.record < end.record;
        return inOrder
                ? new Planned(step, start.made.device(), List.of(), Math.max(0, end.recordedAt - start.finishedAt))
                : null;
    }

    private static boolean isStamped(Event event) {
        return event.made.timed() && event.record > 0 && event.seenFinished;
    }
}
