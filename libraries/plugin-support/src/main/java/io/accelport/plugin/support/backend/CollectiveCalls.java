package io.accelport.plugin.support.backend;

import io.accelport.plugin.support.Scratch;
import io.accelport.spi.ElementType;
import io.accelport.spi.collective.PeerTransfer;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * What {@link LibraryCollectives} needs from a vendor's library. A plugin declares each method again under its own
 * symbol, or where the C function has another shape, as a default method over it. Each returns a status.
 *
 * @since 0.2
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

    /**
     * Tells whether {@link #abort} ends an operation in which another thread is blocked, and returns no status.
     *
     * @since 0.2
     */
    default boolean abortsBlockedCalls() {
        return false;
    }

    /**
     * A library that takes several sends and receives as one operation.
     *
     * @since 0.2
     */
    interface Grouped extends CollectiveCalls {
        /**
         * Queues the transfers.
         *
         * @param types gives the library's number for each transfer's type
         */
        int exchange(
                Scratch scratch,
                List<PeerTransfer> transfers,
                ToIntFunction<ElementType> types,
                long communicator,
                long stream);

        /**
         * Makes each call, for a library that groups those between a start and an end, and stops at the first failure.
         */
        default int transferEach(
                List<PeerTransfer> transfers, ToIntFunction<ElementType> types, long communicator, long stream) {
            for (PeerTransfer it : transfers) {
                int type = types.applyAsInt(it.type());
                int status = it.isSend()
                        ? send(it.address(), it.count(), type, it.peer(), communicator, stream)
                        : receive(it.address(), it.count(), type, it.peer(), communicator, stream);
                if (status != 0) {
                    return status;
                }
            }
            return 0;
        }
    }

    /**
     * A library with non-blocking communicators, whose calls may answer that they are still in progress.
     *
     * @since 0.2
     */
    interface NonBlocking extends Grouped {
        /** Starts to join a group. */
        int beginJoin(Scratch scratch, long communicatorOut, long id, int worldSize, int rank, int device);

        /** Starts to leave a group. */
        int beginLeave(long communicator);

        /** Returns the status of the communicator's last call, as it is now. */
        int progress(Scratch scratch, long communicator);

        /** Tells whether a status means that the call goes on in the background, and returns no status. */
        boolean isInProgress(int status);
    }
}
