package io.accelport.allocator.internal.cache;

/** One device's {@link io.accelport.spi.memory.VirtualMemory}, as the allocator sees it. */
public interface PageDriver {
    long granularity();

    long reserve(long bytes);

    void unreserve(long address, long bytes);

    long createPage(long bytes);

    void destroyPage(long page, long bytes);

    void map(long address, long bytes, long page);

    void unmap(long address, long bytes);

    void grantAccess(long address, long bytes, int peer);

    boolean mapsPageTwice();
}
