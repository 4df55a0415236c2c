package io.accelport.conformance.internal.programs;

import io.accelport.conformance.internal.programs.Author.Span;
import io.accelport.conformance.internal.programs.Step.*;
import io.accelport.conformance.internal.programs.Transfers.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Writes the parts of programs that try the order of work. Some transfers are queued behind a delay, and others then read
 * or overwrite the same bytes, on any stream. The {@link Author} puts one wait between them.
 */
final class Hazards {
    private static final int SLOTS = 4;

    private final Author author;
    private final Draw draw;
    private final List<Route> routes;
    private final int device;
    private final long slot;

    /** The other side of each transfer has a range to itself, so that only the contested block calls for waits. */
    private final List<Integer> others = new ArrayList<>();

    private final List<Integer> streams;
    private final int contested;

    /**
     * Sets up a contested block of a few slots.
     *
     * @param streams to take the first transfers' streams from, of one device; any of its streams if empty
     */
    Hazards(Author author, int device, long slot, List<Integer> streams) {
        this.author = author;
        this.device = device;
        this.slot = slot;
        this.streams = streams;
        draw = author.draw;
        routes = Route.of(author.shape);
        boolean mapped = author.shape.granularity() > 0 && draw.oneIn(10);
        contested = known(mapped ? Memory.MAPPED : Memory.DEVICE, device, SLOTS * slot + author.shape.padding());
    }

    private int known(Memory memory, int on, long bytes) {
        int block = author.allocate(memory, on, bytes);
        author.paint(block, List.of(new Span(0, bytes)), Step.defaultStream(on));
        return block;
    }

    /**
     * Writes one hazard and the look at its outcome.
     *
     * @param millis the length of the delay, or 0 for none
     * @param depth in how many calls each of the first transfers is queued
     */
    void write(int millis, int depth) {
        int count = draw.oneIn(2) ? 1 : draw.between(2, SLOTS);
        List<Transfer> first = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Transfer transfer = prepare(i * slot, slot, !draw.oneIn(4), true);
            first.add(transfer.inPieces((int) Math.min(depth, slot)));
        }
        List<Transfer> second = new ArrayList<>();
        boolean writes = draw.oneIn(4);
        for (int i = writes || draw.oneIn(2) ? 1 : draw.between(2, 3); i > 0; i--) {
            second.add(prepare(0, count * slot, writes, false));
        }
        // Allocating may wait for the device, so all of it comes before the delay.
        IntStream.range(0, author.shape.devices())
                .filter(each -> each == device
                        || others.stream().anyMatch(it -> author.model.block(it).device() == each))
                .forEach(each -> author.add(new Await(Way.SYNCHRONIZE_DEVICE, each, 1, false)));
        int late = draw.below(count);
        for (int i = 0; i < count; i++) {
            Transfer transfer = first.get(i);
            author.maybeChangeThread();
            author.noise(transfer.stream(), -1);
            if (i == late && millis > 0) {
                author.add(new Delay(transfer.stream(), millis));
                author.maybeChangeThread();
                author.noise(transfer.stream(), -1);
            }
            author.add(transfer);
        }
        if (draw.oneIn(8)) {
            giveUpEarly(first.get(late));
        }
        for (Transfer transfer : second) {
            author.add(draw.oneIn(5) ? onStreamOf(first.get(late), transfer) : transfer);
        }
        second.forEach(transfer -> look(transfer.to().block(), transfer.stream()));
        others.forEach(block ->
                look(block, Step.defaultStream(author.model.block(block).device())));
        look(contested, Step.defaultStream(device));
        author.freeBlocks();
    }

    private Transfer onStreamOf(Transfer model, Transfer transfer) {
        boolean fits = author.model.deviceOf(model.stream()) == author.model.deviceOf(transfer.stream());
        return fits ? transfer.on(model.stream()) : transfer;
    }

    /** Frees, moves or reuses memory that queued work uses, and writes to whatever takes its place. */
    private void giveUpEarly(Transfer queued) {
        int source = queued.from().block();
        Allocate made = author.model.block(source);
        if (made.memory() == Memory.MAPPED) {
            author.add(new Remap(source, draw.oneIn(2)));
        } else if (made.memory().onHost() && draw.oneIn(2)) {
            author.paint(source, List.of(new Span(0, made.bytes())), queued.stream());
        } else if (source != contested) {
            others.remove((Integer) source);
            author.free(source);
            int successor = author.allocate(made.memory(), made.device(), made.bytes());
            others.add(successor);
            author.paint(successor, List.of(new Span(0, made.bytes())), author.stream(made.device()));
        }
    }

    private void look(int block, int stream) {
        Allocate made = author.model.block(block);
        boolean fits = author.model.deviceOf(stream) == made.device();
        author.verify(
                block,
                List.of(new Span(0, Math.min(made.bytes(), SLOTS * slot))),
                fits ? stream : Step.defaultStream(made.device()));
    }

    /** Returns a transfer that writes or reads a range of the contested block, with its other side ready. */
    private Transfer prepare(long offset, long bytes, boolean writes, boolean isFirst) {
        List<EnablePeer> pairs = author.shape.peers().stream()
                .filter(pair -> pair.device() == device || pair.peer() == device)
                .toList();
        Route route = draw.of(routes.stream()
                .filter(it -> writes
                        ? !it.operation().toHost()
                        : it.operation().hasSource() && !it.operation().fromHost())
                // The transport waits on the host, so it leaves nothing queued behind a delay.
                .filter(it -> !(isFirst && it.operation().isTransport()))
                .filter(it -> it.operation() != Operation.PEER_COPY || !pairs.isEmpty())
                .filter(it -> bytes <= 1L << it.largestExponent())
                .toList());
        Operation operation = route.operation();
        int runner = device;
        Place here = new Place(contested, offset);
        Place there = here;
        if (operation == Operation.PEER_COPY) {
            EnablePeer pair = draw.of(pairs);
            runner = pair.device();
            there = other(Memory.DEVICE, runner == device ? pair.peer() : runner, bytes);
        } else if (operation.fromHost() || operation.toHost()) {
            there = other(
                    route.pinned() ? Memory.PINNED : Memory.PAGEABLE, route.pinned() ? author.device() : device, bytes);
        } else if (operation == Operation.COPY) {
            there = other(Memory.DEVICE, device, bytes);
        }
        int stream = isFirst && runner == device && !streams.isEmpty() ? draw.of(streams) : author.stream(runner);
        return author.transfer(operation, stream, writes ? there : here, writes ? here : there, bytes);
    }

    private Place other(Memory memory, int on, long bytes) {
        int block = known(memory, on, bytes);
        others.add(block);
        return new Place(block, 0);
    }
}
