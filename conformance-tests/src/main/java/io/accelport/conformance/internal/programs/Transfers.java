package io.accelport.conformance.internal.programs;

import io.accelport.conformance.internal.programs.Author.Span;
import io.accelport.conformance.internal.programs.Step.*;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * Writes the parts of programs that try one transfer's range: known bytes in its source, guard bytes around its target,
 * the transfer, and a look at both.
 */
final class Transfers {
    /** A transfer up to this size is compared in full. A larger one mostly has known bytes only in windows. */
    private static final long DENSE = 1 << 20;

    private static final long LARGEST_DENSE = 40 << 20;
    private static final int LARGEST_KERNEL_EXPONENT = 16;
    private static final int GUARD = 256;
    private static final int WINDOW = 96;

    private final Author author;
    private final Draw draw;
    private boolean alwaysMaps;

    /**
     * An operation with the kind of host memory that it uses, if it uses any.
     *
     * @param pinned whether that memory is pinned
     */
    record Route(Operation operation, boolean pinned) {
        /** Returns the routes that a backend has. */
        static List<Route> of(Shape shape) {
            List<Route> routes = new ArrayList<>();
            for (Operation operation : Operation.values()) {
                boolean withHost = operation == Operation.UPLOAD || operation == Operation.DOWNLOAD;
                boolean possible = switch (operation) {
                    case UPLOAD, DOWNLOAD -> !shape.needsPinned();
                    case PEER_COPY -> !shape.peers().isEmpty();
                    case INVERT -> shape.hasKernel();
                    default -> true;
                };
                if (possible) {
                    routes.add(new Route(operation, operation.isTransport() && shape.pins()));
                }
                if (withHost && shape.pins()) {
                    routes.add(new Route(operation, true));
                }
            }
            return routes;
        }

        /** The self-test kernel may run on one thread of a GPU, and the bytes of a transport all pass through the host. */
        int largestExponent() {
            return operation == Operation.INVERT ? LARGEST_KERNEL_EXPONENT : operation.isTransport() ? 25 : 62;
        }
    }

    /** The blocks of a route, and the device whose streams run it. */
    record Ends(Route route, int device, int source, int target) {}

    Transfers(Author author) {
        this.author = author;
        draw = author.draw;
    }

    /** Tries a transfer between new blocks that are just large enough. */
    void tryNew(Route route, long bytes, int offsetExponent) {
        long from = draw.offset(offsetExponent);
        long to = draw.offset(offsetExponent);
        // Fast paths need both sides to be aligned, or at least aligned alike.
        if (draw.oneIn(3)) {
            long alignment = 1L << draw.between(2, 12);
            to = (to & -alignment) + (draw.oneIn(3) ? from % alignment : 0);
            from = (from & -alignment) + to % alignment;
        }
        if (draw.oneIn(3)) {
            // Each side is off a vector's alignment by its own number of words.
            int word = 1 << draw.below(4);
            from = (from & -64) + (draw.below(64) & -word);
            to = (to & -64) + (draw.below(64) & -word);
        }
        long padding = route.operation == Operation.INVERT ? author.shape.padding() : 0;
        Ends ends = allocate(route, from + bytes + slack(), to + bytes + padding + slack());
        tryBetween(ends, from, to, bytes);
        author.freeBlocks();
    }

    /** Tries a copy within one block, where source and target may touch. */
    void tryWithin(long bytes, int offsetExponent) {
        long low = draw.offset(offsetExponent);
        long high = low + bytes + draw.offset(offsetExponent);
        int device = author.device();
        int block = author.allocate(Memory.DEVICE, device, high + bytes + slack());
        boolean upwards = draw.oneIn(2);
        Ends ends = new Ends(new Route(Operation.COPY, false), device, block, block);
        tryBetween(ends, upwards ? low : high, upwards ? high : low, bytes);
        author.freeBlocks();
    }

    /** Tries a transfer whose sides on a device are mapped, and start near the end of a page. */
    void tryAcrossPages(Route route, int pages) {
        long page = author.shape.granularity();
        long bytes = Math.min(1L << route.largestExponent(), pages * page + draw.size(draw.between(4, 12)));
        long[] offsets = new long[2];
        Arrays.setAll(offsets, side -> draw.between(1, 3) * page - 1 - draw.upTo(Math.min(page, bytes - 1) - 1));
        long from = route.operation.fromHost() ? draw.offset(8) : offsets[0];
        long to = route.operation.toHost() ? draw.offset(8) : offsets[1];
        alwaysMaps = true;
        Ends ends = allocate(route, from + bytes + GUARD, to + bytes + GUARD + author.shape.padding());
        alwaysMaps = false;
        tryBetween(ends, from, to, bytes);
        moveAndLook(ends.source);
        moveAndLook(ends.target);
        tryBetween(ends, from, to, bytes);
        author.freeBlocks();
    }

