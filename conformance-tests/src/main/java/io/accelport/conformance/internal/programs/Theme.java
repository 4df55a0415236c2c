package io.accelport.conformance.internal.programs;

import io.accelport.conformance.internal.programs.Author.Span;
import io.accelport.conformance.internal.programs.Step.*;
import io.accelport.conformance.internal.programs.Transfers.Ends;
import io.accelport.conformance.internal.programs.Transfers.Route;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.spi.ByteSizes;
import java.util.ArrayList;
import java.util.List;

/**
 * A family of programs. The first programs of a family go through its routes and powers of two in turn, so that no seed
 * leaves one out; those of a longer search draw them, and go further.
 */
public enum Theme {
    /** Transfers of up to a mebibyte. */
    SMALL_TRANSFERS {
        @Override
        int count(Shape shape, double effort) {
            return Route.of(shape).size() * scaled(24, effort);
        }

        @Override
        Program write(Author author, int index, double effort, boolean further) {
            Route route = inTurn(author, index);
            Transfers transfers = new Transfers(author);
            int top = Math.min(route.largestExponent(), Math.min(20, author.shape.largestSize() - 1));
            int offsets = Math.min(22, author.shape.largestSize() - 2);
            for (int exponent = 0; exponent <= top; exponent++) {
                long bytes = author.draw.size(exponent);
                if (route.operation() == Operation.COPY && author.draw.oneIn(3)) {
                    transfers.tryWithin(bytes, offsets);
                } else {
                    transfers.tryNew(route, bytes, author.draw.oneIn(2) ? Math.min(8, offsets) : offsets);
                }
            }
            if (author.shape.granularity() > 0) {
                transfers.tryAcrossPages(route, author.draw.of(List.of(0, 1, 2, 4)));
            }
            return new Program(author.finish());
        }
    },

    /** Each power of two from 2 MiB on, on each route: first with an odd tail, and then exactly or nearly. */
    LARGE_TRANSFERS {
        @Override
        int count(Shape shape, double effort) {
            if (shape.largestSize() < FIRST_LARGE) {
                throw Inapplicable.here("It needs 10 MiB of free memory.");
            }
            return Route.of(shape).size() * (effort < 1 ? 1 : 2 + scaled(1, effort));
        }

        @Override
        Program write(Author author, int index, double effort, boolean further) {
            Route route = inTurn(author, index);
            int pass = index / Route.of(author.shape).size();
            int fits = Math.min(route.largestExponent(), author.shape.largestSize());
            int top = Math.min(fits, 27 + (int) Math.floor(Math.log(effort) / Math.log(2) / 2));
            Transfers transfers = new Transfers(author);
            int offsets = Math.min(16, author.shape.largestSize() - 6);
            if (further) {
                int exponent = author.draw.between(Math.min(FIRST_LARGE, fits), fits);
                transfers.tryNew(route, author.draw.size(exponent), offsets);
            } else if (top >= FIRST_LARGE) {
                // The same blocks serve every size, since touching new memory takes longer than copying it.
                long room = (9L << top) / 8;
                Ends ends = transfers.allocate(route, room, room);
                for (int exponent = FIRST_LARGE; exponent <= top; exponent++) {
                    long bytes = pass == 0
                            ? author.draw.justAbove(exponent)
                            : pass == 1 ? 1L << exponent : author.draw.size(exponent);
                    transfers.tryBetween(ends, author.draw.offset(offsets), author.draw.offset(offsets), bytes);
                }
                author.freeBlocks();
                // Rules C9 and C10 take the other routes to 4 GiB.
                boolean isLeftOut = route.pinned() || route.operation() == Operation.PEER_COPY;
                if (pass == 2 && (fits < 32 || isLeftOut) && fits > top) {
                    transfers.tryNew(route, author.draw.justAbove(Math.min(32, fits)), offsets);
                }
            }
            return new Program(author.finish());
        }
    },

    /** Offsets from a mebibyte to 2 GiB. */
    LARGE_OFFSETS {
        @Override
        int count(Shape shape, double effort) {
            if (shape.largestOffset() <= FIRST_LARGE) {
                throw Inapplicable.here("It needs 10 MiB of free memory.");
            }
            return Route.of(shape).size() * scaled(1, effort);
        }

        @Override
        Program write(Author author, int index, double effort, boolean further) {
            return offsets(author, index, 20, Math.min(31, author.shape.largestOffset()));
        }
    },

