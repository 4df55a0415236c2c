package io.accelport.plugin.support.backend;

import io.accelport.plugin.support.Scratch;
import org.jspecify.annotations.Nullable;

/**
 * What {@link LibraryCollectives} needs from a vendor's library. A plugin declares each method again under its own
 * symbol, or where the C function has another shape, as a default method over it. Each returns a status.
 */
public interface CollectiveCalls {
    /** Writes the id of a new group. */
    int newId(long idOut);

    /** Joins a group. */
    int join(Scratch scratch, long communicatorOut, long id, int worldSize, int rank, int device);

    /** Releases an idle communicator. */
    int leave(long communicator);

    /** Releases a communicator that may have unfinished work. */
    int abort(long communicator);

    /** Returns the status of a failure in the background, or 0 if there was none. */
    int health(Scratch scratch, long communicator);

    /** Queues an all-reduce. */
    int allReduce(long source, long target, long count, int type, int reduction, long communicator, long stream);

    /** Queues a broadcast; the source is always the target. */
    int broadcast(long source, long target, long count, int type, int root, long communicator, long stream);

    /** Queues an all-gather. */
    int allGather(long source, long target, long count, int type, long communicator, long stream);

    /** Queues a reduce-scatter. */
    int reduceScatter(long source, long target, long count, int type, int reduction, long communicator, long stream);

    /** Queues a send. */
    int send(long source, long count, int type, int peer, long communicator, long stream);

    /** Queues a receive. */
    int receive(long target, long count, int type, int peer, long communicator, long stream);

    /** Returns the library's words for a status, and no status. */
    @Nullable
    String errorText(int status);
}
