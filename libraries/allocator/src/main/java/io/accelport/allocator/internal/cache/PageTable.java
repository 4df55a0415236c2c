package io.accelport.allocator.internal.cache;

import java.util.NavigableMap;
import java.util.TreeMap;

/** The pages mapped in one reserved range. The device's lock guards it. */
final class PageTable {
    final PageDriver driver;
    final long pageSize;

    /** From the address of each mapped page to its handle. */
    final NavigableMap<Long, Long> handles = new TreeMap<>();

    PageTable(PageDriver driver, long pageSize) {
        this.driver = driver;
        this.pageSize = pageSize;
    }

    void unmap(long address) {
        driver.unmap(address, pageSize);
        handles.remove(address);
    }

    /** Opens each run of neighbouring pages to a peer. */
    void grantAccess(int peer) {
        for (Long start = handles.ceilingKey(Long.MIN_VALUE); start != null; ) {
            int count = 1;
            while (handles.containsKey(start + count * pageSize)) {
                count++;
            }
            driver.grantAccessToAll(start, pageSize, count, peer);
            start = handles.ceilingKey(start + count * pageSize);
        }
    }
}
