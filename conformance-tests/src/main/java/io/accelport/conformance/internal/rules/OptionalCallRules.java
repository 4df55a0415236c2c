package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Event;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.SlowStream;
import io.accelport.spi.memory.PeerAccess;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** The methods that a plugin may override. Their defaults pass wherever the methods that they build on do. */
final class OptionalCallRules {
    static final Chapter CHAPTER = Chapter.of(
            "Optional calls",
            new Rule(
                    "O1",
                    "Every signal that `signalWhenFinished` accepts runs, also for a new or a finished event",
                    OptionalCallRules::signalsRun),
            new Rule(
                    "O2",
                    "An accepted signal still runs when its event is recorded again or destroyed",
                    OptionalCallRules::signalsOutliveEvents),
            new Rule("O3", "`signalWhenFinished` does not block", OptionalCallRules::signallingReturns),
            new Rule(
                    "O4",
                    "`resolveStream` leaves the default stream and created streams as they are",
                    OptionalCallRules::resolves),
            new Rule("O5", "`mapAll` maps each page in its place, and reports each", OptionalCallRules::mapsAll),
            new Rule(
                    "O6",
                    "`unmapAll` lets queued work finish first, and unmaps and reports each page",
                    OptionalCallRules::unmapsAll),
            new Rule("O7", "`grantAccessToAll` opens each mapping to the peer", OptionalCallRules::grantsAll));

    private static final int SIZE = 4096;
    private static final int PAGES = 3;

    private OptionalCallRules() {}

    /** Asks for a signal. The result tells whether the plugin has done what it promised. */
    static BooleanSupplier askForSignal(Bench device, Event event) {
        AtomicBoolean ran = new AtomicBoolean();
        boolean accepted = device.streams().signalWhenFinished(device.ordinal(), event.handle(), () -> ran.set(true));
        return () -> !accepted || ran.get();
    }

    private static void signalsRun(Rig rig) {
        Bench device = rig.device();
        SlowStream slow = device.slowStream();
        Event event = device.newEvent();
        rig.pollUntil(askForSignal(device, event));

        event.record(slow.delayed());
        List<BooleanSupplier> promises = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            promises.add(askForSignal(device, event));
        }
        rig.pollUntil(event::isFinished);
        promises.add(askForSignal(device, event));
        promises.forEach(rig::pollUntil);
    }

    private static void signalsOutliveEvents(Rig rig) {
        Bench device = rig.device();
        SlowStream slow = device.slowStream();
        Event event = device.newEvent();
        BooleanSupplier first = askForSignal(device, event.record(slow.delayed()));
        BooleanSupplier second = askForSignal(device, event.record(slow.delayed()));
        event.destroy();
        device.streams().synchronizeStream(device.ordinal(), slow.handle());
        rig.pollUntil(first);
        rig.pollUntil(second);
    }

    private static void signallingReturns(Rig rig) {
        Bench device = rig.device();
        Blocking.expectNone(
                device,
                "signalWhenFinished",
                (stream, end) -> !device.streams().isIdle(device.ordinal(), stream),
                (stream, end) -> device.streams().signalWhenFinished(device.ordinal(), end.handle(), () -> {}));
    }

    private static void resolves(Rig rig) {
        Bench device = rig.device();
        for (long stream : new long[] {device.defaultStream(), device.newStream(), device.newStream()}) {
            long resolved = device.streams().resolveStream(device.ordinal(), stream);
            Expect.that(
                    resolved == stream,
                    "stream " + Expect.hex(stream) + " to stand for itself",
                    "it stands for " + Expect.hex(resolved));
        }
    }

    /** Returns pages that hold the pattern of their index, are mapped nowhere, and were created in another order. */
    private static long[] patterned(Pages pages, Bench device, int firstSeed) {
        long address = pages.reserve(1);
        long[] handles = new long[PAGES];
        for (int i = 0; i < PAGES; i++) {
            handles[(i + 1) % PAGES] = pages.create();
        }
        for (int i = 0; i < PAGES; i++) {
            pages.map(address, handles[i]);
            device.write(address, Bytes.pattern(firstSeed + i, SIZE));
            pages.unmap(address);
        }
        return handles;
    }

    private static void mapEach(Pages pages, long base, long[] handles) {
        for (int i = 0; i < PAGES; i++) {
            pages.map(base + i * pages.size, handles[i]);
        }
    }

    private static void expectReported(AtomicInteger reported) {
        Expect.that(reported.get() == PAGES, "afterEach to run " + PAGES + " times", "it ran " + reported + " times");
    }

    private static void mapsAll(Rig rig) {
        Pages pages = new Pages(rig);
        long[] handles = patterned(pages, rig.device(), 0);
        long base = pages.reserve(PAGES + 1) + pages.size;
        AtomicInteger reported = new AtomicInteger();
        pages.memory.mapAll(
                0, base, pages.size, handles, () -> pages.noteMapped(base + reported.getAndIncrement() * pages.size));
        expectReported(reported);
        for (int i = 0; i < PAGES; i++) {
            rig.device().expect("page " + i + " to be in its place", base + i * pages.size, Bytes.pattern(i, SIZE));
        }
    }

    private static void unmapsAll(Rig rig) {
        Pages pages = new Pages(rig);
        Bench device = rig.device();
        long[] old = patterned(pages, device, 0);
        long[] next = patterned(pages, device, PAGES);
        long base = pages.reserve(PAGES);
        mapEach(pages, base, old);
        long witness = device.blank(SIZE);
        SlowStream slow = device.slowStream();
        AtomicInteger reported = new AtomicInteger();

        device.copy(slow.delayed(), base + (PAGES - 1) * pages.size, witness, SIZE);
        pages.memory.unmapAll(
                0, base, pages.size, PAGES, () -> pages.noteUnmapped(base + reported.getAndIncrement() * pages.size));
        expectReported(reported);
        mapEach(pages, base, next);
        device.expect(
                "a copy that was queued before unmapAll to read the old page", witness, Bytes.pattern(PAGES - 1, SIZE));
        for (int i = 0; i < PAGES; i++) {
            device.expect("a new page to take the place", base + i * pages.size, Bytes.pattern(PAGES + i, SIZE));
        }
    }

    private static void grantsAll(Rig rig) {
        Pages pages = new Pages(rig);
        PeerAccess peers = PeerRules.enabled(rig, 1, 0);
        Bench peer = rig.secondDevice();
        long[] handles = patterned(pages, rig.device(), 0);
        long base = pages.reserve(PAGES);
        mapEach(pages, base, handles);
        pages.memory.grantAccessToAll(0, base, pages.size, PAGES, 1);
        long target = peer.blank(SIZE);
        long stream = peer.newStream();
        for (int i = 0; i < PAGES; i++) {
            peers.copyPeer(1, stream, 0, base + i * pages.size, 1, target, SIZE);
            peer.expect("the peer to read mapping " + i, target, Bytes.pattern(i, SIZE));
        }
    }
}
