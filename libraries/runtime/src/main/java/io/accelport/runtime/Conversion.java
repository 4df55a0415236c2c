package io.accelport.runtime;

import io.accelport.runtime.internal.driver.BackendTenant;
import io.accelport.runtime.internal.driver.DeviceDriver;
import io.accelport.runtime.internal.driver.HostBlock;
import io.accelport.runtime.internal.driver.Lane;
import io.accelport.runtime.internal.driver.Marker;
import io.accelport.spi.DriverException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.TransportConverter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One half of a transport converter at work on a range that the caller keeps alive. It owns the memory that it lends. */
final class Conversion implements AutoCloseable {
    private final Lane lane;
    private final DeviceDriver driver;
    private final BackendTenant tenant;
    private final long address;
    private final List<HostBlock> lent = new ArrayList<>();
    private HostRegion region = HostRegion.at(0, 0);
    private @Nullable Marker ready;

    private Conversion(Lane lane, long address) {
        this.lane = lane;
        this.driver = lane.context().driver();
        this.tenant = lane.context().tenant();
        this.address = address;
    }

    static Conversion toSend(Lane lane, long address, long bytes) {
        int device = lane.context().driver().ordinal();
        return new Conversion(lane, address)
                .prepare(
                        bytes,
                        true,
                        (converter, staging) ->
                                converter.prepareToSend(device, lane.handle(), address, bytes, staging));
    }

    static Conversion toReceive(Lane lane, long address, long bytes) {
        int device = lane.context().driver().ordinal();
        return new Conversion(lane, address)
                .prepare(
                        bytes,
                        false,
                        (converter, staging) ->
                                converter.allocateToReceive(device, lane.handle(), address, bytes, staging));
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
            // Nothing on the lane touches memory that was only just lent to receive into.
            if (sending || !isLent(region)) {
                ready = lane.mark(false);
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
            HostBlock block = unbound.get(() -> tenant.hostCache().allocate(driver, wanted));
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

    /** Returns the marker after which a channel may touch the region, or null if it may at once. */
    @Nullable
    Marker ready() {
        return ready;
    }

    void await() {
        if (ready != null) {
            ready.synchronize();
            lane.context().afterWait();
        }
    }

    void copyTo(Conversion target) {
        Runnable copy = () -> region.copyTo(target.region);
        tenant.whileOpen(target.tenant == tenant ? copy : () -> target.tenant.whileOpen(copy));
    }

    void land() {
        if (region.size() > 0) {
            driver.run(backend -> backend.transport().land(driver.ordinal(), lane.handle(), region, address));
        }
    }

    @Override
    public void close() {
        if (ready != null) {
            ready.recycle();
        }
        lent.forEach(block -> tenant.hostCache().freeAfter(lane, block));
    }
}
