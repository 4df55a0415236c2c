package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.LateWrite;
import io.accelport.conformance.internal.rig.Limits;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.spi.ByteSizes;
import io.accelport.spi.HostRegion;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;

final class CopyRules {
    static final Chapter CHAPTER = Chapter.of(
            "Copies",
            new Rule("C1", "What is uploaded is downloaded again, at any size", CopyRules::roundTrip),
            new Rule("C2", "An upload writes exactly its range, at any alignment", CopyRules::uploads),
            new Rule("C3", "A download writes exactly its region, at any alignment", CopyRules::downloads),
            new Rule("C4", "A copy within a device writes exactly its range, at any alignment", CopyRules::copies),
            new Rule("C5", "A fill sets exactly its range to any value, at any alignment", CopyRules::fills),
            new Rule("C6", "An upload waits for the work before it on its stream", CopyRules::uploadInOrder),
            new Rule("C7", "A download waits for the work before it on its stream", CopyRules::downloadInOrder),
            new Rule("C8", "A fill waits for the work before it on its stream", CopyRules::fillInOrder),
            new Rule("C9", "Copies within a device and fills work beyond 4 GiB", CopyRules::hugeOnDevice),
            new Rule("C10", "Uploads and downloads work beyond 4 GiB", CopyRules::hugeWithHost));

    /** Odd, so that it leaves a tail after pieces of any size. */
    private static final long HUGE = (4L << 30) + 8195;

    private static final int MARK = 512;
    /** Both ends, and astride the offsets at which a signed and an unsigned 32-bit number wrap. */
    private static final long[] MARKS = {0, (2L << 30) - MARK / 2, (4L << 30) - MARK / 2, HUGE - MARK};

    private static final int SLOT = 8192;
    private static final List<Piece> PIECES = pieces();
    private static final int SPAN = PIECES.size() * SLOT;

    /** One odd copy. Each has a slot of its own in the source and the target, so one look checks them all. */
    private record Piece(int from, int to, int length) {}

    @FunctionalInterface
    private interface Move {
        void queue(Piece piece);
    }

    private CopyRules() {}

    private static List<Piece> pieces() {
        int[][] shapes = {
            {0, 0, 1},
            {0, 0, 64},
            {0, 0, 65},
            {1, 1, 2},
            {0, 1, 63},
            {3, 0, 255},
            {7, 13, 1021},
            {64, 64, 4096},
            {4, 8, 12},
            {31, 33, 4099}
        };
        List<Piece> pieces = new ArrayList<>();
        for (int[] shape : shapes) {
            int start = pieces.size() * SLOT + 1024;
            pieces.add(new Piece(start + shape[0], start + shape[1], shape[2]));
        }
        return List.copyOf(pieces);
    }

    private static void roundTrip(Rig rig) {
        Bench device = rig.device();
        for (int size : new int[] {1, 2, 3, 31, 64, 255, 4096, 65_537, (3 << 20) + 5}) {
            byte[] bytes = Bytes.pattern(size, size);
            device.expect("a download to give back an upload of size " + size, device.holding(bytes), bytes);
        }
    }

    private static void uploads(Rig rig) {
        Bench device = rig.device();
        byte[] bytes = Bytes.pattern(2, SPAN);
        HostRegion source = rig.host(bytes);
        long target = device.blank(SPAN);
        long stream = device.newStream();
        byte[] wanted =
                move(bytes, piece -> device.upload(stream, source.slice(piece.from, piece.length), target + piece.to));
        expectPieces("an upload", wanted, device.read(target, SPAN));
        Expect.bytes("an upload to leave its source alone", bytes, Bytes.of(source));
    }

    private static void downloads(Rig rig) {
        Bench device = rig.device();
        byte[] bytes = Bytes.pattern(3, SPAN);
        long source = device.holding(bytes);
        HostRegion target = rig.host(Bytes.blank(SPAN));
        long stream = device.newStream();
        byte[] wanted = move(
                bytes, piece -> device.download(stream, source + piece.from, target.slice(piece.to, piece.length)));
        device.settle();
        expectPieces("a download", wanted, Bytes.of(target));
    }

    private static void copies(Rig rig) {
        Bench device = rig.device();
        byte[] bytes = Bytes.pattern(4, SPAN);
        long source = device.holding(bytes);
        long target = device.blank(SPAN);
        long stream = device.newStream();
        byte[] wanted = move(bytes, piece -> device.copy(stream, source + piece.from, target + piece.to, piece.length));
        expectPieces("a copy", wanted, device.read(target, SPAN));
        device.expect("a copy to leave its source alone", source, bytes);

        device.copy(stream, source, source + 1001, 1001);
        System.arraycopy(bytes, 0, bytes, 1001, 1001);
        device.expect("a copy between neighbouring ranges of one allocation to work", source, bytes);
    }

    private static void fills(Rig rig) {
        Bench device = rig.device();
        long stream = device.newStream();
        for (byte value : new byte[] {0, 1, 0x7f, (byte) 0x80, (byte) 0xff}) {
            long target = device.blank(SPAN);
            byte[] wanted = move(
                    Bytes.filled(SPAN, value), piece -> device.fill(stream, target + piece.to, piece.length, value));
            expectPieces("a fill", wanted, device.read(target, SPAN));
        }
    }

    /** Queues every piece, and returns what a blank target should then hold. */
    private static byte[] move(byte[] source, Move move) {
        byte[] wanted = Bytes.blank(SPAN);
        for (Piece piece : PIECES) {
            move.queue(piece);
            System.arraycopy(source, piece.from, wanted, piece.to, piece.length);
        }
        return wanted;
    }

