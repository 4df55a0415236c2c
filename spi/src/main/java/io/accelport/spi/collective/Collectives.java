package io.accelport.spi.collective;

import io.accelport.spi.Capability;
import io.accelport.spi.ElementType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Operations among the ranks of a communicator, each queued on a stream. All ranks make the same calls in the same
 * order, and one thread at a time queues on a communicator. Counts are in elements. The core passes only types and
 * reductions that the backend {@code supports}.
 *
 * <p>A call may block until the other ranks have made their calls, so the core makes each call on a thread that it can
 * abandon. A library with non-blocking communicators avoids such blocking: see {@link #beginJoin}.
 */
public interface Collectives extends Capability {
    /** Tells whether the library handles the type. Loads nothing. */
    boolean supports(ElementType type);

    /** Tells whether the library has the reduction. Loads nothing. */
    boolean supports(Reduction reduction);

    /**
     * Tells whether the library reduces the type in this way; by default, whenever it has both. Loads nothing.
     *
     * @since 0.2
     */
    default boolean supports(ElementType type, Reduction reduction) {
        return supports(type) && supports(reduction);
    }

    /**
     * Tells whether several ranks of one communicator may be in one process; true by default. Loads nothing.
     *
     * @since 0.2
     */
    default boolean allowsRanksInOneProcess() {
        return true;
    }

    /**
     * Makes the id of a new communicator, which rank 0 sends to the others.
     *
     * @throws io.accelport.spi.BackendUnavailableException if the vendor's library is not installed
     */
    byte[] newGroupId(int device);

    /**
     * Joins a communicator, and may block until every rank has.
     *
     * @param groupId untrusted bytes, whose length the plugin checks
     */
    long join(int device, byte[] groupId, int worldSize, int rank);

    /**
     * Starts to join a non-blocking communicator; by default it just {@link #join}s. This call, each operation and
     * {@link #beginLeave} may then return before they have taken effect. Until {@link #isReady} says that they have, the
     * core queues nothing that must follow, and calls only that, {@link #checkHealth} and {@link #abort} (rule R7).
     *
     * @since 0.2
     */
    default long beginJoin(int device, byte[] groupId, int worldSize, int rank) {
        return join(device, groupId, worldSize, rank);
    }

    /**
     * Tells whether the communicator's last call has taken effect, which for an operation means that it is on its stream;
     * true by default. Never blocks.
     *
     * @throws io.accelport.spi.AccelportException if that call has failed
     * @since 0.2
     */
    default boolean isReady(int device, long communicator) {
        return true;
    }

    /**
     * Starts the part of leaving that may wait for the other ranks; by default there is none. {@link #leave} follows once
     * the communicator {@link #isReady}.
     *
     * @since 0.2
     */
    default void beginLeave(int device, long communicator) {}

    /** Releases a communicator whose work has finished. */
    void leave(int device, long communicator);

    /** Releases a communicator in place of {@link #leave}, giving up its unfinished work as far as the library can. */
    void abort(int device, long communicator);

    /**
     * Tells whether {@link #abort} may be called while another thread is blocked in an operation, and ends that; false by
     * default. The core does so only as a last resort, and otherwise aborts when the operation has returned.
     *
     * @since 0.2
     */
    default boolean abortsBlockedCalls() {
        return false;
    }

    /**
     * Reports a failure that happened in the background, such as a dead rank. Never blocks, and may be called while
     * another thread queues.
     *
     * @throws io.accelport.spi.DriverException if there was one
     */
    void checkHealth(int device, long communicator);

    /** Gives every rank the reduction of all sources. The source may be the target. */
    void allReduce(
            int device,
            long stream,
            long communicator,
            long source,
            long target,
            long count,
            ElementType type,
            Reduction reduction);

    /** Copies the root's elements at the address to the same argument on every other rank. */
    void broadcast(int device, long stream, long communicator, long address, long count, ElementType type, int root);

    /** Gives every rank all the sources of {@code count} elements, in the order of their ranks. */
    void allGather(int device, long stream, long communicator, long source, long target, long count, ElementType type);

    /** Reduces sources of {@code count} elements for each rank, and gives each rank its part. */
    void reduceScatter(
            int device,
            long stream,
            long communicator,
            long source,
            long target,
            long count,
            ElementType type,
            Reduction reduction);

    /** Sends to another rank, which receives the same count and type. */
    void send(int device, long stream, long communicator, long source, long count, ElementType type, int peer);

    /** Receives from another rank. */
    void receive(int device, long stream, long communicator, long target, long count, ElementType type, int peer);

    /**
     * Queues sends and receives that do not wait for each other, so that every rank may send first (rule R8). Each peer
     * queues the matching transfers in its own exchange, and the transfers between two ranks pair up in order.
     *
     * <p>The default makes the calls one by one, sorted by sender and receiver. All ranks share that order, so no rank waits
     * forever. A plugin with non-blocking communicators overrides this method.
     *
     * @param rank this rank
     * @param transfers at least one
     * @since 0.2
     */
    default void exchange(int device, long stream, long communicator, int rank, List<PeerTransfer> transfers) {
        List<PeerTransfer> ordered = new ArrayList<>(transfers);
        ordered.sort(Comparator.<PeerTransfer>comparingInt(it -> it.isSend() ? rank : it.peer())
                .thenComparingInt(it -> it.isSend() ? it.peer() : rank));
        for (PeerTransfer it : ordered) {
            if (it.isSend()) {
                send(device, stream, communicator, it.address(), it.count(), it.type(), it.peer());
            } else {
                receive(device, stream, communicator, it.address(), it.count(), it.type(), it.peer());
            }
        }
    }
}
