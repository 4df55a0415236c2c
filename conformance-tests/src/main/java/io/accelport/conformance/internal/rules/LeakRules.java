package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.leaks.Activity;
import io.accelport.conformance.internal.leaks.Leaks;
import io.accelport.conformance.internal.programs.Search;
import io.accelport.conformance.internal.programs.Theme;
import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.Session;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ByteSizes;
import io.accelport.spi.HostRegion;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.memory.PeerAccess;
import io.accelport.spi.memory.PinnedMemory;
import io.accelport.spi.memory.VirtualMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/** The rounds here call the SPI directly, since a {@link Bench} remembers all that it makes. */
final class LeakRules {
    static final Chapter CHAPTER = Chapter.of(
            "Leaks",
            new Rule("U1", "Allocating and freeing leave nothing behind, nor does a refusal", LeakRules::allocations),
            new Rule("U2", "Copies and fills leave nothing behind", LeakRules::transfers),
            new Rule("U3", "Streams, events and waits leave nothing behind", LeakRules::streams),
            new Rule("U4", "Pinned memory leaves nothing behind, nor does a refusal", LeakRules::pinned),
            new Rule(
                    "U5",
                    "Reservations, pages and mappings leave nothing behind, nor does a refusal",
                    LeakRules::pages),
            new Rule("U6", "Launches leave nothing behind, nor does a name that a module lacks", LeakRules::kernels),
            new Rule("U7", "A backend that was used and closed leaves nothing behind", LeakRules::backends),
            new Rule("U8", "Generated programs leave nothing behind", LeakRules::programs));

    private static final long[] SIZES = {100, 4096, (256 << 10) + 1, 2 << 20, (17 << 20) + 1};

    private LeakRules() {}

    /** Adds an activity for each size that the device has room for, with fewer rounds for the larger. */
    private static void forSizes(List<Activity> activities, Bench device, String what, LongConsumer round) {
        for (long bytes : SIZES) {
            if (bytes <= device.spareBytes() / 16) {
                int rounds = (int) Math.min(1024, (40 << 20) / bytes);
                activities.add(new Activity(what + " " + ByteSizes.format(bytes), rounds, () -> round.accept(bytes)));
            }
        }
    }

    private static Activity refusal(String what, Runnable request) {
        return new Activity(
                "asking for " + what, 1024, () -> Expect.refusal(OutOfDeviceMemoryException.class, what, request));
    }

    private static void allocations(Rig rig) {
        Bench device = rig.device();
        AllocatorHooks memory = device.memory();
        long stream = device.newStream();
        List<Activity> activities = new ArrayList<>();
        forSizes(activities, device, "allocating, using and freeing", bytes -> {
            long address = memory.allocate(0, bytes);
            memory.fill(0, stream, address, Math.min(bytes, 64 << 10), (byte) 1);
            memory.free(0, address, bytes);
        });
        activities.add(new Activity("freeing what a thread allocated before it ended", 64, () -> {
            long[] address = new long[1];
            rig.onNewThread(() -> address[0] = memory.allocate(0, 4096));
            memory.free(0, address[0], 4096);
        }));
        long impossible = device.impossibleBytes();
        activities.add(refusal("more than the device has", () -> device.allocate(impossible)));
        Leaks.expectNone(rig, activities);
    }

    private static void transfers(Rig rig) {
        Bench device = rig.device();
        long most = Math.min(SIZES[SIZES.length - 1], device.spareBytes() / 16) + 1;
        long here = device.allocate(most);
        long there = device.allocate(most);
        long stream = device.newStream();
        List<Activity> activities = new ArrayList<>();
        withHost(activities, device, stream, here, rig.host(most), "");
        Runnable wait = () -> device.streams().synchronizeStream(0, stream);
        forSizes(activities, device, "copying and filling", bytes -> {
            device.copy(stream, here + bytes % 2, there, bytes);
            device.fill(stream, there + bytes % 2, bytes, (byte) 1);
            wait.run();
        });
        if (reaches(rig, 0, 1)) {
            PeerAccess peers = rig.capability(PeerAccess.class);
            long far = rig.secondDevice().allocate(most);
            forSizes(activities, device, "a peer copy of", bytes -> {
                peers.copyPeer(0, stream, 0, here, 1, far, bytes);
                wait.run();
            });
        }
        Leaks.expectNone(rig, activities);
    }

    /** Enables the access, if there can be any. */
    private static boolean reaches(Rig rig, int device, int peer) {
        Session session = rig.session();
        boolean possible = session.guard().count() > 1
                && session.has(PeerAccess.class)
                && session.capability(PeerAccess.class).canAccess(device, peer);
        if (possible) {
            PeerRules.enabled(rig, device, peer);
        }
        return possible;
    }

    private static void withHost(
            List<Activity> activities, Bench device, long stream, long address, HostRegion host, String kind) {
        forSizes(activities, device, "uploading" + kind, bytes -> {
            device.upload(stream, host.slice(bytes % 2, bytes), address);
            device.streams().synchronizeStream(0, stream);
        });
        forSizes(activities, device, "downloading" + kind, bytes -> {
            device.download(stream, address, host.slice(bytes % 2, bytes));
            device.streams().synchronizeStream(0, stream);
        });
    }

