package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.LateWrite;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ElementType;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.collective.Collectives;
import io.accelport.spi.collective.PeerTransfer;
import io.accelport.spi.collective.Reduction;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Two ranks get a process and a device each: some libraries take an id once in a process, and no device twice. */
final class CollectiveRules {
    static final Chapter CHAPTER = Chapter.of(
            "Collectives",
            new Rule(
                    "R1",
                    "The library has a type and sums, and says the same about them each time",
                    CollectiveRules::supported),
            new Rule("R2", "A group id of the wrong length throws `BadArgumentException`", CollectiveRules::malformed),
            new Rule("R3", "A collective runs in the order of its stream", CollectiveRules::inOrder),
            new Rule("R4", "After an abort the device works, and can join another group", CollectiveRules::aborts),
            amongTwo(
                    "R5",
                    "`allReduce` and `reduceScatter` are right for every supported type and reduction",
                    CollectiveRules::reduces),
            amongTwo(
                    "R6",
                    "`broadcast`, `allGather`, `send` and `receive` move the right elements",
                    CollectiveRules::moves),
            new Rule(
                    "R7",
                    "After `beginJoin`, an operation is on its stream once the communicator is ready",
                    CollectiveRules::inOrderOnceReady),
            amongTwo(
                    "R8",
                    "In an `exchange` both ranks may send first, and their transfers pair up in order",
                    CollectiveRules::exchanges));

    private static final int COUNT = 256;
    private static final long POLL_NANOS = 100_000;

    /** One rank of a communicator. Its number is also that of its device. */
    private record Member(Collectives library, Bench device, long stream, long communicator) {
        int rank() {
            return device.ordinal();
        }

        void allReduce(long source, long target, long count, ElementType type, Reduction reduction) {
            library.allReduce(rank(), stream, communicator, source, target, count, type, reduction);
        }
    }

    private CollectiveRules() {}

    private static Rule amongTwo(String id, String statement, Consumer<Member> part) {
        return new Rule(
                id,
                statement,
                rig -> {
                    byte[] group = newGroup(rig);
                    rig.secondDevice();
                    rig.besideSecondProcess(() -> takePart(rig, group, 0, part), group);
                },
                rig -> takePart(rig, rig.told(0), 1, part));
    }

    private static void takePart(Rig rig, byte[] group, int rank, Consumer<Member> part) {
        Collectives library = rig.capability(Collectives.class);
        Bench device = rig.session().device(rank);
        long stream = device.newStream();
        long communicator = library.join(rank, group, 2, rank);
        try {
            part.accept(new Member(library, device, stream, communicator));
            device.settle();
            library.checkHealth(rank, communicator);
        } catch (RuntimeException e) {
            rig.session().atEnd(() -> library.abort(rank, communicator));
            throw e;
        }
        // Leaving may wait for the other rank, so it cannot be put off until that one has ended.
        library.leave(rank, communicator);
    }

    private static byte[] newGroup(Rig rig) {
        try {
            return rig.capability(Collectives.class).newGroupId(0);
        } catch (BackendUnavailableException e) {
            throw Inapplicable.here(String.valueOf(e.getMessage()));
        }
    }

    private static List<ElementType> types(Collectives library) {
        List<ElementType> types =
                Arrays.stream(ElementType.values()).filter(library::supports).toList();
        Expect.that(!types.isEmpty(), "a supported type", "there is none");
        return types;
    }

    private static List<Reduction> reductions(Collectives library) {
        return Arrays.stream(Reduction.values()).filter(library::supports).toList();
    }

    private static ElementType commonestType(Collectives library) {
        return library.supports(ElementType.FLOAT32)
                ? ElementType.FLOAT32
                : types(library).get(0);
    }

    private static void supported(Rig rig) {
        Collectives library = rig.capability(Collectives.class);
        Expect.that(library.supports(Reduction.SUM), "support for SUM", "there is none");
        Expect.same("the supported types", types(library), types(library));
        Expect.same("the supported reductions", reductions(library), reductions(library));
    }

    private static void malformed(Rig rig) {
        Collectives library = rig.capability(Collectives.class);
        // Without the vendor's library, the refusal may as well be about that.
        byte[] good = newGroup(rig);
        for (int length : new int[] {0, good.length - 1, good.length + 1}) {
            Expect.refusal(
                    BadArgumentException.class,
                    "joining with an id of " + length + " bytes in place of " + good.length,
                    () -> library.abort(0, library.join(0, Arrays.copyOf(good, length), 1, 0)));
        }
        library.leave(0, library.join(0, good, 1, 0));
    }

    private static void inOrder(Rig rig) {
        Collectives library = rig.capability(Collectives.class);
        Bench device = rig.device();
        long communicator = library.join(0, newGroup(rig), 1, 0);
        rig.session().atEnd(() -> library.leave(0, communicator));
        ElementType type = commonestType(library);
        LateWrite late = new LateWrite(device);
        long gathered = device.blank(LateWrite.SIZE);
        long witness = device.blank(LateWrite.SIZE);
        long stream = late.queue();
        library.allGather(0, stream, communicator, late.target(), gathered, LateWrite.SIZE / type.bytes(), type);
        device.copy(stream, gathered, witness, LateWrite.SIZE);
        device.expect("a lone rank's allGather to run between the copies around it", witness, late.news());
    }

