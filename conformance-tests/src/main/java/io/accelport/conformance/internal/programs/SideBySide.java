package io.accelport.conformance.internal.programs;

import io.accelport.conformance.internal.programs.Author.Span;
import io.accelport.conformance.internal.programs.Step.Delay;
import io.accelport.conformance.internal.programs.Step.Operation;
import io.accelport.conformance.internal.programs.Step.Place;
import io.accelport.conformance.internal.programs.Step.RecordEvent;
import io.accelport.conformance.internal.programs.Step.WaitFor;
import io.accelport.conformance.internal.programs.Step.Way;
import io.accelport.conformance.internal.programs.Transfers.Ends;
import io.accelport.conformance.internal.programs.Transfers.Route;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes like transfers on several streams, each between blocks of its own. One event releases a device's streams
 * together, which finds a staging buffer or a parameter block that they share.
 */
final class SideBySide {
    /** The streams' blocks take up to 2 to this power times the size of a transfer. */
    static final int ROOM_EXPONENT = 6;

    private static final int STREAMS = 4;
    private static final int PARTS = 4;

    /** The bytes go back and forth, so a wrong one stays wrong, and streams meet even on a processor that they share. */
    private static final int PASSES = 17;

    private record Copier(int stream, Ends ends) {}

    private SideBySide() {}

    static void write(Author author, Route route, long bytes) {
        long from = author.draw.offset(6);
        long to = author.draw.size(author.draw.below(7));
        List<Span> sources = List.of(new Span(from, PARTS * bytes));
        List<Span> targets = List.of(new Span(to, PARTS * bytes));
        Transfers transfers = new Transfers(author);
        List<Copier> copiers = new ArrayList<>();
        for (int i = 0; i < STREAMS; i++) {
            Ends ends = transfers.allocate(route, from + PARTS * bytes, to + PARTS * bytes + author.shape.padding());
            if (route.operation().hasSource()) {
                paint(author, ends.source(), sources);
            }
            paint(author, ends.target(), targets);
            copiers.add(new Copier(author.newStream(ends.device()), ends));
        }
        Map<Integer, Integer> gates = new HashMap<>();
        for (Copier copier : copiers) {
            int gate = gates.computeIfAbsent(copier.ends.device(), device -> lateEvent(author, device));
            author.add(new WaitFor(copier.stream, gate));
        }
        for (int pass = 0; pass < (route.operation().hasSource() ? PASSES : 1); pass++) {
            for (long done = 0; done < PARTS * bytes; done += bytes) {
                for (Copier copier : copiers) {
                    Place source = new Place(copier.ends.source(), from + done);
                    Place target = new Place(copier.ends.target(), to + done);
                    author.add(
                            pass % 2 == 0
                                    ? author.transfer(route.operation(), copier.stream, source, target, bytes)
                                    : author.transfer(
                                            reverse(route.operation()), copier.stream, target, source, bytes));
                }
            }
        }
        copiers.forEach(copier -> author.await(Way.SYNCHRONIZE_STREAM, copier.stream));
        for (Copier copier : copiers) {
            author.verify(copier.ends.target(), targets, author.defaultStreamOf(copier.ends.target()));
        }
    }

    private static Operation reverse(Operation operation) {
        return operation.fromHost() ? Operation.DOWNLOAD : operation.toHost() ? Operation.UPLOAD : operation;
    }

    private static void paint(Author author, int block, List<Span> spans) {
        author.paint(block, spans, author.defaultStreamOf(block));
        author.await(Way.SYNCHRONIZE_STREAM, author.defaultStreamOf(block));
    }

    private static int lateEvent(Author author, int device) {
        int stream = author.newStream(device);
        int event = author.newEvent(device, false);
        author.add(new Delay(stream, 4));
        author.add(new RecordEvent(event, stream, 1));
        return event;
    }
}
