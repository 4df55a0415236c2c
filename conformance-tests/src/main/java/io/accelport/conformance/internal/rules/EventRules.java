package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Event;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.LateWrite;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.SlowStream;
import io.accelport.conformance.internal.rig.Violation;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamProvider;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.Stream;

final class EventRules {
    static final Chapter CHAPTER = Chapter.of(
            "Events",
            new Rule(
                    "E1",
                    "An event finishes without being waited for, and only once the work before it has",
                    EventRules::finishes),
            new Rule(
                    "E2",
                    "`synchronizeEvent` waits for the work before the event, which is then finished",
                    EventRules::synchronizes),
            new Rule(
                    "E3",
                    "An event that was never recorded counts as finished, and holds nothing back",
                    EventRules::neverRecorded),
            new Rule("E4", "`waitFor` holds a stream back until the event is reached", EventRules::holdsBack),
            new Rule("E5", "Recording an event again replaces its mark", EventRules::recordsAgain),
            new Rule("E6", "A queued wait keeps its mark when the event is recorded again", EventRules::keepsMark),
            new Rule("E7", "A queued wait still holds when the event is destroyed", EventRules::outlivesEvent),
            new Rule("E8", "An event also covers the waits that were queued before it", EventRules::chains),
            new Rule("E9", "`isFinished` and `waitFor` do not block", EventRules::callsReturn),
            new Rule("E10", "`elapsedNanos` gives the time between two events, in nanoseconds", EventRules::elapsed),
            new Rule(
                    "E11",
                    "Where `waitsAcrossDevices` says so, a stream waits for an event of another device",
                    EventRules::acrossDevices),
            new Rule("E12", "Several waits in a row all hold", EventRules::severalWaits),
            new Rule("E13", "An event keeps its mark when its stream is destroyed", EventRules::outlivesStream),
            new Rule("E14", "A timed event takes the time at which its stream reaches it", EventRules::timedByStream),
            new Rule(
                    "E15",
                    "`isIdle`, `isFinished` and `waitFor` do not block while other threads wait, or after an event has moved",
                    EventRules::callsAlwaysReturn));

    /** A device's clock may differ this much from the host's. A wrong unit differs by a thousand. */
    private static final int CLOCK_TOLERANCE = 10;

    private static final long SHORTEST_TIMED_NANOS = 20_000_000;

    private EventRules() {}

    private static void finishes(Rig rig) {
        Bench device = rig.device();
        LateWrite late = new LateWrite(device);
        Event event = device.newEvent();
        rig.pollUntil(event.record(late.queue())::isFinished);
        late.expectDone("a write to be done once the event after it has finished");

        HostRegion host = rig.host(Bytes.blank(LateWrite.SIZE));
        Event downloaded = device.newEvent();
        long stream = late.queue();
        device.download(stream, late.target(), host);
        rig.pollUntil(downloaded.record(stream)::isFinished);
        Expect.bytes("the host to see a download once the event after it has finished", late.news(), Bytes.of(host));
    }

    private static void synchronizes(Rig rig) {
        Bench device = rig.device();
        for (Event event : new Event[] {device.newEvent(), device.newTimedEvent()}) {
            LateWrite late = new LateWrite(device);
            event.record(late.queue()).synchronize();
            late.look();
            boolean finished = event.isFinished();
            late.expectFound("a write to be done once synchronizeEvent has returned");
            Expect.that(finished, "the event to be finished after synchronizeEvent", "it was not");
        }
    }

    private static void neverRecorded(Rig rig) {
        Bench device = rig.device();
        long stream = device.newStream();
        for (Event event : new Event[] {device.newEvent(), device.newTimedEvent()}) {
            Expect.that(event.isFinished(), "a new event to be finished", "it was not");
            event.synchronize();
            long address = device.blank(64);
            event.holdBack(stream);
            device.fill(stream, address, 64, (byte) 0);
            device.expect("work to run after a wait for a new event", address, new byte[64]);
        }
    }

    private static void holdsBack(Rig rig) {
        expectWaitToHold(rig.device(), "", event -> {});
    }

    private static void keepsMark(Rig rig) {
        long idle = rig.device().newStream();
        expectWaitToHold(rig.device(), ", though the event was recorded again", event -> event.record(idle));
    }

