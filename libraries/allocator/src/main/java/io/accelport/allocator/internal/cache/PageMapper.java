package io.accelport.allocator.internal.cache;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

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
        for (int i = 0; i < pages.size(); i++) {
            long address = start + i * table.pageSize;
            table.driver.map(address, table.pageSize, pages.get(i));
            table.handles.put(address, pages.get(i));
            counts.count(DriverCounts.Count.PAGE_MAPS);
            Failures failures = new Failures();
            if (!failures.attempt(
                    () -> peers.forEach(peer -> table.driver.grantAccess(address, table.pageSize, peer)))) {
                failures.attempt(() -> table.unmap(address));
            }
            failures.throwIfAny();
        }
    }

    /** Gives pages back from the low end until the driver fails, and returns how many bytes that came to. */
    long unmapAndDestroy(Segment range, long start, long bytes, Failures failures) {
        PageTable table = range.table();
        for (long done = 0; done < bytes; done += table.pageSize) {
            long address = start + done;
            long page = Objects.requireNonNull(table.handles.get(address));
            if (!failures.attempt(() -> table.unmap(address))) {
                return done;
            }
            counts.changeReserved(range.pool, -table.pageSize);
            destroy(new Orphan(range.pool, table, page), failures);
        }
        return bytes;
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
        for (BlockPool pool : device.pools(pool -> true)) {
            List<PageTable> tables =
                    new ArrayList<>(pool.stitches == null ? List.of() : pool.stitches.aliases.tables());
            pool.segments.stream().filter(segment -> !segment.isPlain()).forEach(range -> tables.add(range.table()));
            for (PageTable table : tables) {
                table.handles.keySet().forEach(address -> table.driver.grantAccess(address, table.pageSize, peer));
            }
        }
        peers.add(peer);
    }
}
