package io.accelport.runtime.internal.driver;

import io.accelport.allocator.PoolId;
import io.accelport.allocator.internal.cache.PrivatePools;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Keeps a device's native captures apart from waits for the whole device, which would invalidate them. A capture waits for
 * such waits to end. A wait that finds a capture goes stream by stream, so it is never held up by a user's code.
 */
public final class CaptureWindows {
    private final PrivatePools pools;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition noDeviceWait = lock.newCondition();
    private int captures;
    private int deviceWaits;

    CaptureWindows(PrivatePools pools) {
        this.pools = pools;
    }

    /** Returns once a stream may begin a capture. The result must be run when that capture has ended. */
    public Runnable open() {
        // While any pool is routing, the allocator neither empties its cache nor records events for its frees.
        PoolId pool = pools.create(null);
        pools.begin(pool, anyStream -> false);
        pools.release(pool);
        lock.lock();
        try {
            captures++;
            while (deviceWaits > 0) {
                noDeviceWait.awaitUninterruptibly();
            }
        } finally {
            lock.unlock();
        }
        return () -> {
            locked(() -> captures--);
            pools.end(pool);
            pools.release(pool);
        };
    }

    /** Runs the wait for the whole device, or the wait for each stream if a capture is under way. */
    void await(Runnable wholeDevice, Runnable eachStream) {
        boolean alone;
        lock.lock();
        try {
            alone = captures == 0;
            deviceWaits += alone ? 1 : 0;
        } finally {
            lock.unlock();
        }
        if (!alone) {
            eachStream.run();
            return;
        }
        try {
            wholeDevice.run();
        } finally {
            locked(() -> {
                deviceWaits--;
                noDeviceWait.signalAll();
            });
        }
    }

    private void locked(Runnable change) {
        lock.lock();
        try {
            change.run();
        } finally {
            lock.unlock();
        }
    }
}
