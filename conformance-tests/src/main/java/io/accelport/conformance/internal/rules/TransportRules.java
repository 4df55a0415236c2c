package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.LateWrite;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.spi.HostRegion;
import io.accelport.spi.TransportConverter;
import io.accelport.spi.memory.PinnedMemory;
import java.util.Arrays;

final class TransportRules {
    static final Chapter CHAPTER = Chapter.of(
            "Transport converter",
            new Rule("T1", "`prepareToSend` gives exactly the bytes of the range", TransportRules::sends),
            new Rule(
                    "T2",
                    "`prepareToSend` gives the bytes as the work queued on the stream leaves them",
                    TransportRules::sendsInOrder),
            new Rule(
                    "T3",
                    "After `land`, the stream's later work sees the received bytes in exactly their range",
                    TransportRules::receives),
            new Rule(
                    "T4",
                    "A converter keeps nothing between calls: transfers overlap, land in any order, or never land",
                    TransportRules::overlaps));

    private static final int SPAN = 8192;
    private static final int[][] OFFSETS_AND_LENGTHS = {{0, SPAN}, {0, 1}, {129, 4099}};

    private TransportRules() {}

    private static void sends(Rig rig) {
        Bench device = rig.device();
        byte[] bytes = Bytes.pattern(1, SPAN);
        long address = device.holding(bytes);
        long stream = device.newStream();
        for (int[] range : OFFSETS_AND_LENGTHS) {
            HostRegion region = send(rig, stream, address + range[0], range[1]);
            device.newEvent().record(stream).synchronize();
            Expect.bytes(
                    "the region to hold the range of size " + range[1] + " at offset " + range[0],
                    Arrays.copyOfRange(bytes, range[0], range[0] + range[1]),
                    Bytes.of(region));
        }
        device.expect("sending to leave the memory alone", address, bytes);
    }

    private static void sendsInOrder(Rig rig) {
        Bench device = rig.device();
        LateWrite late = new LateWrite(device);
        var ready = device.newEvent();
        HostRegion lent = lend(rig, LateWrite.SIZE);
        long stream = late.queue();
        // Lending may pin memory, which may wait for the device and so hide the fault.
        HostRegion region = rig.session()
                .transport()
                .prepareToSend(
                        0,
                        stream,
                        late.target(),
                        LateWrite.SIZE,
                        bytes -> bytes == lent.size() ? lent : lend(rig, bytes));
        ready.record(stream).synchronize();
        Expect.bytes("the region to hold an earlier write on the stream", late.news(), Bytes.of(region));
    }

    private static void receives(Rig rig) {
        Bench device = rig.device();
        long stream = device.newStream();
        for (int[] range : OFFSETS_AND_LENGTHS) {
            long address = device.blank(SPAN);
            long witness = device.blank(SPAN);
            byte[] bytes = Bytes.pattern(range[1], range[1]);
            HostRegion region = receive(rig, stream, address + range[0], bytes);
            rig.session().transport().land(0, stream, region, address + range[0]);
            device.copy(stream, address, witness, SPAN);
            device.streams().synchronizeStream(0, stream);
            device.expect(
                    "a copy after land to see the range of size " + range[1] + " at offset " + range[0] + " change",
                    witness,
                    Bytes.amidBlank(SPAN, range[0], bytes));
        }
    }

    private static void overlaps(Rig rig) {
        Bench device = rig.device();
        TransportConverter converter = rig.session().transport();
        long stream = device.newStream();
        int count = 3;
        long[] addresses = new long[count];
        HostRegion[] regions = new HostRegion[count];
        for (int i = 0; i < count; i++) {
            addresses[i] = device.blank(SPAN);
            regions[i] = receive(rig, stream, addresses[i], Bytes.pattern(i, SPAN));
        }
        // The last transfer fails, so it never lands.
        rig.onNewThread(() -> {
            converter.land(0, stream, regions[1], addresses[1]);
            converter.land(0, stream, regions[0], addresses[0]);
        });
        HostRegion[] sent = {send(rig, stream, addresses[0], SPAN), send(rig, stream, addresses[1], SPAN)};
        device.settle();
        for (int i = 0; i < sent.length; i++) {
            device.expect("overlapping receives to land their own bytes", addresses[i], Bytes.pattern(i, SPAN));
            Expect.bytes("overlapping sends to give their own bytes", Bytes.pattern(i, SPAN), Bytes.of(sent[i]));
        }
    }

    private static HostRegion send(Rig rig, long stream, long address, int length) {
        return ofLength(
                rig.session().transport().prepareToSend(0, stream, address, length, bytes -> lend(rig, bytes)), length);
    }

    /** Plays the channel: waits until it may write, and writes. */
    private static HostRegion receive(Rig rig, long stream, long address, byte[] contents) {
        HostRegion region = ofLength(
                rig.session()
                        .transport()
                        .allocateToReceive(0, stream, address, contents.length, bytes -> lend(rig, bytes)),
                contents.length);
        rig.device().newEvent().record(stream).synchronize();
        return Bytes.put(region, contents);
    }

    private static HostRegion ofLength(HostRegion region, int length) {
        Expect.that(region.size() == length, "a region of " + length + " bytes", "it has " + region.size());
        return region;
    }

    /** Lends what the core would: pinned memory where there is any. */
    private static HostRegion lend(Rig rig, long bytes) {
        HostRegion region = rig.session().has(PinnedMemory.class) ? PinnedRules.pinned(rig, bytes) : rig.host(bytes);
        return Bytes.put(region, new byte[Math.toIntExact(bytes)]);
    }
}
