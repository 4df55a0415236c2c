package io.accelport.plugin.hip;

import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.memory.IpcMemory;
import io.accelport.spi.memory.PinnedMemory;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.LongSupplier;

/**
 * Keeps calls that make new addresses apart from {@code hipHostFree}.
 *
 * <p>The runtime frees host memory once for each device, and looks the address up anew each time. If another thread is given
 * that address in between, the runtime frees that thread's memory too.
 */
final class HostFreeLock {
    private final Lock allocating;
    private final Lock freeing;

    HostFreeLock(DriverSession session, int deviceCount) {
        ReadWriteLock lock = session.shared("host free lock", ReentrantReadWriteLock::new);
        allocating = lock.readLock();
        // With one device there is no second look, so nothing needs to wait.
        freeing = deviceCount > 1 ? lock.writeLock() : lock.readLock();
    }

    long allocate(LongSupplier call) {
        allocating.lock();
        try {
            return call.getAsLong();
        } finally {
            allocating.unlock();
        }
    }

    private void free(Runnable call) {
        freeing.lock();
        try {
            call.run();
        } finally {
            freeing.unlock();
        }
    }

    PinnedMemory around(PinnedMemory memory) {
        return new PinnedMemory() {
            @Override
            public long allocatePinned(int device, long bytes) {
                return allocate(() -> memory.allocatePinned(device, bytes));
            }

            @Override
            public void freePinned(int device, long address, long bytes) {
                free(() -> memory.freePinned(device, address, bytes));
            }
        };
    }

    AssertionMemory around(AssertionMemory memory) {
        return new AssertionMemory() {
            @Override
            public long allocateAssertions(int device) {
                return allocate(() -> memory.allocateAssertions(device));
            }

            @Override
            public long assertionsOnDevice(int device, long hostAddress) {
                return memory.assertionsOnDevice(device, hostAddress);
            }

            @Override
            public void freeAssertions(int device, long hostAddress) {
                free(() -> memory.freeAssertions(device, hostAddress));
            }
        };
    }

    IpcMemory around(IpcMemory memory) {
        return new IpcMemory() {
            @Override
            public byte[] export(int device, long address, long bytes) {
                return memory.export(device, address, bytes);
            }

            @Override
            public long openImport(int device, byte[] handle, long bytes) {
                return allocate(() -> memory.openImport(device, handle, bytes));
            }

            @Override
            public void closeImport(int device, long address, long bytes, byte[] handle) {
                memory.closeImport(device, address, bytes, handle);
            }
        };
    }
}
