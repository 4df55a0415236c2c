package io.accelport.runtime.internal.driver;

import io.accelport.registry.internal.table.BackendGate;
import io.accelport.spi.DeviceId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** A backend's open handles, other than the buffers that its allocators count. Each keeps a drain from ending. */
public final class OpenHandles {
    private final BackendGate gate;
    private final CoreServices services;
    private final Set<Entry> open = ConcurrentHashMap.newKeySet();
    private final AtomicLong lastNumber = new AtomicLong();

    OpenHandles(BackendGate gate, CoreServices services) {
        this.gate = gate;
        this.services = services;
    }

    /** Counts a handle that has nothing to do when it is revoked, or throws if the backend is gone. */
    public Entry add(String kind, DeviceId device, long bytes) {
        Entry handleEntry = add(kind, device, bytes, () -> {});
        // A drain that had just ended may have revoked it, and then the caller can still turn to the successor.
        gate.checkAlive();
        return handleEntry;
    }

    /**
     * Counts a handle, or throws if the backend is gone.
     *
     * @param whenRevoked runs if the backend closes first: after the devices were waited for, and newest first
     */
    public Entry add(String kind, DeviceId device, long bytes, Runnable whenRevoked) {
        return add(kind, device, bytes, () -> {}, whenRevoked);
    }

    /**
     * Counts a handle whose work may never finish by itself, or throws if the backend is gone.
     *
     * @param interrupt ends that work before a closing backend waits for anything, and may run twice
     */
    public Entry addInterruptible(String kind, DeviceId device, Runnable interrupt, Runnable whenRevoked) {
        return add(kind, device, 0, interrupt, whenRevoked);
    }

    private Entry add(String kind, DeviceId device, long bytes, Runnable interrupt, Runnable whenRevoked) {
        List<StackTraceElement> site = services.tracksAllocationSites() ? HandleDescription.callerSite() : List.of();
        Entry handleEntry = new Entry(new HandleDescription(kind, device, bytes, site), interrupt, whenRevoked);
        open.add(handleEntry);
        try {
            gate.confirmNewHandle();
            gate.checkAlive();
        } catch (RuntimeException gone) {
            // If the teardown got to it first, the handle was revoked like any other, and its first use will say so.
            if (open.remove(handleEntry)) {
                throw gone;
            }
        }
        return handleEntry;
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    List<HandleDescription> describeOpenHandles() {
        return oldestFirst().stream()
                .map(handleEntry -> handleEntry.description)
                .toList();
    }

    void interruptAll(Cleanup cleanup) {
        oldestFirst().forEach(entry -> cleanup.attempt(entry.interrupt));
    }

    void revokeAll(Cleanup cleanup) {
        List<Entry> openHandles = oldestFirst();
        for (int i = openHandles.size() - 1; i >= 0; i--) {
            if (open.remove(openHandles.get(i))) {
                cleanup.attempt(openHandles.get(i).whenRevoked);
            }
        }
    }

    private List<Entry> oldestFirst() {
        List<Entry> openHandles = new ArrayList<>(open);
        openHandles.sort(Comparator.comparingLong(handleEntry -> handleEntry.number));
        return openHandles;
    }

    /** One open handle. */
    public final class Entry {
        private final long number = lastNumber.incrementAndGet();
        private final HandleDescription description;
        private final Runnable interrupt;
        private final Runnable whenRevoked;

        private Entry(HandleDescription description, Runnable interrupt, Runnable whenRevoked) {
            this.description = description;
            this.interrupt = interrupt;
            this.whenRevoked = whenRevoked;
        }

        /** Ends the hold, which may close a draining backend, so the caller holds no lock. Harmless to repeat. */
        public void end() {
            if (open.remove(this)) {
                gate.closeIfDrained();
            }
        }
    }
}