    private static void expectPieces(String what, byte[] wanted, byte[] seen) {
        for (Piece piece : PIECES) {
            int slot = piece.to / SLOT * SLOT;
            Expect.bytes(
                    what + " of size " + piece.length + " at offset " + (piece.to - slot) + " to write just that range",
                    Arrays.copyOfRange(wanted, slot, slot + SLOT),
                    Arrays.copyOfRange(seen, slot, slot + SLOT));
        }
    }

    private static void uploadInOrder(Rig rig) {
        expectUploadInOrder(rig.device(), rig.host(LateWrite.SIZE));
    }

    static void expectUploadInOrder(Bench device, HostRegion source) {
        byte[] bytes = Bytes.pattern(6, LateWrite.SIZE);
        Bytes.put(source, bytes);
        LateWrite late = new LateWrite(device);
        device.upload(late.queue(), source, late.target());
        device.expect("an upload to overwrite an earlier write on its stream", late.target(), bytes);
    }

    private static void downloadInOrder(Rig rig) {
        expectDownloadInOrder(rig.device(), rig.host(LateWrite.SIZE));
    }

    static void expectDownloadInOrder(Bench device, HostRegion target) {
        Bytes.put(target, new byte[LateWrite.SIZE]);
        LateWrite late = new LateWrite(device);
        device.download(late.queue(), late.target(), target);
        device.settle();
        Expect.bytes("a download to see an earlier write on its stream", late.news(), Bytes.of(target));
    }

    private static void fillInOrder(Rig rig) {
        Bench device = rig.device();
        LateWrite late = new LateWrite(device);
        device.fill(late.queue(), late.target(), LateWrite.SIZE, (byte) 0);
        device.expect("a fill to overwrite an earlier write on its stream", late.target(), new byte[LateWrite.SIZE]);
    }

    private static void hugeOnDevice(Rig rig) {
        Bench device = rig.device();
        requireRoom(rig, 2 * HUGE);
        long source = orUnsupported(() -> device.allocate(HUGE));
        long target = orUnsupported(() -> device.allocate(HUGE));
        blankHuge(rig, target);
        for (long mark : MARKS) {
            device.write(source + mark, mark(mark));
        }
        device.copy(device.defaultStream(), source, target, HUGE);
        for (long mark : MARKS) {
            device.expect(toReach("a copy", mark), target + mark, mark(mark));
        }
        device.fill(device.defaultStream(), target, HUGE, (byte) 0);
        for (long mark : MARKS) {
            device.expect(toReach("a fill", mark), target + mark, new byte[MARK]);
        }
    }

    private static void hugeWithHost(Rig rig) {
        Bench device = rig.device();
        requireRoom(rig, HUGE);
        long address = orUnsupported(() -> device.allocate(HUGE));
        HostRegion host = HostRegion.at(orUnsupported(() -> rig.host(HUGE).address()), HUGE);
        blankHuge(rig, address);
        for (long mark : MARKS) {
            Bytes.put(host.slice(mark, MARK), mark(mark));
        }
        device.upload(device.defaultStream(), host, address);
        for (long mark : MARKS) {
            device.expect(toReach("an upload", mark), address + mark, mark(mark));
        }
        // Where device memory is the machine's own, a new source that is hardly touched halves what the rule takes.
        device.free(address);
        long source = orUnsupported(() -> device.allocate(HUGE));
        for (long mark : MARKS) {
            device.write(source + mark, mark(mark));
            Bytes.put(host.slice(mark, MARK), Bytes.blank(MARK));
        }
        device.download(device.defaultStream(), source, host);
        device.settle();
        for (long mark : MARKS) {
            Expect.bytes(toReach("a download", mark), mark(mark), Bytes.of(host.slice(mark, MARK)));
        }
    }

    /** The first touch of a machine's own memory is what takes the time, so several threads share it. */
    private static void blankHuge(Rig rig, long address) {
        Bench device = rig.device();
        int parts = 4;
        rig.inParallel(parts, part -> {
            long start = HUGE * part / parts;
            device.fill(device.newStream(), address + start, HUGE * (part + 1) / parts - start, Bytes.BLANK);
        });
        device.settle();
    }

    private static byte[] mark(long offset) {
        return Bytes.pattern(offset, MARK);
    }

    private static String toReach(String what, long offset) {
        return what + " of " + HUGE + " bytes to write the " + MARK + " at offset " + offset;
    }

    /** A device's memory may be the machine's own, so the machine needs room for both sides of the copy. */
    private static void requireRoom(Rig rig, long onDevice) {
        Limits limits = rig.subject().limits();
        require(2 * HUGE, limits.memoryBytes(), "memory, and the run is limited to ");
        require(onDevice, rig.device().spareBytes(), "device memory, and half of what is free is ");
        require(2 * HUGE, limits.spareHostBytes().getAsLong() / 2, "memory, and half of what the machine has left is ");
        rig.askForMoreTime();
    }

    private static void require(long needed, long spare, String what) {
        if (needed > spare) {
            throw Inapplicable.here(
                    "It needs " + ByteSizes.format(needed) + " of " + what + ByteSizes.format(spare) + ".");
        }
    }

    private static long orUnsupported(LongSupplier allocation) {
        try {
            return allocation.getAsLong();
        } catch (OutOfDeviceMemoryException e) {
            throw Inapplicable.here("It needs more than 4 GiB in one piece: " + e.getMessage());
        }
    }
}
