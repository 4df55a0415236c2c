package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.LateWrite;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.spi.HostRegion;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.memory.PinnedMemory;
import java.util.Arrays;

final class PinnedRules {
    static final Chapter CHAPTER = Chapter.of(
            "Pinned memory",
            new Rule("P1", "Pinned allocations are aligned to 16 bytes and do not overlap", PinnedRules::apart),
            new Rule("P2", "Pinned memory works in copies on every device", PinnedRules::everyDevice),
            new Rule("P3", "Copies with pinned memory wait for the work before them", PinnedRules::inOrder),
            new Rule(
                    "P4",
                    "Asking for more than can be pinned throws `OutOfDeviceMemoryException`",
                    PinnedRules::outOfMemory),
            new Rule("P5", "A copy may use any part of a pinned allocation", PinnedRules::anyPart),
            new Rule("P6", "A plugin that says `needsPinnedMemory` has this capability", PinnedRules::hasWhatItNeeds),
            new Rule(
                    "P7",
                    "A copy with pinned memory does not block the caller, on any device",
                    PinnedRules::neverBlocks));

    /** More than a process can address, so the refusal comes before any page is pinned. */
    static final long IMPOSSIBLE_BYTES = (1L << 58) + 4096;

    private PinnedRules() {}

    static HostRegion pinned(Rig rig, long bytes) {
        return rig.session().pinned(bytes);
    }

    private static void apart(Rig rig) {
        Ranges ranges = new Ranges();
        for (int size : new int[] {1, 7, 100, 4097, 3, (1 << 20) + 1}) {
            long address = pinned(rig, size).address();
            Ranges.expectAligned(address, 16);
            ranges.add(address, size);
        }
    }

    private static void everyDevice(Rig rig) {
        int size = 70_001;
        HostRegion region = pinned(rig, 2L * size);
        for (int i = 0; i < rig.session().guard().count(); i++) {
            Bench device = rig.session().device(i);
            byte[] bytes = Bytes.pattern(i, size);
            Bytes.put(region, Bytes.amidBlank(2 * size, 0, bytes));
            long address = device.blank(size);
            long stream = device.newStream();
            device.upload(stream, region.slice(0, size), address);
            device.download(stream, address, region.slice(size, size));
            device.settle();
            Expect.bytes("pinned bytes to come back from device " + i, bytes, Bytes.of(region.slice(size, size)));
        }
    }

    /** Each direction is checked against a copy with another block, so that two equal mistakes cannot cancel out. */
    private static void anyPart(Rig rig) {
        Bench device = rig.device();
        int offset = 4099;
        byte[] part = Bytes.pattern(5, 1000);
        byte[] whole = Bytes.amidBlank(8192, offset, part);
        HostRegion region = Bytes.put(pinned(rig, whole.length), whole);
        long address = device.blank(part.length);
        device.upload(device.defaultStream(), region.slice(offset, part.length), address);
        device.expect("an upload to read from its offset in a pinned allocation", address, part);
        Bytes.put(region, Bytes.blank(whole.length));
        device.download(device.defaultStream(), address, region.slice(offset, part.length));
        device.settle();
        Expect.bytes("a download to write at its offset in a pinned allocation", whole, Bytes.of(region));
    }

    private static void hasWhatItNeeds(Rig rig) {
        Expect.that(
                !rig.session().memory().needsPinnedMemory() || rig.session().has(PinnedMemory.class),
                "a PinnedMemory capability, since needsPinnedMemory is true",
                "there is none");
        rig.capability(PinnedMemory.class);
    }

    private static void neverBlocks(Rig rig) {
        HostRegion region = pinned(rig, LateWrite.SIZE);
        for (int i = 0; i < rig.session().guard().count(); i++) {
            Bench device = rig.session().device(i);
            long address = device.blank(LateWrite.SIZE);
            Blocking.expectNone(
                    device,
                    "each copy with pinned memory on device " + i,
                    (stream, end) -> !end.isFinished(),
                    (stream, end) -> {
                        device.download(stream, address, region);
                        device.upload(stream, region, address);
                    });
        }
    }

    private static void inOrder(Rig rig) {
        HostRegion region = pinned(rig, LateWrite.SIZE);
        CopyRules.expectUploadInOrder(rig.device(), region);
        CopyRules.expectDownloadInOrder(rig.device(), region);
        Bench device = rig.device();
        for (int size : new int[] {1, LateWrite.SIZE}) {
            LateWrite late = new LateWrite(device);
            long witness = device.blank(size);
            HostRegion part = Bytes.put(region.slice(0, size), new byte[size]);
            device.download(late.queue(), late.target(), part);
            device.upload(late.writer(), part, witness);
            device.expect(
                    "an upload to read what an earlier download on its stream wrote",
                    witness,
                    Arrays.copyOf(late.news(), size));
        }
    }

    private static void outOfMemory(Rig rig) {
        rig.capability(PinnedMemory.class);
        Expect.refusal(OutOfDeviceMemoryException.class, "pinning 256 PiB", () -> pinned(rig, IMPOSSIBLE_BYTES));
        pinned(rig, 4096);
        rig.device().expectWorking("after a refusal");
    }
}
