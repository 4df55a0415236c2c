package io.accelport.allocator.internal.cache;

import io.accelport.spi.internal.Failures;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The second mappings of one stitched pool, found by their pages. They cost addresses and page-table entries but no
 * memory. Beyond the bounds, the idle ones go, least recently used first. The caller holds the device's lock and no
 * stream's.
 */
final class AliasCache {
    static final int MOST_ALIASES = 4096;
    /** The aliases' pages, for each page of the pool. The recorded workloads need up to 5. */
    static final int MOST_PAGES_PER_PAGE = 16;

    static final class Alias {
        final long address;
        final int pageCount;
        final PageTable table;
        /** Goes up only under the device's lock, so an idle alias stays idle while that is held. */
        final AtomicInteger users = new AtomicInteger();

        Alias(long address, int pageCount, PageTable table) {
            this.address = address;
            this.pageCount = pageCount;
            this.table = table;
        }
    }

    private final Map<List<Long>, Alias> byPages = new LinkedHashMap<>(16, 0.75f, true);
    /** Aliases that are of no more use, and that the driver has not yet let go of. */
    private final List<Alias> discarded = new ArrayList<>();

    private final DeviceState device;
    private long cachedPages;

    /** How many threads are unmapping aliases, with the device's lock released. */
    private int unmapping;

    AliasCache(DeviceState device) {
        this.device = device;
    }

    /** Tells whether an alias of so many pages would evict none. */
    boolean hasRoom(long pages, long poolPages) {
        return discarded.isEmpty()
                && byPages.size() < MOST_ALIASES
                && cachedPages + pages <= MOST_PAGES_PER_PAGE * poolPages;
    }

    /** Returns a mapping in which the pages of these claimed blocks lie side by side. */
    Alias over(List<Block> parts, long poolPages, PageMapper mapper) {
        List<Long> key = new ArrayList<>();
        for (Block part : parts) {
            key.add(part.segment.pageStart(part.address));
            key.add(part.segment.nextPageBoundary(part.end()));
        }
        Alias alias = byPages.get(key);
        if (alias == null) {
            alias = create(parts.get(0).segment.table(), pagesOf(parts), poolPages, mapper);
            byPages.put(key, alias);
            cachedPages += alias.pageCount;
        }
        return alias;
    }

    private static List<Long> pagesOf(List<Block> parts) {
        List<Long> pages = new ArrayList<>();
        for (Block part : parts) {
            PageTable table = part.segment.table();
            for (long at = part.segment.pageStart(part.address); at < part.end(); at += table.pageSize) {
                pages.add(Objects.requireNonNull(table.handles.get(at)));
            }
        }
        return pages;
    }

    private Alias create(PageTable home, List<Long> pages, long poolPages, PageMapper mapper) {
        Failures failures = new Failures();
        evict(MOST_ALIASES - 1, MOST_PAGES_PER_PAGE * poolPages - pages.size(), mapper, failures);
        failures.throwIfAny();
        device.requireOpen();

        long address = home.driver.reserve(pages.size() * home.pageSize);
        Alias alias = new Alias(address, pages.size(), new PageTable(home.driver, home.pageSize));
        if (!failures.attempt(() -> mapper.mapAll(alias.table, address, pages))) {
            discarded.add(alias);
            unmapDiscarded(mapper, failures);
        }
        failures.throwIfAny();

        return alias;
    }

    /** Unmaps every idle alias, and tells whether that worked: only then may a free page be destroyed. */
    boolean dropIdle(PageMapper mapper, Failures failures) {
        evict(0, 0, mapper, failures);
        device.awaitReleasesUntil(() -> unmapping == 0);
        return discarded.isEmpty();
    }

    List<PageTable> tables() {
        return byPages.values().stream().map(alias -> alias.table).toList();
    }

    private void evict(int aliasesKept, long pagesKept, PageMapper mapper, Failures failures) {
        var oldestFirst = byPages.values().iterator();
        while ((byPages.size() > aliasesKept || cachedPages > pagesKept) && oldestFirst.hasNext()) {
            Alias alias = oldestFirst.next();
            if (alias.users.get() == 0) {
                oldestFirst.remove();
                cachedPages -= alias.pageCount;
                discarded.add(alias);
            }
        }
        unmapDiscarded(mapper, failures);
    }

    private void unmapDiscarded(PageMapper mapper, Failures failures) {
        List<Alias> mine = List.copyOf(discarded);
        discarded.clear();
        unmapping++;
        try {
            for (Alias alias : mine) {
                PageTable table = alias.table;
                if (!table.handles.isEmpty()) {
                    mapper.unmap(table, table.handles.firstKey(), table.handles.size(), failures);
                }
                if (!table.handles.isEmpty()
                        || !failures.attempt(
                                () -> table.driver.unreserve(alias.address, alias.pageCount * table.pageSize))) {
                    discarded.add(alias);
                }
            }
        } finally {
            unmapping--;
        }
    }
}
