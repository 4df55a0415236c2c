package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DeviceDriver;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.runtime.internal.driver.Staging;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.memory.PeerAccess;

/** Copies between device buffers: within a device, between peers, or through the host. */
final class DeviceCopies {
    private DeviceCopies() {}

    static void copy(DriverStream driverStream, DeviceSlice source, DeviceSlice target) {
        Bounds.checkFits(source.size(), target.size());
        DeviceContext from = source.buffer().context();
        DeviceContext to = target.buffer().context();
        boolean sourceIsHere = from == driverStream.context();
        DeviceBuffer far = (sourceIsHere ? target : source).buffer();
        boolean ours = far.context().backendResources().services()
                == driverStream.context().backendResources().services();
        if (from == to || !ours || (!sourceIsHere && to != driverStream.context())) {
            // Where a buffer is foreign to the driver stream, this is what refuses it.
            queue(driverStream, source, driverStream, target, driverStream);
            return;
        }
        if (far.origin().tryEnter()) {
            try {
                across(driverStream, source, target, far.origin().driverStream());
            } finally {
                far.origin().exit();
            }
        } else {
            // The far buffer's stream has been closed, and may be another request's by now.
            try (DeviceStream own = DeviceStream.pooled(far.device(), far.context(), StreamPriority.NORMAL)) {
                across(driverStream, source, target, own.driverStream());
            }
        }
    }

    private static void across(DriverStream near, DeviceSlice source, DeviceSlice target, DriverStream far) {
        boolean sourceIsNear = source.buffer().context() == near.context();
        queue(near, source, sourceIsNear ? near : far, target, sourceIsNear ? far : near);
    }

    private static void queue(
            DriverStream driverStream,
            DeviceSlice source,
            DriverStream sourceStream,
            DeviceSlice target,
            DriverStream targetStream) {
        Access.useBoth(source, sourceStream, target, targetStream, (from, to) -> {
            driverStream.context().driver().checkUsable();
            if (source.size() == 0) {
                return;
            }
            DriverStream farStream = driverStream == sourceStream ? targetStream : sourceStream;
            if (farStream == driverStream) {
                withinDevice(driverStream, from, to, source.size());
            } else if (driverStream.context().enablePeerAccess(farStream.context())) {
                betweenPeers(driverStream, new End(sourceStream, from), new End(targetStream, to), source.size());
            } else {
                throughHost(new End(sourceStream, from), new End(targetStream, to), source.size());
                if (farStream == targetStream) {
                    // Whoever waits for the caller's driver stream must find the bytes there.
                    targetStream.synchronize();
                }
            }
        });
    }

    private record End(DriverStream driverStream, long address) {
        long chunkBytes() {
            return driverStream.context().backendResources().hostCache().chunkBytes();
        }

        int device() {
            return driverStream.context().driver().ordinal();
        }
    }

    static void fill(DriverStream driverStream, long address, long bytes, byte value) {
        DeviceDriver driver = driverStream.context().driver();
        driver.checkUsable();
        if (bytes > 0) {
            driver.run(
                    backend -> backend.memory().fill(driver.ordinal(), driverStream.handle(), address, bytes, value));
        }
    }

    static void checkApart(long source, long target, long bytes) {
        if (Long.compareUnsigned(target - source, bytes) < 0 || Long.compareUnsigned(source - target, bytes) < 0) {
            throw new BadArgumentException("The source and the target of a copy overlap. Copy through another buffer.");
        }
    }

    static void withinDevice(DriverStream driverStream, long source, long target, long bytes) {
        checkApart(source, target, bytes);
        DeviceDriver driver = driverStream.context().driver();
        driver.run(backend -> backend.memory().copy(driver.ordinal(), driverStream.handle(), source, target, bytes));
    }

    /** The far buffer's allocator knows only its own device's driver streams, so its driver stream is made to bracket the copy. */
    private static void betweenPeers(DriverStream driverStream, End source, End target, long bytes) {
        DriverStream farStream = driverStream == source.driverStream() ? target.driverStream() : source.driverStream();
        DeviceDriver driver = driverStream.context().driver();
        driverStream.waitFor(farStream);
        driver.run(backend -> backend.require(PeerAccess.class)
                .copyPeer(
                        driver.ordinal(),
                        driverStream.handle(),
                        source.device(),
                        source.address(),
                        target.device(),
                        target.address(),
                        bytes));
        try {
            farStream.waitFor(driverStream);
        } catch (RuntimeException noBracket) {
            driverStream.synchronize();
        }
    }

    private static void throughHost(End source, End target, long bytes) {
        long chunkBytes = Math.min(source.chunkBytes(), target.chunkBytes());
        for (long offset = 0; offset < bytes; offset += chunkBytes) {
            long length = Math.min(chunkBytes, bytes - offset);
            new Staging(target.driverStream()).awaitRoom(length);
            try (Conversion out = Conversion.toSend(source.driverStream(), source.address() + offset, length);
                    Conversion in = Conversion.toReceive(target.driverStream(), target.address() + offset, length)) {
                out.await();
                in.await();
                out.copyTo(in);
                in.land();
            }
        }
    }
}
