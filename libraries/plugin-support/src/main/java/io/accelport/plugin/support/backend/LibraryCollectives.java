package io.accelport.plugin.support.backend;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.internal.CurrentThread;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DriverException;
import io.accelport.spi.ElementType;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.collective.Collectives;
import io.accelport.spi.collective.PeerTransfer;
import io.accelport.spi.collective.Reduction;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * Collectives over a vendor's library, which is loaded on first use.
 *
 * @since 0.2
 */
public final class LibraryCollectives implements Collectives {
    /** The backend's option that names the library's exact file. */
    public static final String OPTION = "collectives_library";

    private static final long POLL_NANOS = 100_000;

    private final String name;
    private final LazyLibrary<? extends CollectiveCalls> library;
    private final CallChecks checks;
    private final int idBytes;
    private final Map<ElementType, Integer> types;
    private final Map<Reduction, Integer> reductions;
    private final BiPredicate<ElementType, Reduction> pairs;
    private final boolean ranksShareProcesses;

    /** The communicators that a thread polls. An abort frees its communicator, so it first takes that from the set. */
    private final Set<Long> awaited = Collections.synchronizedSet(new HashSet<>());

    /**
     * Describes a library.
     *
     * @param codes its status codes, whose text is then asked of it
     * @param types its number for each type that it has
     * @param reductions its number for each reduction that it has
     */
    public <T extends CollectiveCalls> LibraryCollectives(
            String name,
            LazyLibrary<T> library,
            Class<T> declarations,
            DriverErrors.Builder codes,
            int idBytes,
            Map<ElementType, Integer> types,
            Map<Reduction, Integer> reductions) {
        this.name = name;
        this.library = library;
        this.checks = new CallChecks(
                codes.text(status -> library.get().errorText(status)).build(), declarations);
        this.idBytes = idBytes;
        this.types = Map.copyOf(types);
        this.reductions = Map.copyOf(reductions);
        pairs = (type, reduction) -> true;
        ranksShareProcesses = true;
    }

    private LibraryCollectives(
            LibraryCollectives other, BiPredicate<ElementType, Reduction> pairs, boolean ranksShareProcesses) {
        name = other.name;
        library = other.library;
        checks = other.checks;
        idBytes = other.idBytes;
        types = other.types;
        reductions = other.reductions;
        this.pairs = pairs;
        this.ranksShareProcesses = ranksShareProcesses;
    }

    /**
     * Returns a copy for a library that has only some of its reductions for some of its types.
     *
     * @since 0.2
     */
    public LibraryCollectives reducingOnly(BiPredicate<ElementType, Reduction> pairs) {
        return new LibraryCollectives(this, pairs, ranksShareProcesses);
    }

    /**
     * Returns a copy for a library that takes a group's id only once in a process.
     *
     * @since 0.2
     */
    public LibraryCollectives withOneRankPerProcess() {
        return new LibraryCollectives(this, pairs, false);
    }

    @Override
    public boolean supports(ElementType type) {
        return types.containsKey(type);
    }

    @Override
    public boolean supports(Reduction reduction) {
        return reductions.containsKey(reduction);
    }

    @Override
    public boolean supports(ElementType type, Reduction reduction) {
        return supports(type) && supports(reduction) && pairs.test(type, reduction);
    }

    @Override
    public boolean allowsRanksInOneProcess() {
        return ranksShareProcesses;
    }

    @Override
    public boolean abortsBlockedCalls() {
        return library.get().abortsBlockedCalls();
    }

    @Override
    public byte[] newGroupId(int device) {
        CollectiveCalls calls = library.get();
        try (Scratch scratch = Scratch.open()) {
            long id = scratch.allocate(idBytes);
            checks.check(calls.newId(id), device, "newId");
            return scratch.getBytes(id, idBytes);
        }
    }

    @Override
    public long join(int device, byte[] groupId, int worldSize, int rank) {
        CallChecks.requireLength(groupId, idBytes, "A group id of " + name);
        CollectiveCalls calls = library.get();
        try (Scratch scratch = Scratch.open()) {
            long id = scratch.bytes(groupId);
            return checks.longFrom(device, "join", out -> calls.join(scratch, out, id, worldSize, rank, device));
        }
    }

