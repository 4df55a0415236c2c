package io.accelport.conformance.internal.programs;

import io.accelport.conformance.internal.programs.Model.Obstacle;
import io.accelport.conformance.internal.programs.Step.*;
import io.accelport.spi.StreamPriority;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Writes one program. A step that would race gets a wait in front, of a kind drawn at random, and no other wait. If the
 * plugin gets that wait wrong, nothing else hides it.
 */
final class Author {
    private static final long LARGEST_DIRECT_BUFFER = 64 << 10;

    final Shape shape;
    final Draw draw;
    final Model model;

    private final List<Step> steps = new ArrayList<>();
    private final List<Integer> blocks = new ArrayList<>();
    private final List<Integer> streams = new ArrayList<>();
    private final List<Integer> events = new ArrayList<>();
    private int names;

    /** One in how many chances to change threads, or to make a call that should not matter, is taken; 0 for none. */
    private int threadOdds;

    private int noiseOdds;

    /** A range of a block. */
    record Span(long offset, long bytes) {}

    Author(Shape shape, Draw draw) {
        this.shape = shape;
        this.draw = draw;
        model = new Model(shape);
    }

    /** Programs differ in what they leave out, since one feature can keep a fault in another from showing. */
    void drawHabits() {
        threadOdds = draw.of(List.of(0, 2, 3, 8));
        noiseOdds = draw.of(List.of(0, 2, 2, 4));
    }

    /** Adds a step after the waits that it needs, and tells whether the model took it. */
    boolean add(Step step) {
        for (Optional<Obstacle> next = model.obstacle(step); next.isPresent(); next = model.obstacle(step)) {
            Obstacle obstacle = next.get();
            if (step instanceof Transfer transfer && !obstacle.needsHost() && draw.below(5) < 3) {
                holdBack(transfer.stream(), obstacle);
            } else {
                awaitOnHost(obstacle.stream(), obstacle.transfer());
            }
        }
        boolean taken = model.apply(step).isPresent();
        if (taken) {
            steps.add(step);
        }
        return taken;
    }

    void maybeChangeThread() {
        if (threadOdds > 0 && draw.oneIn(threadOdds)) {
            add(draw.oneIn(6) ? new EndThread() : new OnThread(draw.below(Execution.THREADS)));
        }
    }

    int device() {
        return draw.below(shape.devices());
    }

    int allocate(Memory memory, int device, long bytes) {
        long unit = memory == Memory.MAPPED ? shape.granularity() * (draw.oneIn(2) ? 1 : draw.between(2, 3)) : 1;
        add(new Allocate(names, memory, device, (bytes + unit - 1) / unit * unit, unit));
        blocks.add(names);
        return names++;
    }

    /** Returns a kind of host memory that the backend takes. */
    Memory hostMemory(long bytes) {
        if (shape.needsPinned() || (shape.pins() && draw.oneIn(2))) {
            return Memory.PINNED;
        }
        return bytes <= LARGEST_DIRECT_BUFFER && draw.oneIn(4) ? Memory.DIRECT : Memory.PAGEABLE;
    }

    /** Returns what the core lends to a transport converter. */
    Memory lentMemory() {
        return shape.pins() ? Memory.PINNED : Memory.PAGEABLE;
    }

    /** Asks for any size from several times the device's to the largest that a long can hold. */
    private void refuse(int device) {
        Memory memory = draw.of(List.of(Memory.DEVICE, Memory.DEVICE, Memory.MAPPED, Memory.PINNED));
        if ((memory == Memory.MAPPED && shape.granularity() == 0) || (memory == Memory.PINNED && !shape.pins())) {
            memory = Memory.DEVICE;
        }
        // Pinning a size that a process could address might succeed, or take all of the machine first.
        int least = memory == Memory.PINNED ? 58 : Math.min(62, 67 - Long.numberOfLeadingZeros(shape.totalBytes()));
        long bytes = draw.oneIn(3) ? Long.MAX_VALUE - draw.offset(22) : draw.around(draw.between(least, 62));
        add(new Refuse(device, memory, memory == Memory.MAPPED ? bytes & -shape.granularity() : bytes));
    }

    void free(int block) {
        add(new Free(block, draw.oneIn(8)));
        blocks.remove((Integer) block);
    }

