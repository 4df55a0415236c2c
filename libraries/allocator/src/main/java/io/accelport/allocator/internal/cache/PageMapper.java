package io.accelport.allocator.internal.cache;

import io.accelport.spi.internal.Failures;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Makes the driver's calls for pages, and keeps the tables and the reserved bytes true to what it did, also when it fails
 * halfway. The caller holds the device's lock and no stream's.
 */
final class PageMapper {
    /** A page that is mapped nowhere and that the driver failed to destroy. It still counts as reserved. */
    private record Orphan(BlockPool pool, PageTable table, long page) {}

    private final DeviceState device;
    private final DriverCounts counts;
    private final Set<Integer> peers = new LinkedHashSet<>();
    private final List<Orphan> orphans = new ArrayList<>();

    PageMapper(DeviceState device) {
        this.device = device;
        this.counts = device.ledger.driver;
    }

    /**
     * Maps new pages, and returns how many bytes that came to. If they do not all fit, none is kept; after any other
     * failure, those already mapped stay.
     */
    long mapNew(Segment range, long start, long bytes, Failures failures) {
        PageTable table = range.table();
        List<Long> pages = new ArrayList<>();
        failures.attempt(() -> {
            while (pages.size() * table.pageSize < bytes) {
                pages.add(table.driver.createPage(table.pageSize));
            }
            mapAll(table, start, pages);
        });
        long mapped = 0;
        for (int i = 0; i < pages.size(); i++) {
            if (table.handles.containsKey(start + i * table.pageSize)) {
                mapped += table.pageSize;
            } else {
                destroy(new Orphan(range.pool, table, pages.get(i)), failures);
            }
        }
        counts.changeReserved(range.pool, mapped);
        return mapped;
    }

    /** Maps pages side by side and opens them to the peers. Whatever happens, the table says which are mapped. */
    void mapAll(PageTable table, long start, List<Long> pages) {
        Failures failures = new Failures();
        AtomicInteger mapped = new AtomicInteger();
        long[] handles = pages.stream().mapToLong(Long::longValue).toArray();
        failures.attempt(() -> table.driver.mapAll(start, table.pageSize, handles, mapped::incrementAndGet));
        int count = mapped.get();
        for (int i = 0; i < count; i++) {
            table.handles.put(start + i * table.pageSize, handles[i]);
        }
        counts.count(DriverCounts.Count.PAGE_MAPS, count);
        if (count > 0
                && !failures.attempt(() ->
                        peers.forEach(peer -> table.driver.grantAccessToAll(start, table.pageSize, count, peer)))) {
            // From the top, so that whatever the driver refuses to unmap still begins at the start.
            failures.attempt(() -> {
                for (int i = count - 1; i >= 0; i--) {
                    table.unmap(start + i * table.pageSize);
                }
            });
        }
        failures.throwIfAny();
    }

    /** Unmaps neighbouring pages from the low end until the driver fails, and returns the pages that it did unmap. */
    List<Long> unmap(PageTable table, long start, int count, Failures failures) {
        AtomicInteger unmapped = new AtomicInteger();
        failures.attempt(() ->
                device.release(() -> table.driver.unmapAll(start, table.pageSize, count, unmapped::incrementAndGet)));
        List<Long> pages = new ArrayList<>();
        for (int i = 0; i < unmapped.get(); i++) {
            pages.add(Objects.requireNonNull(table.handles.remove(start + i * table.pageSize)));
        }
        return pages;
    }

    /** Gives pages back from the low end until the driver fails, and returns how many bytes that came to. */
    long unmapAndDestroy(Segment range, long start, long bytes, Failures failures) {
        PageTable table = range.table();
        List<Long> pages = unmap(table, start, Math.toIntExact(bytes / table.pageSize), failures);
        for (long page : pages) {
            counts.changeReserved(range.pool, -table.pageSize);
            destroy(new Orphan(range.pool, table, page), failures);
        }
        return pages.size() * table.pageSize;
    }

    /** Tries again to destroy the pages that the driver failed to. */
    void destroyOrphans(Failures failures) {
        List<Orphan> waiting = List.copyOf(orphans);
        orphans.clear();
        for (Orphan orphan : waiting) {
            counts.changeReserved(orphan.pool(), -orphan.table().pageSize);
            destroy(orphan, failures);
        }
    }

    private void destroy(Orphan orphan, Failures failures) {
        PageTable table = orphan.table();
        if (!failures.attempt(() -> table.driver.destroyPage(orphan.page(), table.pageSize))) {
            orphans.add(orphan);
            counts.changeReserved(orphan.pool(), table.pageSize);
        }
    }

    /** Opens the mapped pages, and all mapped from now on, to a peer. */
    void grantAccess(int peer) {
        if (peers.contains(peer)) {
            return;
        }
        device.awaitAllReleases();
        for (BlockPool pool : device.pools(pool -> true)) {
            List<PageTable> tables =
                    new ArrayList<>(pool.stitches == null ? List.of() : pool.stitches.aliases.tables());
            pool.segments.stream().filter(segment -> !segment.isPlain()).forEach(range -> tables.add(range.table()));
            tables.forEach(table -> table.grantAccess(peer));
        }
        peers.add(peer);
    }
}
