package io.accelport.conformance.internal.programs;

import io.accelport.conformance.internal.programs.Author.Span;
import io.accelport.conformance.internal.programs.Step.*;
import io.accelport.conformance.internal.programs.Transfers.Route;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes a long run of transfers among a few ranges. The same calls come up again and again with others between them,
 * which finds a driver that remembers too much, and the host's ranges are read right after they are written.
 */
final class Walk {
    private static final int SLOTS = 2;
    private static final int TRANSFERS = 48;

    private Walk() {}

    static void write(Author author) {
        Draw draw = author.draw;
        int device = author.device();
        long slot = draw.size(draw.between(0, draw.oneIn(2) ? 7 : 16));
        List<Span> whole = List.of(new Span(0, SLOTS * slot));
        long bytes = SLOTS * slot + author.shape.padding();
        boolean mapped = author.shape.granularity() > 0 && draw.oneIn(4);
        int near = author.allocate(mapped ? Memory.MAPPED : Memory.DEVICE, device, bytes);
        int far = author.allocate(Memory.DEVICE, (device + 1) % author.shape.devices(), bytes);
        int host =
                author.allocate(draw.oneIn(2) ? author.lentMemory() : author.hostMemory(bytes), author.device(), bytes);
        List<Integer> blocks = List.of(near, far, host);
        blocks.forEach(block -> author.paint(block, whole, author.defaultStreamOf(block)));
        List<Integer> streams = List.of(author.stream(device), author.stream(device));

        // A few calls, so that each is made many times.
        List<Transfer> calls = new ArrayList<>();
        for (int i = draw.between(3, 8); i > 0; i--) {
            Operation operation = draw.of(Route.of(author.shape)).operation();
            int other =
                    operation == Operation.PEER_COPY ? far : operation.fromHost() || operation.toHost() ? host : near;
            boolean outwards = operation.toHost() || (operation == Operation.PEER_COPY && draw.oneIn(2));
            int at = draw.below(SLOTS);
            Place here = new Place(near, at * slot);
            Place there = new Place(other, (other == near ? 1 - at : draw.below(SLOTS)) * slot);
            int stream = operation == Operation.PEER_COPY && draw.oneIn(2)
                    ? author.defaultStreamOf(far)
                    : streams.get(draw.oneIn(4) ? 1 : 0);
            calls.add(author.transfer(operation, stream, outwards ? here : there, outwards ? there : here, slot));
        }
        for (int i = 0; i < TRANSFERS; i++) {
            Transfer call = draw.of(calls);
            if (draw.oneIn(16)) {
                author.add(new Delay(call.stream(), 2));
            }
            author.maybeChangeThread();
            author.add(call);
            int nearStream = author.model.deviceOf(call.stream()) == device ? call.stream() : streams.get(0);
            List<Transfer> rivals = calls.stream()
                    .filter(other -> !other.equals(call) && other.to().equals(call.to()))
                    .toList();
            boolean repeats = !rivals.isEmpty() && draw.oneIn(4);
            if (repeats) {
                // The second call looks needless to a driver that has missed the write in between.
                author.add(draw.of(rivals));
                author.add(call);
            }
            if (repeats || draw.oneIn(3)) {
                int block = repeats || draw.oneIn(2) ? call.to().block() : draw.of(blocks);
                author.verify(block, whole, block == near ? nearStream : author.defaultStreamOf(block));
            } else if (draw.oneIn(6)) {
                author.paint(
                        draw.oneIn(2) ? host : near, List.of(new Span(draw.below(SLOTS) * slot, slot)), nearStream);
            } else if (draw.oneIn(8) && author.add(new Remap(near, draw.oneIn(2)))) {
                author.add(new Grant(near, author.model.block(far).device()));
            }
        }
        blocks.forEach(block -> author.verify(block, whole, author.defaultStreamOf(block)));
        author.freeBlocks();
    }
}