    @Override
    public long beginJoin(int device, byte[] groupId, int worldSize, int rank) {
        CallChecks.requireLength(groupId, idBytes, "A group id of " + name);
        if (!(library.get() instanceof CollectiveCalls.NonBlocking calls)) {
            return join(device, groupId, worldSize, rank);
        }
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            int status = calls.beginJoin(scratch, out, scratch.bytes(groupId), worldSize, rank, device);
            long communicator = scratch.getLong(out);
            try {
                check(status, device, "beginJoin");
            } catch (RuntimeException e) {
                // A join that fails in the background, even at once, leaves a communicator.
                if (communicator != 0) {
                    int unused = calls.abort(communicator);
                }
                throw e;
            }
            return communicator;
        }
    }

    @Override
    public boolean isReady(int device, long communicator) {
        if (!(library.get() instanceof CollectiveCalls.NonBlocking calls)) {
            return true;
        }
        try (Scratch scratch = Scratch.open()) {
            int status = calls.progress(scratch, communicator);
            check(status, device, "progress");
            return status == 0;
        }
    }

    @Override
    public void beginLeave(int device, long communicator) {
        if (library.get() instanceof CollectiveCalls.NonBlocking calls) {
            check(calls.beginLeave(communicator), device, "beginLeave");
        }
    }

    @Override
    public void leave(int device, long communicator) {
        check(library.get().leave(communicator), device, "leave");
    }

    @Override
    public void abort(int device, long communicator) {
        awaited.remove(communicator);
        check(library.get().abort(communicator), device, "abort");
    }

    @Override
    public void checkHealth(int device, long communicator) {
        try (Scratch scratch = Scratch.open()) {
            int status = library.get().health(scratch, communicator);
            if (status != 0) {
                throw new DriverException(checks.errors().describe(status, device, checks.symbol("health")));
            }
        }
    }

    @Override
    public void allReduce(
            int device,
            long stream,
            long communicator,
            long source,
            long target,
            long count,
            ElementType type,
            Reduction reduction) {
        int operation = code(reductions, reduction);
        int status = readyFor(communicator)
                .allReduce(source, target, count, code(types, type), operation, communicator, stream);
        check(status, device, "allReduce");
    }

    @Override
    public void broadcast(
            int device, long stream, long communicator, long address, long count, ElementType type, int root) {
        int status = readyFor(communicator)
                .broadcast(address, address, count, code(types, type), root, communicator, stream);
        check(status, device, "broadcast");
    }

    @Override
    public void allGather(
            int device, long stream, long communicator, long source, long target, long count, ElementType type) {
        int status = readyFor(communicator).allGather(source, target, count, code(types, type), communicator, stream);
        check(status, device, "allGather");
    }

    @Override
    public void reduceScatter(
            int device,
            long stream,
            long communicator,
            long source,
            long target,
            long count,
            ElementType type,
            Reduction reduction) {
        int status = readyFor(communicator)
                .reduceScatter(
                        source, target, count, code(types, type), code(reductions, reduction), communicator, stream);
        check(status, device, "reduceScatter");
    }

    @Override
    public void send(int device, long stream, long communicator, long source, long count, ElementType type, int peer) {
        int status = readyFor(communicator).send(source, count, code(types, type), peer, communicator, stream);
        check(status, device, "send");
    }

    @Override
    public void receive(
            int device, long stream, long communicator, long target, long count, ElementType type, int peer) {
        int status = readyFor(communicator).receive(target, count, code(types, type), peer, communicator, stream);
        check(status, device, "receive");
    }

    @Override
    public void exchange(int device, long stream, long communicator, int rank, List<PeerTransfer> transfers) {
        // Nothing may be thrown between the start and the end of a group.
        transfers.forEach(transfer -> code(types, transfer.type()));
        if (!(readyFor(communicator) instanceof CollectiveCalls.Grouped calls)) {
            Collectives.super.exchange(device, stream, communicator, rank, transfers);
            return;
        }
        try (Scratch scratch = Scratch.open()) {
            check(
                    calls.exchange(scratch, transfers, type -> code(types, type), communicator, stream),
                    device,
                    "exchange");
        }
    }

    /** Code that was written for blocking communicators may make two calls in a row, and the second then blocks. */
    private CollectiveCalls readyFor(long communicator) {
        if (library.get() instanceof CollectiveCalls.NonBlocking calls) {
            awaited.add(communicator);
            try {
                while (isInProgress(calls, communicator)) {
                    CurrentThread.pause(POLL_NANOS);
                }
            } finally {
                awaited.remove(communicator);
            }
        }
        return library.get();
    }

    private boolean isInProgress(CollectiveCalls.NonBlocking calls, long communicator) {
        synchronized (awaited) {
            if (!awaited.contains(communicator)) {
                throw new BadArgumentException("The communicator of " + name + " was aborted during a call.");
            }
            try (Scratch scratch = Scratch.open()) {
                return calls.isInProgress(calls.progress(scratch, communicator));
            }
        }
    }

    private void check(int status, int device, String method) {
        CollectiveCalls calls = library.get();
        if (status == 0 || (calls instanceof CollectiveCalls.NonBlocking later && later.isInProgress(status))) {
            return;
        }
        // A newer release is bound through an interface that extends the declared one, and has the symbol's name.
        new CallChecks(checks.errors(), calls.getClass().getInterfaces()[0]).check(status, device, method);
    }

    private <K> int code(Map<K, Integer> codes, K key) {
        Integer code = codes.get(key);
        if (code == null) {
            throw new UnsupportedFeatureException(name + " has no " + key + ".");
        }
        return code;
    }
}