    int newStream(int device) {
        add(new CreateStream(names, device, draw.of(List.of(StreamPriority.values()))));
        streams.add(names);
        return names++;
    }

    /** Returns the default stream, one that exists or a new one. */
    int stream(int device) {
        List<Integer> own =
                streams.stream().filter(it -> model.deviceOf(it) == device).toList();
        if (draw.oneIn(5)) {
            return Step.defaultStream(device);
        }
        return own.isEmpty() || draw.oneIn(1 + own.size() * own.size()) ? newStream(device) : draw.of(own);
    }

    int defaultStreamOf(int block) {
        return Step.defaultStream(model.block(block).device());
    }

    void destroyStream(int stream) {
        if (!add(new DestroyStream(stream))) {
            await(draw.oneIn(4) ? Way.POLL_STREAM : Way.SYNCHRONIZE_STREAM, stream);
            add(new DestroyStream(stream));
        }
        streams.remove((Integer) stream);
    }

    int newEvent(int device, boolean timed) {
        add(new CreateEvent(names, device, timed));
        events.add(names);
        if (draw.oneIn(3)) {
            add(new Ask(Way.POLL_EVENT, names));
        }
        return names++;
    }

    /** Returns a new event that no wait of this author's will use. The caller destroys it. */
    int privateEvent(int device, boolean timed) {
        add(new CreateEvent(names, device, timed));
        return names++;
    }

    /** Returns an event that exists, wherever it was recorded, or a new one. */
    int event(int device) {
        List<Integer> own =
                events.stream().filter(it -> model.event(it).device() == device).toList();
        return own.isEmpty() || draw.oneIn(1 + own.size()) ? newEvent(device, draw.oneIn(2)) : draw.of(own);
    }

    void destroyEvent(int event) {
        add(new DestroyEvent(event));
        events.remove((Integer) event);
    }

    /** Returns a transfer, having prepared the peer access that it needs. */
    Transfer transfer(Operation operation, int stream, Place from, Place to, long bytes) {
        if (operation == Operation.PEER_COPY) {
            int device = model.deviceOf(stream);
            int far = model.block(from.block()).device() == device ? to.block() : from.block();
            add(new EnablePeer(device, model.block(far).device()));
            add(new Grant(far, device));
        }
        int value = switch (operation) {
            case FILL -> draw.value();
            case INVERT -> draw.between(1, 4);
            case RECEIVE -> draw.below(Pattern.PERIOD);
            default -> 0;
        };
        return new Transfer(operation, stream, operation.hasSource() ? from : to, to, bytes, 1, value);
    }

    /** Gives ranges of a block new, known bytes. */
    void paint(int block, List<Span> spans, int stream) {
        if (model.block(block).memory().onHost()) {
            spans.forEach(
                    span -> add(new Write(new Place(block, span.offset), span.bytes, draw.below(Pattern.PERIOD))));
            return;
        }
        Place source = new Place(scratch(spans), 0);
        add(new Write(source, total(spans), draw.below(Pattern.PERIOD)));
        for (Span span : spans) {
            add(transfer(Operation.UPLOAD, stream, source, new Place(block, span.offset), span.bytes));
            source = source.plus(span.bytes);
        }
    }

    /** Compares ranges of a block with the model. */
    void verify(int block, List<Span> spans, int stream) {
        if (model.block(block).memory().onHost()) {
            spans.forEach(span -> add(new Check(new Place(block, span.offset), span.bytes)));
            return;
        }
        int copy = scratch(spans);
        long done = 0;
        for (Span span : spans) {
            add(transfer(Operation.DOWNLOAD, stream, new Place(block, span.offset), new Place(copy, done), span.bytes));
            done += span.bytes;
        }
        add(new Check(new Place(copy, 0), done));
        free(copy);
    }

    private int scratch(List<Span> spans) {
        // Pinning is slow, and may wait for the device.
        return allocate(shape.needsPinned() ? Memory.PINNED : Memory.PAGEABLE, 0, total(spans));
    }

    private static long total(List<Span> spans) {
        return spans.stream().mapToLong(Span::bytes).sum();
    }

    void freeBlocks() {
        List.copyOf(blocks).forEach(this::free);
    }

    /** Gives everything back, so that another program can follow. */
    List<Step> finish() {
        freeBlocks();
        List.copyOf(events).forEach(this::destroyEvent);
        List.copyOf(streams).forEach(this::destroyStream);
        add(new OnThread(0));
        return steps;
    }

