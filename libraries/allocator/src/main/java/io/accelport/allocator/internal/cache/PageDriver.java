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

    default void mapAll(long address, long pageBytes, long[] pages, Runnable afterEach) {
        for (int i = 0; i < pages.length; i++) {
            map(address + i * pageBytes, pageBytes, pages[i]);
            afterEach.run();
        }
    }

    default void unmapAll(long address, long pageBytes, int count, Runnable afterEach) {
        for (int i = 0; i < count; i++) {
            unmap(address + i * pageBytes, pageBytes);
            afterEach.run();
        }
    }

    default void grantAccessToAll(long address, long pageBytes, int count, int peer) {
        for (int i = 0; i < count; i++) {
            grantAccess(address + i * pageBytes, pageBytes, peer);
        }
    }
}
