package io.accelport.runtime;

import io.accelport.runtime.internal.driver.Cleanup;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DeviceDriver;
import io.accelport.runtime.internal.driver.DriverResources.Resource;
import io.accelport.runtime.internal.driver.FaultMonitor;
import io.accelport.spi.HostRegion;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.AssertionMemory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The memory that one device's kernels write failed assertions to. A kernel counts its failure before it has written the
 * record, so records are read only while the device is idle and no launch can begin.
 */
final class AssertionBuffer implements FaultMonitor {
    private final DeviceContext context;
    private final LaunchRing ring;
    private final long deviceAddress;
    private final ReentrantReadWriteLock launches = new ReentrantReadWriteLock();

    /** Null once the backend has freed it. Guarded by this object's monitor. */
    private @Nullable ByteBuffer memory;

    AssertionBuffer(DeviceContext context, LaunchRing ring) {
        this.context = context;
        this.ring = ring;
        DeviceDriver driver = context.driver();
        int device = driver.ordinal();
        if (!driver.supports(AssertionMemory.class)) {
            throw new UnsupportedFeatureException(
                    driver.id() + " cannot record device-side assertions: its backend has "
                            + "no memory that both kernels and the host can reach. Switch them off to launch this kernel.");
        }
        Resource resource = context.resources()
                .create(
                        backend -> backend.require(AssertionMemory.class).allocateAssertions(device),
                        (backend, address) ->
                                backend.require(AssertionMemory.class).freeAssertions(device, address));
        context.beforeRelease(() -> setMemory(null));
        deviceAddress = driver.call(
                backend -> backend.require(AssertionMemory.class).assertionsOnDevice(device, resource.handle()));
        context.backendResources().whileOpen(() -> {
            setMemory(HostRegion.at(resource.handle(), AssertionMemory.BYTES).window(0, AssertionMemory.BYTES));
            zero();
        });
    }

    long deviceAddress() {
        return deviceAddress;
    }

    boolean isObsolete() {
        return context.backendResources().gate().hasEnded();
    }

    void whileUnread(Runnable launch) {
        launches.readLock().lock();
        try {
            launch.run();
        } finally {
            launches.readLock().unlock();
        }
    }

    synchronized boolean hasFailed() {
        return memory != null && memory.getInt(0) != 0;
    }

    AssertionReport snapshot() {
        return whileIdle(this::read);
    }

    void clear() {
        whileIdle(() -> {
            zero();
            return true;
        });
    }

    @Override
    public void check() {
        if (hasFailed()) {
            AssertionReport report = snapshot();
            // Another thread may have cleared it meanwhile.
            if (!report.failures().isEmpty()) {
                throw new DeviceAssertionException(context.driver().id(), report);
            }
        }
    }

    @Override
    public String describe() {
        return hasFailed() ? read().toString() : "";
    }

    private <R> R whileIdle(Supplier<R> access) {
        launches.writeLock().lock();
        try {
            Cleanup.unlessGone(context::synchronize);
            return access.get();
        } finally {
            launches.writeLock().unlock();
        }
    }

    private synchronized void setMemory(@Nullable ByteBuffer memory) {
        this.memory = memory;
    }

    private synchronized void zero() {
        if (memory != null) {
            memory.put(0, new byte[AssertionMemory.BYTES]);
        }
    }

    private synchronized AssertionReport read() {
        List<LaunchRecord> recent = ring.launches();
        List<AssertionFailure> failures = new ArrayList<>();
        long count = 0;
        if (memory != null) {
            ByteBuffer records = memory.duplicate().order(ByteOrder.nativeOrder());
            count = Integer.toUnsignedLong(records.getInt());
            while (failures.size() < Math.min(count, AssertionMemory.RECORDS)) {
                failures.add(new AssertionFailure(context.driver().id(), records, recent));
            }
        }
        return new AssertionReport(failures, count - failures.size(), recent);
    }
}