    /** Offsets from 4 GiB to what the device holds. */
    HUGE_OFFSETS {
        @Override
        int count(Shape shape, double effort) {
            if (shape.largestOffset() < 32) {
                throw Inapplicable.here("It needs 4.50 GiB in one piece, and this run can take "
                        + ByteSizes.format(shape.largestBlock()) + ".");
            }
            return Route.of(shape).size() * scaled(1, effort);
        }

        @Override
        Program write(Author author, int index, double effort, boolean further) {
            // Pinning takes about a second for each gigabyte.
            int most = inTurn(author, index).pinned() && !further ? 32 : author.shape.largestOffset();
            return offsets(author, index, 32, most);
        }
    },

    /** Work that depends on delayed work. */
    ORDER {
        @Override
        int count(Shape shape, double effort) {
            return scaled(200, effort);
        }

        @Override
        Program write(Author author, int index, double effort, boolean further) {
            author.drawHabits();
            Walk.write(author);
            for (int i = author.draw.between(2, 6); i > 0; i--) {
                int millis = author.draw.oneIn(12) ? 20 : author.draw.between(1, 4);
                hazards(author, author.device(), List.of()).write(millis, 1);
                author.review();
            }
            return new Program(author.finish());
        }
    },

    /** Thousands of calls on one stream, and many live streams, events and allocations. */
    DEPTH_AND_WIDTH {
        @Override
        int count(Shape shape, double effort) {
            return scaled(30, effort);
        }

        @Override
        Program write(Author author, int index, double effort, boolean further) {
            Draw draw = author.draw;
            author.drawHabits();
            int device = author.device();
            if (index % 2 == 0) {
                // Counters of 16 bits wrap in the first of these.
                int exponent = index == 0 && effort >= 1 ? 16 : further ? draw.between(4, 18) : 12 - index / 2 % 8;
                int depth = (int) (exponent >= 16 ? draw.justAbove(exponent) : draw.around(exponent));
                int stream = author.stream(device);
                author.add(new RecordEvent(author.event(device), stream, draw.oneIn(2) || index == 0 ? depth : 1));
                new Hazards(author, device, depth * draw.around(exponent > 12 ? 0 : 3), List.of(stream))
                        .write(20, depth);
                hazards(author, device, List.of(stream)).write(10, 1);
                wrapAround(author, device, further ? draw.between(2, 16) : WRAPS.get(index / 2 % WRAPS.size()));
            } else {
                int exponent = 7 - index / 2 % 5;
                List<Integer> streams = new ArrayList<>();
                for (long i = draw.justAbove(exponent) + 2; i > 0; i--) {
                    streams.add(author.newStream(device));
                }
                for (long i = draw.justAbove(exponent + 3); i > 0; i--) {
                    author.add(new RecordEvent(author.newEvent(device, draw.oneIn(2)), draw.of(streams), 1));
                    author.allocate(Memory.DEVICE, device, draw.size(draw.between(0, 10)));
                }
                for (int i = 0; i < 8; i++) {
                    List<Integer> late = draw.oneIn(4) ? streams : streams.subList(streams.size() - 2, streams.size());
                    hazards(author, device, late).write(4, 1);
                }
                fanIn(author, device, streams);
                int event = author.privateEvent(device, false);
                for (Way way : Way.values()) {
                    lateFill(author, streams.get(streams.size() - 1), event, way, 4);
                }
                author.destroyEvent(event);
            }
            return new Program(author.finish());
        }
    },

    /** One program on several threads at once. */
    CROWD {
        @Override
        int count(Shape shape, double effort) {
            return scaled(40, effort);
        }

        @Override
        Program write(Author author, int index, double effort, boolean further) {
            Draw draw = author.draw;
            int device = author.device();
            if (index % 4 == 3) {
                // Nothing but making and giving back, so that the threads meet in those calls.
                for (int i = 0; i < 16; i++) {
                    switch (index / 4 % 3) {
                        case 0 -> author.allocate(draw.oneIn(2) ? Memory.DEVICE : author.lentMemory(), device, 64);
                        case 1 -> author.add(new RecordEvent(author.newEvent(device, false), author.stream(device), 1));
                        default -> author.newStream(device);
                    }
                }
                return new Program(author.finish(), 4, 50);
            }
            for (int i = 0; i < 3; i++) {
                hazards(author, device, List.of()).write(draw.oneIn(3) ? 1 : 0, draw.oneIn(2) ? 1 : 64);
            }
            return new Program(author.finish(), 4, 3);
        }
    },

