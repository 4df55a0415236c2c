package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Event;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.LateWrite;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.SlowStream;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import java.util.function.LongConsumer;

final class StreamRules {
    static final Chapter CHAPTER = Chapter.of(
            "Streams",
            new Rule("S1", "A device's default stream is the same on every thread", StreamRules::defaultStream),
            new Rule(
                    "S2",
                    "A stream of any priority can be created, works, and differs from every other live one",
                    StreamRules::created),
            new Rule("S3", "Work on one stream runs in the order in which it was queued", StreamRules::inOrder),
            new Rule("S4", "`synchronizeStream` waits for all the stream's work", StreamRules::synchronizeStream),
            new Rule("S5", "`synchronizeDevice` waits for the work of every stream", StreamRules::synchronizeDevice),
            new Rule("S6", "A stream with nothing left to do is idle", StreamRules::idle),
            new Rule(
                    "S7",
                    "A stream becomes idle without being waited for, and only once its work has finished",
                    StreamRules::becomesIdle),
            new Rule("S8", "`isIdle` does not block", StreamRules::isIdleReturns),
            new Rule("S9", "An interrupt does not end a wait, and is still set after it", StreamRules::interrupted),
            new Rule("S10", "Several threads can queue on one stream at once", StreamRules::shared),
            new Rule(
                    "S11",
                    "Destroying a stream makes room for another, and leaves the rest working",
                    StreamRules::destroyed),
            new Rule(
                    "S12",
                    "A queued wait counts as work for `isIdle`, `synchronizeStream` and `synchronizeDevice`",
                    StreamRules::waitIsWork),
            new Rule(
                    "S13",
                    "Every way of waiting covers the work that other threads queued",
                    StreamRules::otherThreads));

    /** More than the smallest limit on live streams that a known driver has. */
    private static final int MANY_STREAMS = 600;

    private StreamRules() {}

    private static void defaultStream(Rig rig) {
        Bench device = rig.device();
        long stream = device.defaultStream();
        device.expectWorking("on the default stream");
        rig.onNewThread(() -> Expect.same("the default stream", stream, device.defaultStream()));
    }

    private static void created(Rig rig) {
        Bench device = rig.device();
        for (StreamPriority priority : StreamPriority.values()) {
            for (int i = 0; i < 2; i++) {
                expectWorking(rig, device.newStream(priority), "a stream of priority " + priority);
            }
        }
    }

    private static void expectWorking(Rig rig, long stream, String what) {
        Bench device = rig.device();
        byte[] bytes = Bytes.pattern(2, 1024);
        long address = device.blank(bytes.length);
        device.upload(stream, rig.host(bytes), address);
        device.expect(what + " to run an upload", address, bytes);
    }

    private static void inOrder(Rig rig) {
        Bench device = rig.device();
        for (long stream : new long[] {device.newStream(), device.defaultStream()}) {
            int links = 16;
            byte[] bytes = Bytes.pattern(3, 64 << 10);
            SlowStream slow = device.slow(stream);
            long chain = device.holding(Bytes.amidBlank((links + 1) * bytes.length, 0, bytes));
            slow.delayed();
            for (long i = 0; i < links; i++) {
                device.copy(stream, chain + i * bytes.length, chain + (i + 1) * bytes.length, bytes.length);
            }
            device.expect("each copy of a chain to see the one before it", chain + (long) links * bytes.length, bytes);
        }
    }

    private static void synchronizeStream(Rig rig) {
        Bench device = rig.device();
        for (long stream : new long[] {device.newStream(), device.defaultStream()}) {
            LateWrite late = new LateWrite(device, device.slow(stream));
            device.streams().synchronizeStream(0, late.queue());
            late.expectDone("a write to be done once synchronizeStream has returned");
        }
    }

    private static void synchronizeDevice(Rig rig) {
        Bench device = rig.device();
        for (long stream : new long[] {device.newStream(), device.defaultStream(), device.newStream()}) {
            LateWrite late = new LateWrite(device, device.slow(stream));
            rig.onNewThread(late::queue);
            device.streams().synchronizeDevice(0);
            late.expectDone("a write to be done once synchronizeDevice has returned");
        }
    }

    private static void idle(Rig rig) {
        Bench device = rig.device();
        StreamProvider streams = device.streams();
        Expect.that(streams.isIdle(0, device.newStream()), "a new stream to be idle", "it was busy");
        long stream = device.slowStream().delayed();
        streams.synchronizeStream(0, stream);
        Expect.that(streams.isIdle(0, stream), "a stream to be idle after synchronizeStream", "it was busy");
    }

