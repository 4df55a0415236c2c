package com.acme.accelport;

import io.accelport.spi.*;
import java.util.concurrent.atomic.AtomicLong;

/** A whole plugin. Its device is host memory: put your driver's calls in place of that. */
public final class AcmeProvider implements BackendProvider {
    @Override
    public BackendInfo info() {
        return BackendInfo.builder(SPI_VERSION, "acme").version("1.0.0").build();
    }

    @Override
    public Backend open(BackendContext context) {
        return new Driver(); // Load the driver here, or throw BackendUnavailableException.
    }

    private static final class Driver implements Backend, DeviceGuardProvider, AllocatorHooks {
        private static final long CAPACITY = 1L << 30;
        private final AtomicLong free = new AtomicLong(CAPACITY);

        @Override
        public DeviceGuardProvider devices() {
            return this;
        }

        @Override
        public AllocatorHooks memory() {
            return this;
        }

        @Override
        public String driver() {
            return "Acme template (host memory, no hardware)";
        }

        @Override
        public int count() {
            return 1;
        }

        @Override
        public DeviceProperties properties(int device) {
            return DeviceProperties.of("Acme One", CAPACITY);
        }

        @Override
        public long bind(int device) {
            return 0; // Make the device current on this thread, and return what was current before.
        }

        @Override
        public void restore(long token) {}

        @Override
        public long allocate(int device, long bytes) {
            if (free.getAndUpdate(left -> left < bytes ? left : left - bytes) < bytes) {
                throw new OutOfDeviceMemoryException("acme:" + device + " has no room for " + bytes + " bytes.");
            }
            return HostMemory.allocate(bytes, alignment());
        }

        @Override
        public void free(int device, long address, long bytes) {
            HostMemory.free(address);
            free.addAndGet(bytes);
        }

        @Override
        public long freeBytes(int device) {
            return free.get();
        }

        @Override
        public void upload(int device, long stream, HostRegion source, long target) {
            source.copyTo(HostRegion.at(target, source.size()));
        }

        @Override
        public void download(int device, long stream, long source, HostRegion target) {
            HostRegion.at(source, target.size()).copyTo(target);
        }

        @Override
        public void copy(int device, long stream, long source, long target, long bytes) {
            HostRegion.at(source, bytes).copyTo(HostRegion.at(target, bytes));
        }
    }
}