    private static void inOrderOnceReady(Rig rig) {
        Collectives library = rig.capability(Collectives.class);
        Bench device = rig.device();
        long communicator = library.beginJoin(0, newGroup(rig), 1, 0);
        Runnable awaitReady = () -> {
            while (!library.isReady(0, communicator)) {
                LockSupport.parkNanos(POLL_NANOS);
            }
        };
        try {
            awaitReady.run();
            ElementType type = commonestType(library);
            LateWrite late = new LateWrite(device);
            long gathered = device.blank(LateWrite.SIZE);
            long witness = device.blank(LateWrite.SIZE);
            long stream = late.queue();
            library.allGather(0, stream, communicator, late.target(), gathered, LateWrite.SIZE / type.bytes(), type);
            awaitReady.run();
            device.copy(stream, gathered, witness, LateWrite.SIZE);
            device.expect("an allGather that is ready to run before the next copy", witness, late.news());
            library.beginLeave(0, communicator);
            awaitReady.run();
        } catch (RuntimeException e) {
            rig.session().atEnd(() -> library.abort(0, communicator));
            throw e;
        }
        library.leave(0, communicator);
    }

    private static void exchanges(Member member) {
        Bench device = member.device;
        int rank = member.rank();
        int peer = 1 - rank;
        ElementType type = commonestType(member.library);
        int size = COUNT * type.bytes();
        long first = device.blank(size);
        long second = device.blank(size);
        member.library.exchange(
                rank,
                member.stream,
                member.communicator,
                rank,
                List.of(
                        PeerTransfer.send(device.holding(Bytes.pattern(rank, size)), COUNT, type, peer),
                        PeerTransfer.send(device.holding(Bytes.pattern(2 + rank, size)), COUNT, type, peer),
                        PeerTransfer.receive(first, COUNT, type, peer),
                        PeerTransfer.receive(second, COUNT, type, peer)));
        device.expect("rank " + rank + "'s first receive to get the first send", first, Bytes.pattern(peer, size));
        device.expect(
                "rank " + rank + "'s second receive to get the second send", second, Bytes.pattern(2 + peer, size));
    }

    private static void aborts(Rig rig) {
        Collectives library = rig.capability(Collectives.class);
        library.abort(0, library.join(0, newGroup(rig), 1, 0));
        rig.device().expectWorking("after an abort");
        long communicator = library.join(0, newGroup(rig), 1, 0);
        rig.session().atEnd(() -> library.leave(0, communicator));
        library.checkHealth(0, communicator);
    }

    private static void reduces(Member member) {
        long source = member.device.allocate(2L * COUNT * Long.BYTES);
        long target = member.device.allocate(2L * COUNT * Long.BYTES);
        for (ElementType type : types(member.library)) {
            for (Reduction reduction : reductions(member.library)) {
                try {
                    expectReduced(member, source, target, type, reduction);
                } catch (UnsupportedFeatureException refused) {
                    // Some chips have a type and a reduction, but not the two together.
                    if (type == commonestType(member.library) && reduction == Reduction.SUM) {
                        throw refused;
                    }
                }
            }
        }
    }

    private static void expectReduced(Member member, long source, long target, ElementType type, Reduction reduction) {
        Bench device = member.device;
        int rank = member.rank();
        byte[] wanted = Elements.encode(Elements.reduced(2 * COUNT, type, reduction), type);
        int half = wanted.length / 2;
        String what = " to give rank " + rank + " the " + reduction + " of " + type;
        device.write(source, Elements.encode(Elements.ofRank(rank, 2 * COUNT, type), type));
        device.write(target, Bytes.blank(wanted.length));

        member.library.reduceScatter(rank, member.stream, member.communicator, source, target, COUNT, type, reduction);
        byte[] part = Arrays.copyOfRange(wanted, rank * half, (rank + 1) * half);
        device.expect("reduceScatter" + what, target, Bytes.amidBlank(wanted.length, 0, part));
        member.allReduce(source, target, 2 * COUNT, type, reduction);
        member.allReduce(source, source, 2 * COUNT, type, reduction);
        device.expect("allReduce" + what, target, wanted);
        device.expect("allReduce in place" + what, source, wanted);
    }

    private static void moves(Member member) {
        Collectives library = member.library;
        Bench device = member.device;
        int rank = member.rank();
        ElementType type = commonestType(library);
        int size = COUNT * type.bytes();
        byte[][] ofRank = {Bytes.pattern(0, size), Bytes.pattern(1, size)};
        long own = device.holding(ofRank[rank]);

        long gathered = device.blank(2 * size);
        library.allGather(rank, member.stream, member.communicator, own, gathered, COUNT, type);
        byte[] both =
                ByteBuffer.allocate(2 * size).put(ofRank[0]).put(ofRank[1]).array();
        device.expect("allGather to give rank " + rank + " both parts in order", gathered, both);

        for (int root = 0; root < 2; root++) {
            long shared = device.holding(ofRank[rank]);
            long received = device.blank(size);
            library.broadcast(rank, member.stream, member.communicator, shared, COUNT, type, root);
            device.expect("broadcast to give rank " + rank + " the elements of rank " + root, shared, ofRank[root]);
            if (rank == root) {
                library.send(rank, member.stream, member.communicator, own, COUNT, type, 1 - root);
                device.settle();
            } else {
                library.receive(rank, member.stream, member.communicator, received, COUNT, type, root);
                device.expect("rank " + rank + " to receive what rank " + root + " sent", received, ofRank[root]);
            }
        }
    }
}
