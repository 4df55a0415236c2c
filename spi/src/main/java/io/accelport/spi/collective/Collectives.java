package io.accelport.spi.collective;

import io.accelport.spi.Capability;
import io.accelport.spi.ElementType;

/**
 * Operations among the ranks of a communicator, each queued on a stream. All ranks make the same calls in the same
 * order, and one thread at a time queues on a communicator. Counts are in elements. The core passes only types and
 * reductions that the backend {@code supports}.
 */
public interface Collectives extends Capability {
    /** Tells whether the library handles the type. Loads nothing. */
    boolean supports(ElementType type);

    /** Tells whether the library has the reduction. Loads nothing. */
    boolean supports(Reduction reduction);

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

    /** Releases a communicator whose work has finished. */
    void leave(int device, long communicator);

    /** Releases a communicator in place of {@link #leave}, giving up its unfinished work as far as the library can. */
    void abort(int device, long communicator);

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
}
