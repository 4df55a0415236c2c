package io.accelport.plugin.support.backend;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.Scratch;
import io.accelport.spi.DriverException;
import io.accelport.spi.ElementType;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.collective.Collectives;
import io.accelport.spi.collective.Reduction;
import java.util.Map;

/** Collectives over a vendor's library, which is loaded on first use. */
public final class LibraryCollectives implements Collectives {
    /** The backend's option that names the library's exact file. */
    public static final String OPTION = "collectives_library";

    private final String name;
    private final LazyLibrary<? extends CollectiveCalls> library;
    private final CallChecks checks;
    private final int idBytes;
    private final Map<ElementType, Integer> types;
    private final Map<Reduction, Integer> reductions;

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
    public void leave(int device, long communicator) {
        checks.check(library.get().leave(communicator), device, "leave");
    }

    @Override
    public void abort(int device, long communicator) {
        checks.check(library.get().abort(communicator), device, "abort");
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
        int status = library.get().allReduce(source, target, count, code(types, type), operation, communicator, stream);
        checks.check(status, device, "allReduce");
    }

    @Override
    public void broadcast(
            int device, long stream, long communicator, long address, long count, ElementType type, int root) {
        int status = library.get().broadcast(address, address, count, code(types, type), root, communicator, stream);
        checks.check(status, device, "broadcast");
    }

    @Override
    public void allGather(
            int device, long stream, long communicator, long source, long target, long count, ElementType type) {
        int status = library.get().allGather(source, target, count, code(types, type), communicator, stream);
        checks.check(status, device, "allGather");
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
        int status = library.get()
                .reduceScatter(
                        source, target, count, code(types, type), code(reductions, reduction), communicator, stream);
        checks.check(status, device, "reduceScatter");
    }

    @Override
    public void send(int device, long stream, long communicator, long source, long count, ElementType type, int peer) {
        checks.check(library.get().send(source, count, code(types, type), peer, communicator, stream), device, "send");
    }

    @Override
    public void receive(
            int device, long stream, long communicator, long target, long count, ElementType type, int peer) {
        int status = library.get().receive(target, count, code(types, type), peer, communicator, stream);
        checks.check(status, device, "receive");
    }

    private <K> int code(Map<K, Integer> codes, K key) {
        Integer code = codes.get(key);
        if (code == null) {
            throw new UnsupportedFeatureException(name + " has no " + key + ".");
        }
        return code;
    }
}
