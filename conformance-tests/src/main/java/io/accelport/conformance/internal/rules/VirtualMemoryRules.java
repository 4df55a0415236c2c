package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.SlowStream;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.memory.PeerAccess;
import java.util.Arrays;

final class VirtualMemoryRules {
    static final Chapter CHAPTER = Chapter.of(
            "Virtual memory",
            new Rule(
                    "V1",
                    "The granularity is a power of two, and reservations are aligned to it and do not overlap",
                    VirtualMemoryRules::reservations),
            new Rule("V2", "A reservation may be larger than the device", VirtualMemoryRules::largerThanDevice),
            new Rule("V3", "Copies and fills span neighbouring mappings", VirtualMemoryRules::spans),
            new Rule("V4", "A page keeps its bytes when it is mapped somewhere else", VirtualMemoryRules::moves),
            new Rule(
                    "V5", "Unmapping lets queued work that uses the page finish first", VirtualMemoryRules::unmapWaits),
            new Rule(
                    "V6",
                    "A page larger than the device throws `OutOfDeviceMemoryException`",
                    VirtualMemoryRules::outOfMemory),
            new Rule("V7", "Destroying a page gives the memory back", VirtualMemoryRules::givesBack),
            new Rule(
                    "V8",
                    "Where `mapsPageTwice` says so, two mappings of a page show the same bytes",
                    VirtualMemoryRules::twice),
            new Rule("V9", "A peer can copy from a mapping that was opened to it", VirtualMemoryRules::granted));

    private static final int SIZE = 4096;

    private VirtualMemoryRules() {}

    private static void reservations(Rig rig) {
        Pages pages = new Pages(rig);
        Ranges ranges = new Ranges();
        for (int count : new int[] {1, 3, 2, 16}) {
            long address = pages.reserve(count);
            Ranges.expectAligned(address, pages.size);
            ranges.add(address, count * pages.size);
        }
    }

    private static void largerThanDevice(Rig rig) {
        Pages pages = new Pages(rig);
        long count = rig.device().totalBytes() / pages.size * 9 / 8 + 2;
        long last = pages.reserve(count) + (count - 1) * pages.size;
        pages.map(last, pages.create());
        byte[] bytes = Bytes.pattern(2, SIZE);
        rig.device().write(last, bytes);
        rig.device().expect("a page at the end of the reservation to keep its bytes", last, bytes);
    }

    private static void spans(Rig rig) {
        Pages pages = new Pages(rig);
        Bench device = rig.device();
        long base = pages.reserve(2);
        pages.map(base + pages.size, pages.create());
        pages.map(base, pages.create());
        int length = (int) Math.min(SIZE, pages.size);
        long astride = base + pages.size - length / 2;
        byte[] bytes = Bytes.pattern(3, length);
        long witness = device.blank(length);

        device.write(astride, bytes);
        device.expect(
                "an upload across two mappings to reach the second",
                base + pages.size,
                Arrays.copyOfRange(bytes, length / 2, length));
        device.copy(device.defaultStream(), astride, witness, length);
        device.expect("a copy to read across two mappings", witness, bytes);
        device.fill(device.defaultStream(), astride, length, (byte) 7);
        device.expect("a fill to write across two mappings", astride, Bytes.filled(length, (byte) 7));
    }

    private static void moves(Rig rig) {
        Pages pages = new Pages(rig);
        Bench device = rig.device();
        long[] addresses = {pages.reserve(1), pages.reserve(1)};
        long[] handles = {pages.create(), pages.create()};
        for (int i = 0; i < 2; i++) {
            pages.map(addresses[i], handles[i]);
            device.write(addresses[i], Bytes.pattern(i, SIZE));
            pages.unmap(addresses[i]);
        }
        for (int i = 0; i < 2; i++) {
            pages.map(addresses[1 - i], handles[i]);
            device.expect("a page to bring its bytes to another address", addresses[1 - i], Bytes.pattern(i, SIZE));
        }
    }

    private static void unmapWaits(Rig rig) {
        Pages pages = new Pages(rig);
        Bench device = rig.device();
        long address = pages.reserve(1);
        long other = pages.create();
        byte[] bytes = Bytes.pattern(5, SIZE);
        pages.map(address, other);
        device.write(address, Bytes.blank(SIZE));
        pages.unmap(address);
        pages.map(address, pages.create());
        device.write(address, bytes);
        long witness = device.blank(SIZE);
        SlowStream slow = device.slowStream();

        device.copy(slow.delayed(), address, witness, SIZE);
        pages.unmap(address);
        pages.map(address, other);
        device.expect("a copy that was queued before the unmap to read the old page", witness, bytes);
    }

    private static void outOfMemory(Rig rig) {
        Pages pages = new Pages(rig);
        long bytes = (rig.device().impossibleBytes() + pages.size - 1) & -pages.size;
        Expect.refusal(
                OutOfDeviceMemoryException.class,
                "a page of " + bytes + " bytes",
                () -> pages.memory.destroyPage(0, pages.memory.createPage(0, bytes), bytes));
        pages.create();
    }

    private static void givesBack(Rig rig) {
        Pages pages = new Pages(rig);
        long bytes = Math.max(pages.size, MemoryRules.leakProbeBytes(rig.device()));
        MemoryRules.expectNoLeak(
                rig.device(),
                bytes,
                "creating and destroying a page of",
                () -> pages.memory.destroyPage(0, pages.memory.createPage(0, bytes), bytes));
    }

    private static void twice(Rig rig) {
        Pages pages = new Pages(rig);
        if (!pages.memory.mapsPageTwice()) {
            throw new Inapplicable("The backend maps a page at one address only.");
        }
        long base = pages.reserve(2);
        long page = pages.create();
        pages.map(base, page);
        pages.map(base + pages.size, page);
        byte[] bytes = Bytes.pattern(8, SIZE);
        rig.device().write(base + pages.size, Bytes.blank(SIZE));
        rig.device().write(base, bytes);
        rig.device().expect("a write through one mapping to show in the other", base + pages.size, bytes);
        pages.unmap(base);
        rig.device().expect("one mapping to outlast the other", base + pages.size, bytes);
    }

    private static void granted(Rig rig) {
        Pages pages = new Pages(rig);
        PeerAccess peers = PeerRules.enabled(rig, 1, 0);
        Bench peer = rig.secondDevice();
        long address = pages.reserve(1);
        pages.map(address, pages.create());
        byte[] bytes = Bytes.pattern(9, SIZE);
        rig.device().write(address, bytes);
        pages.memory.grantAccess(0, address, pages.size, 1);
        long target = peer.blank(SIZE);
        peers.copyPeer(1, peer.newStream(), 0, address, 1, target, SIZE);
        peer.expect("the peer to read the mapping", target, bytes);
        rig.device().expect("the owner to keep its own access", address, bytes);
    }
}