    private static void streams(Rig rig) {
        Bench device = rig.device();
        StreamProvider streams = device.streams();
        long first = device.newStream();
        long second = device.newStream();
        long address = device.allocate(64 << 10);
        List<Activity> activities = new ArrayList<>();
        for (StreamPriority priority : StreamPriority.values()) {
            activities.add(new Activity("creating, using and destroying a " + priority + " stream", 512, () -> {
                long stream = streams.createStream(0, priority);
                device.fill(stream, address, 64 << 10, (byte) 1);
                streams.synchronizeStream(0, stream);
                streams.destroyStream(0, stream);
            }));
        }
        for (boolean timed : new boolean[] {false, true}) {
            String kind = timed ? "a timed event" : "an event";
            activities.add(new Activity(
                    "creating and destroying " + kind,
                    8192,
                    () -> streams.destroyEvent(0, streams.createEvent(0, timed))));
            activities.add(new Activity("recording, waiting for and destroying " + kind, 4096, () -> {
                long event = streams.record(0, streams.createEvent(0, timed), first);
                streams.synchronizeEvent(0, event);
                streams.destroyEvent(0, event);
            }));
            activities.add(new Activity("destroying " + kind + " that a stream still waits for", 2048, () -> {
                device.fill(first, address, 64 << 10, (byte) 1);
                long event = streams.record(0, streams.record(0, streams.createEvent(0, timed), first), first);
                streams.waitFor(0, second, event);
                streams.destroyEvent(0, event);
                streams.synchronizeDevice(0);
            }));
        }
        var kept = device.newEvent();
        activities.add(new Activity("recording one event again, and polling", 4096, () -> {
            kept.record(first).holdBack(second);
            rig.pollUntil(() -> kept.isFinished() && streams.isIdle(0, second));
        }));
        Leaks.expectNone(rig, activities);
    }

    private static void pinned(Rig rig) {
        PinnedMemory memory = rig.capability(PinnedMemory.class);
        Bench device = rig.device();
        long most = Math.min(SIZES[SIZES.length - 1], device.spareBytes() / 16) + 1;
        long address = device.allocate(most);
        long stream = device.newStream();
        List<Activity> activities = new ArrayList<>();
        forSizes(activities, device, "pinning, using and freeing", bytes -> {
            long block = memory.allocatePinned(0, bytes);
            device.download(stream, address, HostRegion.at(block, 64));
            device.streams().synchronizeStream(0, stream);
            memory.freePinned(0, block, bytes);
        });
        activities.add(refusal("more than can be pinned", () -> PinnedRules.pinned(rig, PinnedRules.IMPOSSIBLE_BYTES)));
        withHost(activities, device, stream, address, PinnedRules.pinned(rig, most), ", with pinned memory,");
        Leaks.expectNone(rig, activities);
    }

    private static void pages(Rig rig) {
        Pages pages = new Pages(rig);
        VirtualMemory memory = pages.memory;
        Bench device = rig.device();
        long size = pages.size;
        long place = pages.reserve(1);
        boolean hasPeer = reaches(rig, 1, 0);
        long impossible = (device.impossibleBytes() + size - 1) & -size;
        Leaks.expectNone(
                rig,
                List.of(
                        new Activity(
                                "reserving addresses", 256, () -> memory.unreserve(0, memory.reserve(0, size), size)),
                        new Activity("mapping and using a new page", 64, () -> {
                            long page = memory.createPage(0, size);
                            memory.map(0, place, size, page);
                            if (hasPeer) {
                                memory.grantAccess(0, place, size, 1);
                            }
                            device.fill(device.defaultStream(), place, 64, (byte) 1);
                            memory.unmap(0, place, size);
                            memory.destroyPage(0, page, size);
                        }),
                        refusal("a page larger than the device", () -> memory.createPage(0, impossible))));
    }

    private static void kernels(Rig rig) {
        SelfTestKernel kernel = new SelfTestKernel(rig);
        Kernels kernels = kernel.kernels;
        Bench device = rig.device();
        long address = device.blank(64);
        long stream = device.newStream();
        Leaks.expectNone(
                rig,
                List.of(
                        new Activity("launching", 4096, () -> {
                            kernel.invert(stream, SelfTestKernel.ONE_BLOCK, address, 64);
                            device.streams().synchronizeStream(0, stream);
                        }),
                        new Activity(
                                "looking for a kernel that is not there",
                                1024,
                                () -> Expect.refusal(
                                        BadArgumentException.class,
                                        "an unknown name",
                                        () -> kernels.findKernel(0, kernel.module, "no_such_kernel")))));
    }

    private static void backends(Rig rig) {
        HostRegion host = rig.pageable(64 << 10);
        Leaks.expectNone(rig, List.of(new Activity("opening, using and closing a backend", 32, () -> {
            Session session = rig.openAside();
            Bench device = session.device(0);
            long stream = device.newStream();
            HostRegion source = session.takesOnlyPinnedMemory() ? session.pinned(host.size()) : host;
            device.upload(stream, source, device.allocate(host.size()));
            device.newEvent().record(stream).synchronize();
            session.close();
        })));
    }

    private static void programs(Rig rig) {
        int count =
                (int) Math.ceil(10 * Math.min(1, rig.subject().limits().effort().share()));
        Leaks.expectNone(
                rig,
                List.of(
                        new Activity(
                                "the first programs of rule W1",
                                1,
                                Search.rehearsal(rig, Theme.SMALL_TRANSFERS, count)),
                        new Activity(
                                "the first programs of rule W5", 1, Search.rehearsal(rig, Theme.ORDER, 3 * count))));
    }
}
