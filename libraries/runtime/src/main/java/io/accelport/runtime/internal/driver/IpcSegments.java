package io.accelport.runtime.internal.driver;

import io.accelport.allocator.internal.cache.SegmentExporter;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.memory.IpcMemory;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;

/** A device's side of sharing memory: exports for its allocator, and one counted mapping of each imported segment. */
public final class IpcSegments implements SegmentExporter {
    private final DeviceDriver driver;
    private final ReentrantLock lock = new ReentrantLock();
    /** Changed only inside a driver call, so that a closing backend, which waits for those, reads it without the lock. */
    private final Map<ByteBuffer, Import> imports = new ConcurrentHashMap<>();

    IpcSegments(DeviceDriver driver) {
        this.driver = driver;
    }

    public void checkSupported() {
        driver.checkUsable();
        if (!driver.supports(IpcMemory.class)) {
            throw new UnsupportedFeatureException(driver.id() + " cannot share memory with other processes.");
        }
    }

    @Override
    public byte[] export(long address, long bytes) {
        return driver.call(backend -> backend.require(IpcMemory.class).export(driver.ordinal(), address, bytes));
    }

    @Override
    public void withdraw(long address, byte[] handle) {
        driver.run(backend -> backend.require(IpcMemory.class).withdraw(driver.ordinal(), address, handle));
    }

    /** Maps a segment, or counts one more user of its mapping. Each call is matched by one {@link Import#close}. */
    public Import open(byte[] handle, long bytes) {
        checkSupported();
        lock.lock();
        try {
            Import mapping = imports.get(ByteBuffer.wrap(handle));
            if (mapping == null) {
                mapping = driver.keep(
                        backend -> new Import(
                                handle,
                                bytes,
                                backend.require(IpcMemory.class).openImport(driver.ordinal(), handle.clone(), bytes)),
                        made -> imports.put(ByteBuffer.wrap(handle), made));
            } else if (mapping.bytes != bytes) {
                throw new BadArgumentException("This handle of shared memory says that its segment has " + bytes
                        + " bytes, but it is open with " + mapping.bytes + ".");
            }
            mapping.users++;
            return mapping;
        } finally {
            lock.unlock();
        }
    }

    void release(Cleanup cleanup) {
        List.copyOf(imports.values()).forEach(mapping -> cleanup.attempt(mapping::unmap));
    }

    /** Another process's segment, mapped here. */
    public final class Import {
        private final byte[] handle;
        private final long bytes;
        private final long address;
        private int users;

        private Import(byte[] handle, long bytes, long address) {
            this.handle = handle;
            this.bytes = bytes;
            this.address = address;
        }

        public long address() {
            return address;
        }

        /** If the driver fails to unmap it, it stays for a later user, or until the backend closes. */
        public void close() {
            lock.lock();
            try {
                if (--users == 0) {
                    driver.captureWindows().nowOrLater(this::unmapIfUnused);
                }
            } finally {
                lock.unlock();
            }
        }

        /** While a capture put this off, the segment may have found a new user. */
        private void unmapIfUnused() {
            lock.lock();
            try {
                if (users == 0 && imports.get(ByteBuffer.wrap(handle)) == this) {
                    Cleanup.unlessGone(this::unmap);
                }
            } finally {
                lock.unlock();
            }
        }

        private void unmap() {
            driver.keep(
                    backend -> {
                        backend.require(IpcMemory.class).closeImport(driver.ordinal(), address, bytes, handle.clone());
                        return ByteBuffer.wrap(handle);
                    },
                    imports::remove);
        }
    }
}
