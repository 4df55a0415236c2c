package io.accelport.runtime;

import io.accelport.runtime.internal.driver.BackendResources;
import io.accelport.runtime.internal.driver.DeviceDriver;
import io.accelport.runtime.internal.driver.DriverEvent;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.runtime.internal.driver.HostBlock;
import io.accelport.spi.DriverException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.TransportConverter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One half of a transport converter at work on a range that the caller keeps alive. It owns the memory that it lends. */
final class Conversion implements AutoCloseable {
    private final DriverStream driverStream;
    private final DeviceDriver driver;
    private final BackendResources backendResources;
    private final long address;
    private final List<HostBlock> lent = new ArrayList<>();
    private HostRegion region = HostRegion.at(0, 0);
    private @Nullable DriverEvent ready;

    private Conversion(DriverStream driverStream, long address) {
        this.driverStream = driverStream;
        this.driver = driverStream.context().driver();
        this.backendResources = driverStream.context().backendResources();
        this.address = address;
    }

    static Conversion toSend(DriverStream driverStream, long address, long bytes) {
        int device = driverStream.context().driver().ordinal();
        return new Conversion(driverStream, address)
                .prepare(
                        bytes,
                        true,
                        (converter, staging) ->
                                converter.prepareToSend(device, driverStream.handle(), address, bytes, staging));
    }

    static Conversion toReceive(DriverStream driverStream, long address, long bytes) {
        int device = driverStream.context().driver().ordinal();
        return new Conversion(driverStream, address)
                .prepare(
                        bytes,
                        false,
                        (converter, staging) ->
                                converter.allocateToReceive(device, driverStream.handle(), address, bytes, staging));
    }

    private Conversion prepare(
            long bytes, boolean sending, BiFunction<TransportConverter, TransportConverter.Staging, HostRegion> half) {
        driver.checkUsable();
        if (bytes == 0) {
            return this;
        }
        try {
            region = convert(half);
            if (region.size() != bytes) {
                throw new DriverException(
                        driver.id() + ": the transport converter gave " + region + " for " + bytes + " bytes.");
            }
            // Nothing on the driver stream touches memory that was only just lent to receive into.
            if (sending || !isLent(region)) {
                ready = driverStream.mark(false);
            }
            return this;
        } catch (Throwable e) {
            close();
            throw e;
        }
    }

    /** Lending may block, which must not happen while bound, so the binding is undone around it. */
    private HostRegion convert(BiFunction<TransportConverter, TransportConverter.Staging, HostRegion> half) {
        return driver.callWithPauses((backend, unbound) -> half.apply(backend.transport(), wanted -> {
            HostBlock block = unbound.get(() -> backendResources.hostCache().allocate(driver, wanted));
            lent.add(block);
            return block.region(wanted);
        }));
    }

    private boolean isLent(HostRegion candidate) {
        return lent.stream().anyMatch(block -> block.address() == candidate.address());
    }

    HostRegion region() {
        return region;
    }

    /** Returns the driver event after which a channel may touch the region, or null if it may at once. */
    @Nullable
    DriverEvent ready() {
        return ready;
    }

    void await() {
        if (ready != null) {
            ready.synchronize();
            driverStream.afterWait();
        }
    }

    void copyTo(Conversion target) {
        Runnable copy = () -> region.copyTo(target.region);
        backendResources.whileOpen(
                target.backendResources == backendResources ? copy : () -> target.backendResources.whileOpen(copy));
    }

    void land() {
        if (region.size() > 0) {
            driver.run(backend -> backend.transport().land(driver.ordinal(), driverStream.handle(), region, address));
        }
    }

    @Override
    public void close() {
        if (ready != null) {
            ready.recycle();
        }
        lent.forEach(block -> backendResources.hostCache().freeAfter(driverStream, block));
    }
}