    /** Waits of over a second, and streams and events that lie idle for seconds. */
    PATIENCE {
        @Override
        int count(Shape shape, double effort) {
            return 1;
        }

        @Override
        Program write(Author author, int index, double effort, boolean further) {
            int device = author.device();
            double scale = further ? 1 << author.draw.below(4) : Math.min(1, effort * effort);
            int stream = author.newStream(device);
            int start = author.privateEvent(device, true);
            int end = author.privateEvent(device, true);
            author.add(new RecordEvent(start, stream, 1));
            author.await(Way.SYNCHRONIZE_EVENT, start);
            longWait(author, stream, (int) Math.max(20, 1500 * scale));
            // 32 bits of nanoseconds last 4.3 seconds.
            author.add(new Pause((int) Math.max(20, 4400 * Math.min(1, scale))));
            for (int i = 0; i < 2; i++) {
                author.add(new RecordEvent(end, stream, 1));
                author.await(Way.SYNCHRONIZE_EVENT, end);
                author.add(new Elapsed(start, end));
                author.add(new RecordEvent(start, stream, 1));
            }
            author.destroyEvent(start);
            author.destroyEvent(end);
            hazards(author, device, List.of(stream)).write(4, 1);
            return new Program(author.finish());
        }
    },

    /** Independent transfers on several streams at once. Those of a transport converter wait, and so cannot overlap. */
    SIDE_BY_SIDE {
        @Override
        int count(Shape shape, double effort) {
            return queuedRoutes(shape).size() * scaled(6, effort);
        }

        @Override
        Program write(Author author, int index, double effort, boolean further) {
            List<Route> routes = queuedRoutes(author.shape);
            Route route = routes.get(index % routes.size());
            int most = Math.min(route.largestExponent(), author.shape.largestSize() - SideBySide.ROOM_EXPONENT);
            // Mostly sizes that take long enough for two streams to meet.
            int exponent = index / routes.size() % 3 == 2 ? author.draw.between(0, 15) : author.draw.between(17, 18);
            SideBySide.write(author, route, author.draw.size(Math.max(0, Math.min(most, exponent))));
            return new Program(author.finish());
        }
    };

    private static final int FIRST_LARGE = 21;

    /** The widths of counters. */
    private static final List<Integer> WRAPS = List.of(8, 7, 4, 10, 6, 5, 12, 8, 3, 9);

    /** The size of what a transport converter is lent where only offsets on the device matter. */
    private static final int LENT = 32 << 10;

    /** Returns how many programs a run has, or ends the rule as untested. */
    abstract int count(Shape shape, double effort);

    /** Writes a program; one that lies beyond the count goes {@code further}. */
    abstract Program write(Author author, int index, double effort, boolean further);

    Program program(Shape shape, long seed, int index, double effort) {
        Draw draw = new Draw(new Draw(seed * 8 + name().hashCode()).upTo(1L << 62) + index);
        return write(new Author(shape, draw), index, effort, index >= count(shape, effort));
    }

    private static int scaled(int count, double effort) {
        return (int) Math.ceil(count * effort);
    }

    private static Route inTurn(Author author, int index) {
        List<Route> routes = Route.of(author.shape);
        return routes.get(index % routes.size());
    }

    private static List<Route> queuedRoutes(Shape shape) {
        return Route.of(shape).stream()
                .filter(route -> !route.operation().isTransport())
                .toList();
    }

    private static Hazards hazards(Author author, int device, List<Integer> streams) {
        Draw draw = author.draw;
        int most = Math.min(author.shape.largestSize() - 8, draw.oneIn(12) ? 21 : 16);
        return new Hazards(author, device, draw.size(draw.between(0, Math.max(0, most))), streams);
    }

