package io.accelport.runtime.internal.driver;

import io.accelport.spi.HostRegion;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One backend's unfinished downloads into users' direct buffers. A staged one has to be copied on before anybody is told
 * that later work has finished, and an upload from such a buffer must not capture it too early.
 */
public final class QueuedDownloads {
    /** Whether the driver writes a download's target itself, or a staging block. */
    public enum Route {
        DIRECT,
        STAGED
    }

    private final Set<PendingWork> staging = ConcurrentHashMap.newKeySet();
    private final NavigableSet<Target> targets = new ConcurrentSkipListSet<>(
            Comparator.comparingLong((Target target) -> target.region.address()).thenComparingLong(Target::number));
    private final AtomicLong lastNumber = new AtomicLong();
    private final AtomicLong longest = new AtomicLong();

    private record Target(HostRegion region, long number, Route route) {}

    QueuedDownloads() {}

    /** Notes a target and keeps it reachable, until the result is run. */
    public Runnable add(HostRegion region, Route route) {
        Target target = new Target(region, lastNumber.incrementAndGet(), route);
        longest.accumulateAndGet(region.size(), Math::max);
        targets.add(target);
        return () -> targets.remove(target);
    }

    public boolean isEmpty() {
        return targets.isEmpty();
    }

    /** Returns the route of a download that has yet to write a part of the region, or null if there is none. */
    public @Nullable Route into(HostRegion region) {
        Target end = new Target(HostRegion.at(region.address() + region.size(), 0), 0, Route.DIRECT);
        for (Target target : targets.headSet(end, false).descendingSet()) {
            long distance = region.address() - target.region.address();
            if (distance < target.region.size()) {
                return target.route;
            } else if (distance >= longest.get()) {
                break;
            }
        }
        return null;
    }

    void update(PendingWork stream, boolean hasStagedDownloads) {
        if (hasStagedDownloads) {
            staging.add(stream);
        } else {
            staging.remove(stream);
        }
    }

    /** Copies on every staged download that has finished. It costs nothing while there are none. */
    void deliver() {
        if (!staging.isEmpty()) {
            staging.forEach(PendingWork::reap);
        }
    }
}
