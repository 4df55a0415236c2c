package io.accelport.allocator.internal.cache;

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

    private long cachedPages;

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
        evict(MOST_ALIASES - 1, MOST_PAGES_PER_PAGE * poolPages - pages.size(), failures);
        failures.throwIfAny();

        long address = home.driver.reserve(pages.size() * home.pageSize);
        Alias alias = new Alias(address, pages.size(), new PageTable(home.driver, home.pageSize));
        if (!failures.attempt(() -> mapper.mapAll(alias.table, address, pages))) {
            discarded.add(alias);
            unmapDiscarded(failures);
        }
        failures.throwIfAny();

        return alias;
    }

    /** Unmaps every idle alias, and tells whether that worked: only then may a free page be destroyed. */
    boolean dropIdle(Failures failures) {
        evict(0, 0, failures);
        return discarded.isEmpty();
    }

    List<PageTable> tables() {
        return byPages.values().stream().map(alias -> alias.table).toList();
    }

    private void evict(int aliasesKept, long pagesKept, Failures failures) {
        var oldestFirst = byPages.values().iterator();
        while ((byPages.size() > aliasesKept || cachedPages > pagesKept) && oldestFirst.hasNext()) {
            Alias alias = oldestFirst.next();
            if (alias.users.get() == 0) {
                oldestFirst.remove();
                cachedPages -= alias.pageCount;
                discarded.add(alias);
            }
        }
        unmapDiscarded(failures);
    }

    private void unmapDiscarded(Failures failures) {
        discarded.removeIf(alias -> failures.attempt(() -> {
            PageTable table = alias.table;
            List.copyOf(table.handles.keySet()).forEach(table::unmap);
            table.driver.unreserve(alias.address, alias.pageCount * table.pageSize);
        }));
    }
}
