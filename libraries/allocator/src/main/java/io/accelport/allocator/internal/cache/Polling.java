package io.accelport.allocator.internal.cache;

/**
 * Decides which events are queried, and when. An allocation asks about a bounded number of streams that turn out to be
 * busy, and the next one goes on from there, so its cost does not grow with the streams. Up to that bound, it learns all
 * that PyTorch's allocator would. Nothing is queried while a private pool is in use, since a graph may be being captured.
 */
final class Polling {
    private final PendingFrees pending;
    private final Fences fences;
    private final PrivatePools privatePools;
    private int mostPerAllocation = 4;
    private int mostPerMiss = 16;

    Polling(PendingFrees pending, Fences fences, PrivatePools privatePools) {
        this.pending = pending;
        this.fences = fences;
        this.privatePools = privatePools;
    }

    /** Only before the allocator is shared between threads. */
    void removeBounds() {
        mostPerAllocation = Integer.MAX_VALUE;
        mostPerMiss = Integer.MAX_VALUE;
    }

    /** Tells whether any freed block waits for a stream. */
    boolean hasWork() {
        return !pending.isEmpty() || fences.holderCount() > 0;
    }

    /** The caller knows that no private pool is in use. */
    void pendingFrees() {
        pending.tryPoll(mostPerAllocation);
    }

    void heldBlocks() {
        if (!privatePools.isRouting()) {
            fences.poll(false, mostPerAllocation);
        }
    }

    void heldBlocksOf(StreamCache stream) {
        if (!privatePools.isRouting()) {
            fences.poll(stream.held);
        }
    }

    void beforeMiss() {
        insist(mostPerMiss);
    }

    /** For a request that would otherwise wait or fail. */
    void everything() {
        insist(Integer.MAX_VALUE);
    }

    private void insist(int mostBusy) {
        if (!privatePools.isRouting()) {
            if (!pending.isEmpty()) {
                pending.poll(mostBusy);
            }
            fences.poll(true, mostBusy);
        }
    }

    /** Asks about a stream that has just been waited for, if the next allocation might not. Tells whether it did. */
    boolean afterWait(StreamCache stream) {
        boolean crowded = Math.max(pending.busyCount(), fences.holderCount()) > mostPerAllocation;
        if (!crowded || privatePools.isRouting()) {
            return false;
        }
        pending.poll(stream);
        fences.poll(stream.held);
        return true;
    }
}
