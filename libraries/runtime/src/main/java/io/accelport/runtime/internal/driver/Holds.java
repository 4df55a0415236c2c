package io.accelport.runtime.internal.driver;

import io.accelport.registry.internal.table.Lineage;
import io.accelport.spi.DeviceId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** A backend's open handles, other than the buffers that its allocators count. Each keeps a drain from ending. */
public final class Holds {
    private final Lineage lineage;
    private final CoreServices services;
    private final Set<Hold> open = ConcurrentHashMap.newKeySet();
    private final AtomicLong lastNumber = new AtomicLong();

    Holds(Lineage lineage, CoreServices services) {
        this.lineage = lineage;
        this.services = services;
    }

    /** Counts a handle that has nothing to do when it is revoked, or throws if the backend is gone. */
    public Hold add(String kind, DeviceId device, long bytes) {
        Hold hold = add(kind, device, bytes, () -> {});
        // A drain that had just ended may have revoked it, and then the caller can still turn to the successor.
        lineage.checkAlive();
        return hold;
    }

    /**
     * Counts a handle, or throws if the backend is gone.
     *
     * @param whenRevoked runs if the backend closes first: after the devices were waited for, and newest first
     */
    public Hold add(String kind, DeviceId device, long bytes, Runnable whenRevoked) {
        List<StackTraceElement> site = services.tracksAllocationSites() ? Holder.callerSite() : List.of();
        Hold hold = new Hold(new Holder(kind, device, bytes, site), whenRevoked);
        open.add(hold);
        try {
            lineage.confirmNewHandle();
            lineage.checkAlive();
        } catch (RuntimeException gone) {
            // If the teardown got to it first, the handle was revoked like any other, and its first use will say so.
            if (open.remove(hold)) {
                throw gone;
            }
        }
        return hold;
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    List<Holder> holders() {
        return oldestFirst().stream().map(hold -> hold.holder).toList();
    }

    void revokeAll(Cleanup cleanup) {
        List<Hold> holds = oldestFirst();
        for (int i = holds.size() - 1; i >= 0; i--) {
            if (open.remove(holds.get(i))) {
                cleanup.attempt(holds.get(i).whenRevoked);
            }
        }
    }

    private List<Hold> oldestFirst() {
        List<Hold> holds = new ArrayList<>(open);
        holds.sort(Comparator.comparingLong(hold -> hold.number));
        return holds;
    }

    /** One open handle. */
    public final class Hold {
        private final long number = lastNumber.incrementAndGet();
        private final Holder holder;
        private final Runnable whenRevoked;

        private Hold(Holder holder, Runnable whenRevoked) {
            this.holder = holder;
            this.whenRevoked = whenRevoked;
        }

        /** Ends the hold, which may close a draining backend, so the caller holds no lock. Harmless to repeat. */
        public void end() {
            if (open.remove(this)) {
                lineage.closeIfDrained();
            }
        }
    }
}
