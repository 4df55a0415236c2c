package io.accelport.allocator.internal.cache;

import io.accelport.allocator.internal.cache.HeldBlocks.Fence;
import io.accelport.spi.internal.Failures;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Finds out when {@link HeldBlocks} may pass to other streams. Its lock guards the fences' events, and is never held
 * during a wait. The shared pool's spin lock guards the rest.
 *
 * <p>A fence whose event could not be recorded gets one later, which is safe because a later event covers the same work.
 */
final class Fences {
    private final StreamCache home;
    private final MemoryDriver driver;
    private final ReentrantLock lock = new ReentrantLock();

    /** The streams that hold blocks, in the order in which they are next asked. */
    private final Set<HeldBlocks> holders = new LinkedHashSet<>();

    /** Fences with no block left, whose events are yet to be recycled. */
    private final List<Fence> spent = new ArrayList<>();

    private long lastNumber;
    private volatile int holderCount;
    private volatile boolean anySpent;

    Fences(StreamCache home) {
        this.home = home;
        this.driver = home.device.driver;
    }

    // The caller of these five holds the spin lock.

    long nextNumber() {
        return ++lastNumber;
    }

    void addHolder(HeldBlocks holder) {
        holders.add(holder);
        holderCount = holders.size();
    }

    void removeHolder(HeldBlocks holder) {
        holders.remove(holder);
        holderCount = holders.size();
    }

    void addSpent(Fence fence) {
        spent.add(fence);
        anySpent = true;
    }

    List<HeldBlocks> holders() {
        return List.copyOf(holders);
    }

    int holderCount() {
        return holderCount;
    }

    /** Passes on what has finished, and stops after so many busy streams. The next call goes on from there. */
    void poll(boolean insist, int mostBusy) {
        if (holderCount == 0 && !anySpent) {
            return;
        }
        if (insist) {
            lock.lock();
        } else if (!lock.tryLock()) {
            return;
        }
        try {
            int busy = 0;
            for (int left = holderCount; left > 0 && busy < mostBusy; left--) {
                HeldBlocks next = home.compute(this::rotate);
                busy += next != null && !advance(next) ? 1 : 0;
            }
            recycleSpent();
        } finally {
            lock.unlock();
        }
    }

    private @Nullable HeldBlocks rotate() {
        if (holders.isEmpty()) {
            return null;
        }
        HeldBlocks first = holders.iterator().next();
        holders.remove(first);
        holders.add(first);
        return first;
    }

    /** Passes on what one stream has finished with. */
    void poll(@Nullable HeldBlocks holder) {
        if (holder != null && holderCount > 0) {
            locked(() -> advance(holder));
        }
    }

    /** Marks the end of the work that the blocks which a stream has just freed must wait for. */
    void close(@Nullable HeldBlocks holder) {
        if (holder != null && holderCount > 0) {
            locked(() -> record(home.compute(holder::seal)));
        }
    }

    /** Tells whether the stream holds nothing any more. */
    private boolean advance(HeldBlocks holder) {
        record(home.compute(holder::seal));
        while (true) {
            Fence oldest = home.compute(() -> sealed(holder.oldest()));
            if (oldest == null) {
                return true;
            }
            if (record(oldest)) {
                if (!driver.isFinished(oldest.event)) {
                    return false;
                }
                pass(oldest);
            }
        }
    }

    /** A fence takes no more blocks once its event may be recorded. */
    private static @Nullable Fence sealed(@Nullable Fence fence) {
        if (fence != null && !fence.recorded) {
            fence.holder.seal();
        }
        return fence;
    }

    /** Tells whether a sealed fence has an event now. An idle stream needs none, and its blocks pass at once. */
    private boolean record(@Nullable Fence fence) {
        if (fence == null || fence.recorded) {
            return fence != null;
        }
        StreamCache stream = fence.holder.stream;
        if (stream.detached || driver.isIdle(stream.handle)) {
            pass(fence);
            return false;
        }
        fence.event = driver.record(stream.handle);
        fence.recorded = true;
        return true;
    }

    private void pass(Fence fence) {
        home.locked(() -> fence.holder.passThrough(fence.number));
    }

    /** Orders a stream behind another's fence, on the device. */
    void queueWait(StreamCache waiter, Fence fence) {
        locked(() -> {
            boolean holds = home.compute(() -> {
                sealed(fence);
                return !fence.blocks.isEmpty();
            });
            if (holds && record(fence)) {
                driver.waitFor(waiter.handle, fence.event);
            }
        });
    }

    /** Waits until every block that is held now has passed. The caller holds no lock. */
    void drain() {
        if (holderCount == 0 && !anySpent) {
            return;
        }
        for (HeldBlocks holder : home.compute(this::holders)) {
            lock.lock();
            try {
                Fence newest = home.compute(() -> sealed(holder.newest()));
                if (newest != null && record(newest)) {
                    awaitUnlocked(newest);
                    pass(newest);
                }
            } finally {
                lock.unlock();
            }
        }
        locked(() -> {});
    }

    private void awaitUnlocked(Fence fence) {
        long event = fence.event;
        fence.waiters++;
        lock.unlock();
        try {
            driver.synchronize(event);
        } finally {
            lock.lock();
            fence.waiters--;
        }
    }

    /** Passes on all that a stream holds, because its work has finished or all memory is about to go. */
    void abandon(@Nullable HeldBlocks holder) {
        locked(() -> {
            if (holder != null) {
                home.locked(() -> holder.passThrough(Long.MAX_VALUE));
            }
        });
    }

    private void locked(Runnable action) {
        lock.lock();
        try {
            action.run();
            recycleSpent();
        } finally {
            lock.unlock();
        }
    }

    private void recycleSpent() {
        if (!anySpent) {
            return;
        }
        List<Fence> done = home.compute(() -> {
            List<Fence> unused =
                    spent.stream().filter(fence -> fence.waiters == 0).toList();
            spent.removeIf(fence -> fence.waiters == 0);
            anySpent = !spent.isEmpty();
            return unused;
        });
        Failures failures = new Failures();
        for (Fence fence : done) {
            if (fence.recorded) {
                failures.attempt(() -> driver.recycle(fence.event));
            }
        }
        failures.throwIfAny();
    }
}