    /** Two blocks on one device would not fit, so a copy stays within one. */
    private static Program offsets(Author author, int index, int least, int most) {
        Draw draw = author.draw;
        Route route = inTurn(author, index);
        Transfers transfers = new Transfers(author);
        long room = (9L << most) / 8;
        boolean lendsSource = route.operation() == Operation.RECEIVE;
        boolean lendsTarget = route.operation() == Operation.SEND;
        Ends ends;
        if (route.operation() == Operation.COPY) {
            int device = author.device();
            int block = author.allocate(Memory.DEVICE, device, room);
            ends = new Ends(route, device, block, block);
        } else {
            ends = transfers.allocate(route, lendsSource ? LENT : room, lendsTarget ? LENT : room);
        }
        for (int exponent = least; exponent <= most; exponent++) {
            for (int side = 0; side < (least == most || least >= 32 ? 12 : 3); side++) {
                long bytes = draw.size(draw.between(0, 14));
                // The first three lie beyond the power of two, and later ones may also end at it or lie astride.
                long far = side < 3 ? draw.justAbove(exponent) & -(1L << draw.below(9)) : draw.around(exponent);
                far -= side < 3 || draw.oneIn(2) ? 0 : draw.oneIn(2) ? bytes : bytes / 2;
                long near = side % 3 == 2 ? draw.around(draw.between(least, most)) : draw.offset(least - 1);
                if (ends.source() != ends.target() || !route.operation().hasSource() || Math.abs(far - near) >= bytes) {
                    boolean sourceIsFar = lendsTarget || (!lendsSource && side % 3 == 0);
                    long from = sourceIsFar ? far : lendsSource ? 0 : near;
                    long to = !sourceIsFar ? far : lendsTarget ? 0 : near;
                    transfers.tryBetween(ends, from, to, bytes);
                }
            }
        }
        return new Program(author.finish());
    }

    /** One stream waits for very many others in a row. */
    private static void fanIn(Author author, int device, List<Integer> streams) {
        int block = author.allocate(Memory.DEVICE, device, streams.size());
        List<Span> whole = List.of(new Span(0, streams.size()));
        int reader = author.newStream(device);
        author.paint(block, whole, reader);
        author.await(Way.SYNCHRONIZE_STREAM, reader);
        int late = author.draw.of(List.of(0, streams.size() - 1, author.draw.below(streams.size())));
        // Every source is held back, so that no wait is over before it is queued.
        int gate = author.newStream(device);
        int opened = author.newEvent(device, false);
        author.add(new Delay(gate, 20));
        author.add(new RecordEvent(opened, gate, 1));
        streams.forEach(stream -> author.add(new WaitFor(stream, opened)));
        author.add(new Delay(streams.get(late), 20));
        for (int i = 0; i < streams.size(); i++) {
            Place place = new Place(block, i);
            int event = author.newEvent(device, false);
            author.add(author.transfer(Operation.FILL, streams.get(i), place, place, 1));
            author.add(new RecordEvent(event, streams.get(i), 1));
            author.add(new WaitFor(reader, event));
        }
        author.verify(block, whole, reader);
    }

    /** Each way of waiting meets the record of an event, and the call on a stream, at which a counter would wrap. */
    private static void wrapAround(Author author, int device, int bits) {
        for (Way way : Way.values()) {
            for (int earlier = (1 << bits) - 1; earlier <= 1 << bits; earlier++) {
                int stream = author.newStream(device);
                int event = author.privateEvent(device, author.draw.oneIn(2));
                author.add(new RecordEvent(event, stream, earlier));
                lateFill(author, stream, event, way, 3);
                author.destroyEvent(event);
                author.destroyStream(stream);
            }
        }
    }

    /** Each blocking wait in turn outlasts a long delay. */
    private static void longWait(Author author, int stream, int millis) {
        int event = author.privateEvent(author.model.deviceOf(stream), false);
        for (Way way : List.of(Way.SYNCHRONIZE_STREAM, Way.SYNCHRONIZE_EVENT, Way.SYNCHRONIZE_DEVICE)) {
            lateFill(author, stream, event, way, millis);
        }
        author.destroyEvent(event);
    }

    /** Waits in one way for a fill behind a delay, and looks at it from another stream. */
    private static void lateFill(Author author, int stream, int event, Way way, int millis) {
        int device = author.model.deviceOf(stream);
        int block = author.allocate(Memory.DEVICE, device, 64);
        Place place = new Place(block, 0);
        List<Span> whole = List.of(new Span(0, 64));
        int reader = Step.defaultStream(device);
        author.paint(block, whole, reader);
        author.add(new Await(Way.SYNCHRONIZE_STREAM, reader, 1, false));
        author.add(new Delay(stream, millis));
        author.add(author.transfer(Operation.FILL, stream, place, place, 64));
        author.add(new RecordEvent(event, stream, 1));
        author.add(new Await(way, way.onEvent() ? event : way.onStream() ? stream : device, 1, false));
        author.verify(block, whole, reader);
        author.free(block);
    }
}
