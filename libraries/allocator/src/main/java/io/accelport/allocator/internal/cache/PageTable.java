package io.accelport.allocator.internal.cache;

import java.util.HashMap;
import java.util.Map;

/** The pages mapped in one reserved range. The device's lock guards it. */
final class PageTable {
    final PageDriver driver;
    final long pageSize;

    /** From the address of each mapped page to its handle. */
    final Map<Long, Long> handles = new HashMap<>();

    PageTable(PageDriver driver, long pageSize) {
        this.driver = driver;
        this.pageSize = pageSize;
    }

    void unmap(long address) {
        driver.unmap(address, pageSize);
        handles.remove(address);
    }
}
