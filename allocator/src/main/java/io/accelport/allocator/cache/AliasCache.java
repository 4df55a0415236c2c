package io.accelport.allocator.cache;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The second mappings of one stitched pool, found by their pages. They cost addresses and page-table entries but no
 * memory. Beyond the bounds, the idle ones go, least recently used first. The caller holds the device's lock and the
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
        int users;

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

    @Nullable
    Alias find(StitchPlan plan) {
        return byPages.get(plan.key());
    }

    /** Maps the pages of a plan side by side in a new range. */
    Alias create(StitchPlan plan, long poolPages, ExpandableSegments mapper) {
        List<Long> pages = plan.pages();
        Failures failures = new Failures();
        evict(MOST_ALIASES - 1, MOST_PAGES_PER_PAGE * poolPages - pages.size(), failures);
        failures.throwIfAny();

        PageTable home = plan.parts().get(0).table();
        long address = home.driver.reserve(pages.size() * home.pageSize);
        Alias alias = new Alias(address, pages.size(), new PageTable(home.driver, home.pageSize));
        if (!failures.attempt(() -> {
            for (int i = 0; i < pages.size(); i++) {
                mapper.mapPage(alias.table, address + i * home.pageSize, pages.get(i));
            }
        })) {
            discarded.add(alias);
            unmapDiscarded(failures);
        }
        failures.throwIfAny();
        byPages.put(plan.key(), alias);
        cachedPages += alias.pageCount;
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
            if (alias.users == 0) {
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
            List.copyOf(table.handles.keySet()).forEach(address -> ExpandableSegments.unmapPage(table, address));
            table.driver.unreserve(alias.address, alias.pageCount * table.pageSize);
        }));
    }
}