    /** Makes the host wait for a stream: directly, through an event, or through another stream that waits for it. */
    private void awaitOnHost(int stream, int transfer) {
        int device = model.deviceOf(stream);
        if (draw.oneIn(4)) {
            int relay = stream(relayDevice(device));
            queueWait(relay, stream, transfer);
            awaitOnHost(relay, transfer);
            return;
        }
        Way way = draw.of(List.of(Way.values()));
        int subject = way.onEvent() ? mark(stream, transfer) : way.onStream() ? stream : device;
        noise(stream, way.onEvent() ? subject : -1);
        await(way, subject);
        maybeChangeThread();
    }

    void await(Way way, int subject) {
        maybeChangeThread();
        add(new Await(way, subject, draw.oneIn(12) ? 3 : 1, way.blocks() && draw.oneIn(8)));
    }

    private int relayDevice(int device) {
        return shape.waitsAcrossDevices() && draw.oneIn(3) ? device() : device;
    }

    private void holdBack(int stream, Obstacle obstacle) {
        int device = model.deviceOf(obstacle.stream());
        int source = obstacle.stream();
        if (device != model.deviceOf(stream) && !shape.waitsAcrossDevices()) {
            awaitOnHost(source, obstacle.transfer());
            return;
        }
        while (draw.oneIn(5)) {
            int relay = stream(relayDevice(device));
            queueWait(relay, source, obstacle.transfer());
            source = relay;
        }
        queueWait(stream, source, obstacle.transfer());
    }

    /** What becomes of the event afterwards must not matter to the wait. */
    private void queueWait(int waiter, int source, int transfer) {
        int event = mark(source, transfer);
        noise(waiter, event);
        maybeChangeThread();
        add(new WaitFor(waiter, event));
        switch (draw.below(6)) {
            case 0 -> destroyEvent(event);
            case 1 -> add(new RecordEvent(event, stream(model.event(event).device()), 1));
            default -> {}
        }
        noise(waiter, -1);
        maybeChangeThread();
    }

    /** Returns an event that covers a transfer, which is at or before the stream's end. */
    private int mark(int stream, int transfer) {
        int device = model.deviceOf(stream);
        List<Integer> covering = events.stream()
                .filter(it -> model.covers(it, transfer) && model.event(it).device() == device)
                .toList();
        if (!covering.isEmpty() && !draw.oneIn(4)) {
            return draw.of(covering);
        }
        int event = event(device);
        maybeChangeThread();
        add(new RecordEvent(event, stream, draw.oneIn(8) ? 2 : 1));
        return event;
    }

    /** Makes calls around a stream that must change nothing for the step that follows. An event may be spared. */
    void noise(int stream, int spared) {
        int device = model.deviceOf(stream);
        for (int i = 0; i < 4 && noiseOdds > 0 && draw.oneIn(noiseOdds); i++) {
            int event = event(device);
            switch (draw.below(9)) {
                case 0 -> add(new Ask(Way.POLL_STREAM, stream));
                case 1 -> add(new Ask(Way.POLL_EVENT, spared >= 0 ? spared : event));
                case 2, 3 -> add(new WaitFor(stream, event));
                case 4 -> refuse(device);
                case 5 -> destroyStream(newStream(device));
                default -> {
                    if (event != spared) {
                        reuse(event, stream);
                    }
                }
            }
        }
    }

    private void reuse(int event, int stream) {
        if (draw.oneIn(3)) {
            destroyEvent(event);
            return;
        }
        add(new RecordEvent(event, draw.oneIn(2) ? stream : stream(model.deviceOf(stream)), 1));
        if (draw.oneIn(2)) {
            add(new WaitFor(stream, event));
        }
    }

    /** Asks about every stream and event, and about the time between events, and then replaces some. */
    void review() {
        for (int stream : List.copyOf(streams)) {
            add(new Ask(Way.POLL_STREAM, stream));
            if (draw.oneIn(6)) {
                destroyStream(stream);
            }
        }
        for (int event : List.copyOf(events)) {
            Stream.of(new Ask(Way.POLL_EVENT, event), new Elapsed(event, draw.of(events)))
                    .forEach(this::add);
            if (draw.oneIn(6)) {
                destroyEvent(event);
            }
        }
    }
}
