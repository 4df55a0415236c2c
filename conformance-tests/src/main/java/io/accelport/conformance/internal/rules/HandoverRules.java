package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Event;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.LateWrite;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.Session;
import io.accelport.conformance.internal.rig.SlowStream;
import io.accelport.conformance.internal.rig.Violation;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.Handover;
import io.accelport.spi.HostRegion;
import io.accelport.spi.memory.PinnedMemory;
import io.accelport.spi.memory.VirtualMemory;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

final class HandoverRules {
    static final Chapter CHAPTER = Chapter.of(
            "Handover",
            new Rule("H1", "A successor that takes the state has the same domain", HandoverRules::domain),
            new Rule("H2", "The state holds nothing of a class that the plugin defines", HandoverRules::foreignState),
            new Rule(
                    "H3",
                    "A successor adopts memory, streams and events, also when it opens after the detach",
                    HandoverRules::adopts),
            new Rule("H4", "Work and waits that were queued before the detach still complete", HandoverRules::queued),
            new Rule(
                    "H5",
                    "Until the detach both backends serve, and each accepts what the other makes",
                    HandoverRules::bothServe),
            new Rule("H6", "A successor that is turned down leaves its predecessor serving", HandoverRules::turnedDown),
            new Rule("H7", "A successor adopts pinned memory, mappings and kernels", HandoverRules::capabilities),
            new Rule(
                    "H8", "A signal that a successor accepts for its predecessor's work runs", HandoverRules::signals));

    private static final int SIZE = 4096;

    private HandoverRules() {}

    private static void domain(Rig rig) {
        String domain = rig.capability(Handover.class).domain();
        Expect.that(!domain.isBlank(), "a name for the domain", "it is blank");
        handOver(rig);
        Expect.same("the domain", domain, rig.capability(Handover.class).domain());
    }

    private static void foreignState(Rig rig) {
        Handover handover = rig.capability(Handover.class);
        Bench device = rig.device();
        // With work in flight, the state may refer to that too.
        device.newEvent().record(new LateWrite(device).queue());
        PluginClasses.reachedFrom(handover.state(), rig.provider().getClass()).ifPresent(type -> {
            throw new Violation("no class of the plugin in the state", "it reaches " + type.getName());
        });
    }

    private static void adopts(Rig rig) {
        rig.capability(Handover.class);
        Bench device = rig.device();
        byte[] bytes = Bytes.pattern(3, SIZE);
        long source = device.holding(bytes);
        long stream = device.newStream();
        long defaultStream = device.defaultStream();
        Event event = device.newEvent().record(stream);
        for (boolean inPlace : new boolean[] {false, true, false}) {
            long target = device.blank(SIZE);
            if (inPlace) {
                Handover old = handoverOf(rig.session().backend());
                BackendContext context = succeeding(rig, old);
                rig.session().orphan();
                old.detach();
                rig.session().switchTo(rig.provider().open(context));
            } else {
                handOver(rig);
            }
            Expect.same("the default stream", defaultStream, device.defaultStream());
            device.copy(stream, source, target, SIZE);
            event.record(stream).synchronize();
            device.expect("an adopted stream to copy adopted memory", target, bytes);
        }
    }

    private static void queued(Rig rig) {
        rig.capability(Handover.class);
        Bench device = rig.device();
        LateWrite late = new LateWrite(device);
        Event event = device.newEvent();
        Handover old = handoverOf(rig.session().backend());
        Backend successor = open(rig, old);
        event.record(late.queue()).holdBack(late.reader());
        rig.session().switchTo(successor);
        old.detach();
        late.expectDone("a write and a wait from before the detach to take effect");
    }