    private static void outlivesEvent(Rig rig) {
        expectWaitToHold(rig.device(), ", though the event was destroyed", event -> event.destroy());
    }

    private static void expectWaitToHold(Bench device, String though, Consumer<Event> afterWait) {
        for (Event event : new Event[] {device.newEvent(), device.newTimedEvent()}) {
            LateWrite late = new LateWrite(device);
            event.record(late.queue()).holdBack(late.reader());
            afterWait.accept(event);
            late.expectDone("work after waitFor to see the write before the event" + though);
        }
    }

    private static void recordsAgain(Rig rig) {
        Bench device = rig.device();
        Event event = device.newEvent();
        event.record(device.newStream()).synchronize();
        LateWrite polled = new LateWrite(device);
        rig.pollUntil(event.record(polled.queue())::isFinished);
        polled.expectDone("isFinished to follow the event's second record");
        LateWrite awaited = new LateWrite(device);
        event.record(awaited.queue()).holdBack(awaited.reader());
        awaited.expectDone("waitFor to follow the event's third record");
    }

    private static void chains(Rig rig) {
        Bench device = rig.device();
        LateWrite late = new LateWrite(device);
        long middle = device.newStream();
        Event first = device.newEvent();
        Event second = device.newEvent();
        first.record(late.queue()).holdBack(middle);
        second.record(middle).holdBack(late.reader());
        late.expectDone("a wait to carry over through a stream that has no work of its own");
    }

    private static void severalWaits(Rig rig) {
        Bench device = rig.device();
        int count = 3;
        for (int slow = 0; slow < count; slow++) {
            LateWrite late = new LateWrite(device);
            List<Event> events = Stream.generate(device::newEvent).limit(count).toList();
            long idle = device.newStream();
            late.queue();
            for (int i = 0; i < count; i++) {
                events.get(i).record(i == slow ? late.writer() : idle).holdBack(late.reader());
            }
            late.expectDone("wait " + (slow + 1) + " of " + count + " in a row to hold");
        }
    }

    private static void outlivesStream(Rig rig) {
        Bench device = rig.device();
        long gone = device.slowStream().delayed();
        Event event = device.newEvent().record(gone);
        device.streams().synchronizeStream(0, gone);
        device.destroyStream(gone);
        // This stream may get the same handle.
        long next = device.slowStream().delayed();
        Expect.that(event.isFinished(), "an event to stay finished after its stream was destroyed", "it was not");
        event.synchronize();
        event.holdBack(next);
        device.expectWorking("after a wait for an event whose stream was destroyed");
    }

    /**
     * The stream got to the second event after the host last saw that unfinished. A plugin may learn of it late, though,
     * so only a time that is far too short in each of several tries counts.
     */
    private static void timedByStream(Rig rig) {
        Bench device = rig.device();
        SlowStream slow = device.slowStream();
        Event start = device.newTimedEvent();
        Event end = device.newTimedEvent();
        String seen = "";
        for (int attempt = 0; attempt < 4; attempt++) {
            start.record(slow.handle()).synchronize();
            long afterStart = System.nanoTime();
            end.record(slow.delayed(40 << attempt));
            long queuing = System.nanoTime() - afterStart;
            long[] least = {0};
            rig.pollUntil(() -> {
                long now = System.nanoTime();
                boolean finished = end.isFinished();
                least[0] = finished ? least[0] : now - afterStart;
                return finished;
            });
            long elapsed = device.streams().elapsedNanos(0, start.handle(), end.handle());
            if (elapsed < least[0] / 2) {
                seen = "elapsedNanos returned " + elapsed + " for work that was still running after " + least[0]
                        + " ns";
            } else if (elapsed > 2 * queuing || attempt > 0) {
                return;
            }
        }
        throw new Violation("the time between two events to cover the work between them", seen);
    }

    private static void callsReturn(Rig rig) {
        Bench device = rig.device();
        long other = device.newStream();
        Blocking.expectNone(
                device,
                "isFinished",
                (stream, end) -> !device.streams().isIdle(0, stream),
                (stream, end) -> end.isFinished());
        Blocking.expectNone(
                device,
                "waitFor",
                (stream, end) -> !device.streams().isIdle(0, stream),
                (stream, end) -> end.holdBack(other));
    }

