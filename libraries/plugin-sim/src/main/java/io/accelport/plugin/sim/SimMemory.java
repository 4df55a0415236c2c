package io.accelport.plugin.sim;

import io.accelport.plugin.sim.AddressSpace.Mapping;
import io.accelport.plugin.sim.AddressSpace.Origin;
import io.accelport.plugin.sim.Stream.Transfer;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.HostRegion;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Allocations and copies. A range is checked when its work is queued, and looked up again when that work runs. */
final class SimMemory implements AllocatorHooks {
    private final Driver driver;
    private final byte[] piece = new byte[Storage.CHUNK];

    SimMemory(Driver driver) {
        this.driver = driver;
    }

    @Override
    public long allocate(int device, long bytes) {
        return driver.call(Call.ALLOCATE, device, on -> {
            Storage storage = driver.take(on, Call.ALLOCATE, bytes);
            long address = driver.addresses.claim(bytes, alignment());
            driver.addresses.add(Origin.ALLOCATION, on, address, storage);
            return address;
        });
    }

    @Override
    public void free(int device, long address, long bytes) {
        driver.run(Call.FREE, device, on -> {
            Mapping allocation = driver.addresses.exactly(Origin.ALLOCATION, on, address, bytes);
            driver.beforeFree(on);
            driver.ipc.forget(allocation);
            driver.addresses.remove(allocation);
            driver.giveBack(on, allocation.storage());
        });
    }

    @Override
    public void upload(int device, long stream, HostRegion source, long target) {
        driver.run(Call.UPLOAD, device, on -> {
            driver.addresses.checkRange(device, device, target, source.size());
            queue(Call.UPLOAD, on, stream, new HostEnd(source), new DeviceEnd(target), source.size(), source);
        });
    }

    @Override
    public void download(int device, long stream, long source, HostRegion target) {
        driver.run(Call.DOWNLOAD, device, on -> {
            driver.addresses.checkRange(device, device, source, target.size());
            queue(Call.DOWNLOAD, on, stream, new DeviceEnd(source), new HostEnd(target), target.size(), target);
        });
    }

    @Override
    public void copy(int device, long stream, long source, long target, long bytes) {
        driver.run(Call.COPY, device, on -> {
            driver.addresses.checkRange(device, device, source, bytes);
            driver.addresses.checkRange(device, device, target, bytes);
            Misuse.unless(Math.abs(source - target) >= bytes, "the source and the target overlap");
            queueCopy(Call.COPY, on, stream, source, target, bytes);
        });
    }

    @Override
    public void fill(int device, long stream, long address, long bytes, byte value) {
        driver.run(Call.FILL, device, on -> {
            driver.addresses.checkRange(device, device, address, bytes);
            Source repeating = (offset, length) -> Arrays.fill(piece, 0, length, value);
            queue(Call.FILL, on, stream, repeating, new DeviceEnd(address), bytes, null);
        });
    }

    @Override
    public long freeBytes(int device) {
        return driver.call(Call.FREE_BYTES, device, on -> driver.model.capacity() - on.held);
    }

    @Override
    public int alignment() {
        return driver.model.alignment();
    }

    @Override
    public int padding() {
        return driver.model.padding();
    }

    void queueCopy(Call call, Device device, long stream, long source, long target, long bytes) {
        queue(call, device, stream, new DeviceEnd(source), new DeviceEnd(target), bytes, null);
    }

    private void queue(
            Call call, Device device, long stream, Source from, Target to, long bytes, @Nullable HostRegion host) {
        Runnable transfer = () -> {
            if (!from.isLive(bytes) || !to.isLive(bytes)) {
                driver.note(device.ordinal, call, "its memory was freed before the work ran");
            }
            if (driver.model.backed()) {
                move(from, to, bytes);
            }
        };
        driver.timeline.enqueue(device.stream(stream), new Transfer(transfer, host));
    }

    /** Pieces follow the target's chunks, so that a chunk of one repeated byte arrives whole and takes no memory. */
    private void move(Source from, Target to, long bytes) {
        for (long done = 0; done < bytes; ) {
            int length = (int) Math.min(bytes - done, to.run(done));
            from.read(done, length);
            to.write(done, length);
            done += length;
        }
    }

    /** One end of a transfer, which passes through {@link #piece}. */
    private interface End {
        /** Returns how many bytes from an offset can move in one piece. */
        default long run(long offset) {
            return Storage.CHUNK;
        }

        default boolean isLive(long bytes) {
            return true;
        }
    }

    private interface Source extends End {
        void read(long offset, int length);
    }

    private interface Target extends End {
        void write(long offset, int length);
    }

    private final class HostEnd implements Source, Target {
        private final HostRegion region;

        HostEnd(HostRegion region) {
            this.region = region;
        }

        @Override
        public void read(long offset, int length) {
            region.window(offset, length).get(piece, 0, length);
        }

        @Override
        public void write(long offset, int length) {
            region.window(offset, length).put(piece, 0, length);
        }
    }

    private final class DeviceEnd implements Source, Target {
        private final long address;

        DeviceEnd(long address) {
            this.address = address;
        }

        @Override
        public long run(long offset) {
            Mapping mapping = live(offset);
            return Storage.CHUNK - (mapping == null ? 0 : (address + offset - mapping.address()) % Storage.CHUNK);
        }

        @Override
        public boolean isLive(long bytes) {
            for (long done = 0; done < bytes; ) {
                Mapping mapping = live(done);
                if (mapping == null) {
                    return false;
                }
                done = mapping.end() - address;
            }
            return true;
        }

        @Override
        public void read(long offset, int length) {
            for (int done = 0; done < length; ) {
                int part = (int) Math.min(length - done, run(offset + done));
                Mapping mapping = live(offset + done);
                if (mapping == null) {
                    Arrays.fill(piece, done, done + part, Simulator.FREED_BYTE);
                } else {
                    mapping.storage().read(address + offset + done - mapping.address(), piece, done, part);
                }
                done += part;
            }
        }

        @Override
        public void write(long offset, int length) {
            Mapping mapping = live(offset);
            if (mapping != null) {
                mapping.storage().write(address + offset - mapping.address(), piece, length);
            }
        }

        private @Nullable Mapping live(long offset) {
            Mapping mapping = driver.addresses.at(address + offset);
            return mapping == null || mapping.storage().released() ? null : mapping;
        }
    }
}
