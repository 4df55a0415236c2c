package io.accelport.allocator.internal.cache;

import static io.accelport.allocator.internal.cache.TestSettings.MIB;

/** An allocator on a fake device of 100 MiB, with two streams. */
abstract class AllocatorFixture {
    final FakeDriver driver = new FakeDriver(100 * MIB);
    final CachingAllocator allocator = new CachingAllocator(driver, CacheSettings.DEFAULTS);
    final StreamCache main = allocator.cacheFor(0);
    final StreamCache side = allocator.cacheFor(1);

    Block allocate(long bytes) {
        return allocator.allocate(main, bytes);
    }

    /** Returns the address that it had. */
    long free(Block block) {
        long address = block.address();
        allocator.free(block, block.ticket());
        return address;
    }

    Block usedOn(StreamCache stream, Block block) {
        allocator.recordStream(block, block.ticket(), stream);
        return block;
    }

    void configure(String settings) {
        allocator.configure(TestSettings.of(settings));
    }
}