    private static void callsAlwaysReturn(Rig rig) {
        Bench device = rig.device();
        StreamProvider streams = device.streams();
        long other = device.newStream();
        long elsewhere = device.newStream();
        Event gate = device.newEvent();
        Event witness = device.newEvent();
        expectCallsToReturn(device, other, witness, ", after the event moved,", (stream, end) -> {
            witness.record(stream);
            gate.record(stream).holdBack(elsewhere);
            end.record(elsewhere).record(stream);
        });
        Map<String, BiConsumer<Long, Event>> waits = new TreeMap<>(Map.of(
                "synchronizeStream", (stream, end) -> streams.synchronizeStream(0, stream),
                "synchronizeEvent", (stream, end) -> end.synchronize(),
                "synchronizeDevice", (stream, end) -> streams.synchronizeDevice(0)));
        Deque<CompletableFuture<Void>> waiters = new ArrayDeque<>();
        try {
            waits.forEach((name, wait) ->
                    expectCallsToReturn(device, other, witness, ", beside a thread in " + name + ",", (stream, end) -> {
                        // No other call may use an event while it is recorded.
                        waiters.forEach(CompletableFuture::join);
                        witness.record(stream);
                        end.record(stream);
                        CompletableFuture<Void> started = new CompletableFuture<>();
                        waiters.add(rig.startThread(() -> {
                            started.complete(null);
                            wait.accept(stream, end);
                        }));
                        started.join();
                        LockSupport.parkNanos(1_000_000);
                    }));
        } catch (Inapplicable finishedByTheWaiter) {
            rig.note("A waiting thread finishes this backend's work at once, so no call was made beside one.");
        }
        waiters.forEach(CompletableFuture::join);
    }

    /** The witness is an event that no thread waits for, so a lock on the awaited stream or event cannot delay its answer. */
    private static void expectCallsToReturn(
            Bench device, long other, Event witness, String when, BiConsumer<Long, Event> record) {
        BiPredicate<Long, Event> isBusy = (stream, end) -> !witness.isFinished();
        Blocking.expectNone(
                device,
                "isIdle" + when,
                record,
                isBusy,
                (stream, end) -> device.streams().isIdle(0, stream));
        Blocking.expectNone(device, "isFinished" + when, record, isBusy, (stream, end) -> end.isFinished());
        Blocking.expectNone(device, "waitFor" + when, record, isBusy, (stream, end) -> end.holdBack(other));
    }

    /** The host's clock bounds the answer on both sides, however slow the machine is. */
    private static void elapsed(Rig rig) {
        Bench device = rig.device();
        SlowStream slow = device.slowStream();
        Event start = device.newTimedEvent();
        Event end = device.newTimedEvent();
        long beforeStart = System.nanoTime();
        start.record(slow.handle()).synchronize();
        long afterStart = System.nanoTime();
        long least;
        do {
            device.streams().synchronizeStream(0, slow.delayed());
            least = System.nanoTime() - afterStart;
        } while (least < SHORTEST_TIMED_NANOS + afterStart - beforeStart);
        end.record(slow.handle()).synchronize();
        long most = System.nanoTime() - beforeStart;
        long elapsed = device.streams().elapsedNanos(0, start.handle(), end.handle());
        Expect.that(
                elapsed >= least / CLOCK_TOLERANCE && elapsed <= most * CLOCK_TOLERANCE,
                "about " + least + " to " + most + " ns, as the host's clock has it",
                "elapsedNanos returned " + elapsed);
    }

    /** The second device's stream can reach none of the first one's memory, so the host looks once it has passed. */
    private static void acrossDevices(Rig rig) {
        Bench first = rig.device();
        if (!first.streams().waitsAcrossDevices()) {
            throw new Inapplicable("The backend's streams do not wait across devices.");
        }
        Bench second = rig.secondDevice();
        long stream = second.newStream();
        long scratch = second.allocate(64);
        LateWrite late = new LateWrite(first);
        Event event = first.newEvent();
        event.record(late.queue());
        second.streams().waitFor(1, stream, event.handle());
        second.fill(stream, scratch, 64, (byte) 0);
        second.streams().synchronizeStream(1, stream);
        late.expectDone("a write on device 0 to be done once a stream of device 1 has got past the wait for it");
    }
}