    private static void becomesIdle(Rig rig) {
        Bench device = rig.device();
        LateWrite late = new LateWrite(device);
        long stream = late.queue();
        rig.pollUntil(() -> device.streams().isIdle(0, stream));
        late.expectDone("a write to be done once its stream is idle");
    }

    private static void isIdleReturns(Rig rig) {
        Bench device = rig.device();
        Blocking.expectNone(
                device,
                "isIdle",
                (stream, end) -> !end.isFinished(),
                (stream, end) -> device.streams().isIdle(0, stream));
    }

    private static void interrupted(Rig rig) {
        Bench device = rig.device();
        StreamProvider streams = device.streams();
        Event event = device.newEvent();
        expectToOutlastInterrupt(device, "synchronizeStream", stream -> streams.synchronizeStream(0, stream));
        expectToOutlastInterrupt(device, "synchronizeDevice", stream -> streams.synchronizeDevice(0));
        expectToOutlastInterrupt(
                device, "synchronizeEvent", stream -> event.record(stream).synchronize());
    }

    private static void expectToOutlastInterrupt(Bench device, String name, LongConsumer wait) {
        LateWrite late = new LateWrite(device);
        long stream = late.queue();
        boolean stillSet;
        Thread.currentThread().interrupt();
        try {
            wait.accept(stream);
        } finally {
            stillSet = Thread.interrupted();
        }
        late.expectDone("a write to be done once " + name + " has returned on an interrupted thread");
        Expect.that(stillSet, "the interrupt to be set after " + name, "it was cleared");
    }

    private static void shared(Rig rig) {
        Bench device = rig.device();
        int threads = 4;
        int pieces = 32;
        int size = 256;
        byte[] bytes = Bytes.pattern(10, threads * pieces * size);
        HostRegion source = rig.host(bytes);
        long halfway = device.blank(bytes.length);
        long target = device.blank(bytes.length);
        long stream = device.newStream();
        rig.onThreads(threads, thread -> {
            for (long piece = 0; piece < pieces; piece++) {
                long offset = (piece * threads + thread) * size;
                device.upload(stream, source.slice(offset, size), halfway + offset);
                device.copy(stream, halfway + offset, target + offset, size);
            }
        });
        device.expect("all the work of " + threads + " threads to run, each thread's in order", target, bytes);
    }

    private static void waitIsWork(Rig rig) {
        Bench device = rig.device();
        StreamProvider streams = device.streams();
        expectWaitToCount(
                device, device, "synchronizeStream has returned", stream -> streams.synchronizeStream(0, stream));
        expectWaitToCount(device, device, "isIdle is true", stream -> rig.pollUntil(() -> streams.isIdle(0, stream)));
        if (streams.waitsAcrossDevices() && rig.session().guard().count() > 1) {
            expectWaitToCount(
                    device,
                    rig.secondDevice(),
                    "synchronizeDevice has returned",
                    stream -> streams.synchronizeDevice(1));
        }
    }

    private static void expectWaitToCount(Bench writer, Bench waiter, String when, LongConsumer wait) {
        LateWrite late = new LateWrite(writer);
        long stream = waiter.newStream();
        Event event = writer.newEvent();
        waiter.streams()
                .waitFor(waiter.ordinal(), stream, event.record(late.queue()).handle());
        wait.accept(stream);
        late.expectDone("a write that a stream waits for to be done once " + when);
    }

    private static void otherThreads(Rig rig) {
        Bench device = rig.device();
        StreamProvider streams = device.streams();
        Event event = device.newEvent();
        expectToCoverOthers(rig, "synchronizeStream", stream -> streams.synchronizeStream(0, stream));
        expectToCoverOthers(rig, "isIdle", stream -> rig.pollUntil(() -> streams.isIdle(0, stream)));
        expectToCoverOthers(rig, "an event", stream -> event.record(stream).synchronize());
    }

    private static void expectToCoverOthers(Rig rig, String name, LongConsumer wait) {
        LateWrite late = new LateWrite(rig.device());
        rig.onNewThread(late::queue);
        wait.accept(late.writer());
        late.expectDone(name + " to cover a write that another thread queued");
    }

    private static void destroyed(Rig rig) {
        Bench device = rig.device();
        long kept = device.newStream();
        for (int i = 0; i < MANY_STREAMS; i++) {
            device.destroyStream(device.newStream());
        }
        expectWorking(rig, kept, "a stream that outlived others");
        expectWorking(rig, device.newStream(), "a stream made after " + MANY_STREAMS + " were destroyed");
    }
}