    private static void bothServe(Rig rig) {
        rig.capability(Handover.class);
        Session session = rig.session();
        Backend old = session.backend();
        Backend successor = open(rig, handoverOf(old));
        // No device is open yet, so each side meets one that the other opened, where there are two.
        Backend[] sides = {old, successor};
        try {
            for (int turn = 0; turn < 2; turn++) {
                session.switchTo(sides[turn]);
                Bench device = session.device(turn % session.guard().count());
                byte[] bytes = Bytes.pattern(turn, SIZE);
                long source = device.holding(bytes);
                long stream = device.newStream();
                session.switchTo(sides[1 - turn]);
                long target = device.blank(SIZE);
                device.copy(stream, source, target, SIZE);
                device.expect("one backend to use a stream and memory that the other made", target, bytes);
            }
        } finally {
            session.switchTo(successor);
            handoverOf(old).detach();
        }
    }

    private static void turnedDown(Rig rig) {
        Handover handover = rig.capability(Handover.class);
        byte[] bytes = Bytes.pattern(6, SIZE);
        long address = rig.device().holding(bytes);
        handoverOf(open(rig, handover)).detach();
        rig.device().expect("memory to outlast a successor that was turned down", address, bytes);
        handOver(rig);
        rig.device().expect("the next successor to adopt it", address, bytes);
    }

    private static void capabilities(Rig rig) {
        rig.capability(Handover.class);
        Session session = rig.session();
        Bench device = rig.device();
        byte[] bytes = Bytes.pattern(7, SIZE);
        HostRegion host = session.has(PinnedMemory.class) ? PinnedRules.pinned(rig, SIZE) : rig.host(SIZE);
        Bytes.put(host, bytes);
        long address;
        if (session.has(VirtualMemory.class)) {
            Pages pages = new Pages(rig);
            address = pages.reserve(1);
            pages.map(address, pages.create());
        } else {
            address = device.allocate(SIZE);
        }
        SelfTestKernel kernel = SelfTestKernel.isShipped(rig) ? new SelfTestKernel(rig) : null;

        handOver(rig);
        device.upload(device.defaultStream(), host, address);
        if (kernel != null) {
            kernel.invert(device.defaultStream(), SelfTestKernel.ONE_BLOCK, address, SIZE);
        }
        device.expect(
                "a successor to work with what its predecessor made",
                address,
                kernel == null ? bytes : Bytes.inverted(bytes));
    }

    private static void signals(Rig rig) {
        rig.capability(Handover.class);
        Bench device = rig.device();
        SlowStream slow = device.slowStream();
        Event inherited = device.newEvent();
        Handover old = handoverOf(rig.session().backend());
        Backend successor = open(rig, old);
        inherited.record(slow.delayed());
        rig.session().switchTo(successor);
        BooleanSupplier first = OptionalCallRules.askForSignal(device, inherited);
        Event own = device.newEvent().record(slow.handle());
        BooleanSupplier second = OptionalCallRules.askForSignal(device, own);
        old.detach();
        rig.pollUntil(own::isFinished);
        rig.pollUntil(first);
        rig.pollUntil(second);
    }

    /** Replaces the rule's backend with one that is opened beside it. */
    static void handOver(Rig rig) {
        Handover old = handoverOf(rig.session().backend());
        rig.session().switchTo(open(rig, old));
        old.detach();
    }

    private static Backend open(Rig rig, Handover predecessor) {
        return rig.provider().open(succeeding(rig, predecessor));
    }

    private static Handover handoverOf(Backend backend) {
        return backend.capability(Handover.class)
                .orElseThrow(() -> new Violation("a successor to support handover too", "it does not"));
    }

    private static BackendContext succeeding(Rig rig, Handover predecessor) {
        BackendContext plain = rig.subject().context();
        String domain = predecessor.domain();
        Map<String, Object> state = predecessor.state();
        return new BackendContext() {
            @Override
            public Optional<String> option(String name) {
                return plain.option(name);
            }

            @Override
            public Optional<Map<String, Object>> predecessorState(String wanted) {
                return wanted.equals(domain) ? Optional.of(state) : Optional.empty();
            }
        };
    }
}
