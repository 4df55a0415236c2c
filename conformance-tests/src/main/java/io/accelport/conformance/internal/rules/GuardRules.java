package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.Violation;
import io.accelport.spi.AccelportException;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.HostRegion;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;

final class GuardRules {
    static final Chapter CHAPTER = Chapter.of(
            "Device guards",
            new Rule("G1", "The number of devices never changes, and needs no binding", GuardRules::count),
            new Rule(
                    "G2",
                    "Every device has a name and a size, which need no binding and do not change while it is open",
                    GuardRules::properties),
            new Rule("G3", "Every device can be bound, and keeps its own bytes", GuardRules::everyDevice),
            new Rule("G4", "Bindings of one device nest: the outer one outlasts the inner", GuardRules::nests),
            new Rule(
                    "G5",
                    "Restoring brings back the device that was bound before, and one binding always has one token",
                    GuardRules::restores),
            new Rule("G6", "A binding belongs to one thread", GuardRules::perThread),
            new Rule(
                    "G7",
                    "Memory, streams and events made on one thread work on any other",
                    GuardRules::handlesCrossThreads),
            new Rule("G8", "Restoring works after a call has failed", GuardRules::restoresAfterFailure),
            new Rule("G9", "A device has the same context on every thread", GuardRules::context),
            new Rule("G10", "Bindings nest to any depth, in any order of devices", GuardRules::deep));

    private static final int DEPTH = 70;

    private GuardRules() {}

    private static void count(Rig rig) {
        DeviceGuardProvider guard = rig.session().guard();
        int count = guard.count();
        rig.device().expectWorking("between two counts");
        rig.onNewThread(() -> Expect.same("the number of devices", count, guard.count()));
    }

    private static void properties(Rig rig) {
        DeviceGuardProvider guard = rig.session().guard();
        for (int i = 0; i < guard.count(); i++) {
            int ordinal = i;
            rig.onNewThread(() -> {
                DeviceProperties properties = guard.properties(ordinal);
                Expect.that(
                        !properties.name().isBlank() && properties.totalBytes() > 0,
                        "a name and a size for device " + ordinal,
                        "it is '" + properties + "'");
            });
        }
        rig.device().expectWorking("when first used");
        DeviceProperties open = guard.properties(0);
        rig.device().allocate(4 << 20);
        DeviceProperties later = guard.properties(0);
        Expect.same("the size of device 0", open.totalBytes(), later.totalBytes());
        Expect.same("the description of device 0", open, later);
    }

    private static void everyDevice(Rig rig) {
        long[] addresses = new long[rig.session().guard().count()];
        for (int i = 0; i < addresses.length; i++) {
            addresses[i] = rig.session().device(i).holding(Bytes.pattern(i, 4096));
        }
        for (int i = 0; i < addresses.length; i++) {
            rig.session().device(i).expect("device " + i + " to keep its bytes", addresses[i], Bytes.pattern(i, 4096));
        }
    }

    private static void nests(Rig rig) {
        DeviceGuardProvider guard = rig.session().guard();
        whileBound(guard, 0, () -> {
            whileBound(guard, 0, () -> whileBound(guard, 0, () -> {}));
            expectBound(rig, rig.device(), "after inner bindings of it ended");
        });
    }

    private static void restores(Rig rig) {
        Bench[] devices = {rig.device(), rig.secondDevice()};
        DeviceGuardProvider guard = rig.session().guard();
        for (Bench outer : devices) {
            int inner = 1 - outer.ordinal();
            whileBound(guard, outer.ordinal(), () -> {
                long token = whileBound(guard, inner, () -> {});
                expectBound(rig, outer, "after a binding of device " + inner + " ended");
                expectToken(guard, outer.ordinal(), inner, token);
                whileBound(guard, inner, () -> whileBound(guard, outer.ordinal(), () -> {}));
                expectBound(rig, outer, "after two nested bindings ended");
            });
        }
    }

    private static void deep(Rig rig) {
        nest(rig, new SplittableRandom(rig.subject().limits().effort().seed()), DEPTH);
    }

    private static void nest(Rig rig, SplittableRandom random, int depth) {
        DeviceGuardProvider guard = rig.session().guard();
        int count = Math.min(2, guard.count());
        Bench device = rig.session().device(random.nextInt(count));
        whileBound(guard, device.ordinal(), () -> {
            int other = count - 1 - device.ordinal();
            long token = whileBound(guard, other, () -> {});
            if (depth > 1) {
                nest(rig, random, depth - 1);
            }
            expectToken(guard, device.ordinal(), other, token);
            expectBound(rig, device, "after " + (depth - 1) + " nested bindings ended");
        });
    }