    /** Each granule of a mapped block must keep its bytes when the block is mapped again. */
    private void moveAndLook(int block) {
        Allocate made = author.model.block(block);
        if (made.memory() == Memory.MAPPED) {
            List<Span> windows = new ArrayList<>();
            for (long end = made.bytes(); end > 0; end -= author.shape.granularity()) {
                windows.add(new Span(end - WINDOW, WINDOW));
            }
            author.paint(block, windows, Step.defaultStream(made.device()));
            author.add(new Remap(block, draw.oneIn(2)));
            author.verify(block, windows, Step.defaultStream(made.device()));
        }
    }

    private long slack() {
        return draw.oneIn(4) ? 0 : GUARD;
    }

    Ends allocate(Route route, long sourceBytes, long targetBytes) {
        Operation operation = route.operation;
        int device = author.device();
        int sourceDevice = device;
        int targetDevice = device;
        if (operation == Operation.PEER_COPY) {
            EnablePeer pair = draw.of(author.shape.peers());
            boolean pulls = draw.oneIn(2);
            device = pair.device();
            sourceDevice = pulls ? pair.peer() : device;
            targetDevice = pulls ? device : pair.peer();
        }
        int target = operation.toHost() ? onHost(route, targetBytes) : onDevice(targetDevice, targetBytes);
        int source = !operation.hasSource()
                ? target
                : operation.fromHost() ? onHost(route, sourceBytes) : onDevice(sourceDevice, sourceBytes);
        return new Ends(route, device, source, target);
    }

    private int onHost(Route route, long bytes) {
        Memory memory = route.pinned ? Memory.PINNED : author.hostMemory(bytes);
        return author.allocate(
                !route.pinned && memory == Memory.PINNED ? Memory.PAGEABLE : memory, author.device(), bytes);
    }

    private int onDevice(int device, long bytes) {
        long page = author.shape.granularity();
        boolean mapped = alwaysMaps
                || (page > 0 && bytes <= Math.min(64 * page, LARGEST_DENSE) && draw.oneIn(bytes > page ? 2 : 16));
        return author.allocate(mapped ? Memory.MAPPED : Memory.DEVICE, device, bytes);
    }

    void tryBetween(Ends ends, long from, long to, long bytes) {
        Operation operation = ends.route.operation;
        boolean dense = bytes <= DENSE || (bytes <= LARGEST_DENSE && draw.oneIn(6));
        List<Span> windows = dense ? List.of(new Span(-GUARD, bytes + 2 * GUARD)) : windows(bytes);
        List<Span> inSource = place(ends.source, from, windows);
        List<Span> inTarget = place(ends.target, to, windows);
        int stream = author.stream(ends.device);
        boolean hasSource = operation.hasSource() && operation != Operation.RECEIVE;
        if (hasSource) {
            author.paint(ends.source, inSource, streamFor(ends.source, stream));
        }
        author.paint(ends.target, inTarget, streamFor(ends.target, stream));
        author.add(author.transfer(operation, stream, new Place(ends.source, from), new Place(ends.target, to), bytes));
        int block = draw.oneIn(2) ? ends.source : ends.target;
        if (draw.oneIn(2) && author.add(new Remap(block, draw.oneIn(2))) && draw.oneIn(2)) {
            author.add(author.transfer(
                    operation, stream, new Place(ends.source, from), new Place(ends.target, to), bytes));
        }
        author.verify(ends.target, inTarget, streamFor(ends.target, stream));
        if (hasSource && draw.oneIn(4)) {
            author.verify(ends.source, inSource, streamFor(ends.source, stream));
        }
    }

    private int streamFor(int block, int usual) {
        int device = author.model.block(block).device();
        return device == author.model.deviceOf(usual) ? usual : Step.defaultStream(device);
    }

    /** Returns windows at both ends, and where pieces of each power of two would first meet, last meet and also meet. */
    private List<Span> windows(long bytes) {
        List<Span> windows = new ArrayList<>(List.of(new Span(-GUARD, 2 * GUARD), new Span(bytes - GUARD, 2 * GUARD)));
        for (long piece = 1 << 12; piece < bytes; piece *= 2) {
            for (long seam : new long[] {piece, bytes & -piece, draw.upTo(bytes) & -piece}) {
                windows.add(new Span(seam - WINDOW / 2, WINDOW));
            }
        }
        return windows;
    }

    /**
     * Moves windows to an offset in a block. It adds guards where the first would be if the offset lost its upper bits,
     * since a plugin that cuts offsets in every call reads back what it wrote.
     */
    private List<Span> place(int block, long offset, List<Span> windows) {
        List<Span> spans = new ArrayList<>();
        windows.forEach(window -> spans.add(new Span(offset + window.offset(), window.bytes())));
        if (offset > DENSE / 32) {
            for (long alias : new long[] {offset - Long.highestOneBit(offset), offset & 0xffff_ffffL}) {
                spans.add(new Span(alias, GUARD));
            }
        }
        spans.sort(Comparator.comparingLong(Span::offset));
        long size = author.model.block(block).bytes();
        List<Span> apart = new ArrayList<>();
        long done = 0;
        for (Span span : spans) {
            long start = Math.max(done, span.offset());
            long end = Math.min(size, span.offset() + span.bytes());
            if (end > start) {
                apart.add(new Span(start, end - start));
                done = end;
            }
        }
        return apart;
    }
}