    private static void perThread(Rig rig) {
        Bench second = rig.secondDevice();
        DeviceGuardProvider guard = rig.session().guard();
        CompletableFuture<Void> firstBound = new CompletableFuture<>();
        CompletableFuture<Void> secondBound = new CompletableFuture<>();
        CompletableFuture<Void> checked = new CompletableFuture<>();
        rig.onThreads(2, thread -> {
            try {
                if (thread == 0) {
                    whileBound(guard, 1, () -> {
                        long token = whileBound(guard, 0, () -> {});
                        firstBound.complete(null);
                        secondBound.join();
                        expectBound(rig, second, "while another thread has device 0");
                        expectToken(guard, 1, 0, token);
                    });
                } else {
                    firstBound.join();
                    whileBound(guard, 0, () -> {
                        secondBound.complete(null);
                        checked.join();
                    });
                }
            } finally {
                // A thread that fails must not leave the other waiting.
                firstBound.complete(null);
                secondBound.complete(null);
                checked.complete(null);
            }
        });
    }

    private static void handlesCrossThreads(Rig rig) {
        Bench device = rig.session().device(rig.session().guard().count() - 1);
        byte[] bytes = Bytes.pattern(7, 4096);
        long address = device.allocate(bytes.length);
        long stream = device.newStream();
        var event = device.newEvent();
        rig.onNewThread(() -> {
            device.upload(stream, rig.host(bytes), address);
            event.record(stream);
        });
        rig.onNewThread(() -> {
            event.synchronize();
            device.expect("another thread to read what was uploaded", address, bytes);
        });
        rig.onNewThread(() -> {
            event.destroy();
            device.destroyStream(stream);
            device.free(address);
        });
    }

    private static void restoresAfterFailure(Rig rig) {
        Bench device = rig.device();
        DeviceGuardProvider guard = rig.session().guard();
        whileBound(guard, 0, () -> {
            long token = guard.bind(0);
            try {
                AllocatorHooks memory = rig.session().backend().memory();
                memory.free(0, memory.allocate(0, device.impossibleBytes()), device.impossibleBytes());
            } catch (AccelportException wanted) {
                // Which kind it is, and that there is one, is for the memory rules to say.
            }
            guard.restore(token);
            expectBound(rig, device, "after a failed call");
        });
    }

    private static void context(Rig rig) {
        DeviceGuardProvider guard = rig.session().guard();
        whileBound(guard, 0, () -> {
            long context = guard.context(0);
            rig.onNewThread(() -> whileBound(guard, 0, () -> Expect.same("the context", context, guard.context(0))));
        });
    }

    /** Returns the token of the binding. */
    private static long whileBound(DeviceGuardProvider guard, int device, Runnable action) {
        long token = guard.bind(device);
        try {
            action.run();
        } finally {
            guard.restore(token);
        }
        return token;
    }

    /** A lenient driver works on whichever device is current, and then only the token tells which that is. */
    private static void expectToken(DeviceGuardProvider guard, int bound, int other, long token) {
        long now = whileBound(guard, other, () -> {});
        Expect.that(
                now == token,
                "bind to return the token " + Expect.hex(token) + " again, since device " + bound + " should be bound",
                "it returned " + Expect.hex(now));
    }

    /** Works on the device through the plugin's own objects, so that nothing binds it again. */
    private static void expectBound(Rig rig, Bench device, String when) {
        int ordinal = device.ordinal();
        AllocatorHooks memory = rig.session().backend().memory();
        var streams = rig.session().backend().streams();
        byte[] bytes = Bytes.pattern(3, 256);
        HostRegion back = rig.host(Bytes.blank(bytes.length));
        String expected = "device " + ordinal + " to be bound " + when;
        try {
            long stream = streams.defaultStream(ordinal);
            long address = memory.allocate(ordinal, bytes.length);
            memory.upload(ordinal, stream, rig.host(bytes), address);
            memory.download(ordinal, stream, address, back);
            streams.synchronizeStream(ordinal, stream);
            memory.free(ordinal, address, bytes.length);
        } catch (AccelportException e) {
            throw new Violation(expected, "a call on it threw " + Expect.describe(e), e);
        }
        Expect.bytes(expected, bytes, Bytes.of(back));
    }
}
