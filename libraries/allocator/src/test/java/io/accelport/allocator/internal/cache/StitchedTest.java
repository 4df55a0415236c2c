package io.accelport.allocator.internal.cache;

import static io.accelport.allocator.internal.cache.TestSettings.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StitchedTest {
    private final FakeDriver driver = new FakeDriver(80L << 30);
    private final CachingAllocator allocator = new CachingAllocator(driver, TestSettings.of("backend:stitched"));
    private final StreamCache stream = allocator.cacheFor(0);

    @ParameterizedTest
    @ValueSource(strings = {"gpt2-train-varlen", "llama-decode", "lstm-train", "resnet50-train", "unet-train-multires"})
    void oneStreamReservesWithinThreePercentOfWhatItAsksFor(String trace) {
        List<Long> pageMaps = passes(trace, 4);

        long requested = allocator.stats().requestedBytes().peak();
        assertThat(allocator.stats().reservedBytes().peak()).isLessThanOrEqualTo(requested * 103 / 100 + 8 * MIB);
        if (!Trace.named(trace).emptiesTheCache()) {
            assertThat(pageMaps.subList(1, 4)).containsOnly(0L);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"gpt2-3stream-synthetic", "boundaries-synthetic"})
    void severalStreamsReserveNoMoreThanWithExpandableSegments(String trace) {
        FakeDriver other = new FakeDriver(80L << 30);
        CachingAllocator expandable = new CachingAllocator(other, TestSettings.of("expandable_segments:True"));
        Trace.named(trace).run(expandable, other);

        List<Long> pageMaps = passes(trace, 4);

        assertThat(allocator.stats().reservedBytes().peak())
                .isLessThanOrEqualTo(expandable.stats().reservedBytes().peak());
        if (!Trace.named(trace).emptiesTheCache()) {
            assertThat(pageMaps.get(3)).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"gpt2-train-varlen", "llama-decode", "lstm-train", "unet-train-multires"})
    void mappingAlsoStopsInAPoolThatIsNeverEmpty(String trace) {
        allocator.allocate(stream, 100 * MIB);

        assertThat(passes(trace, 4).get(3)).isZero();
    }

    @Test
    void holesServeARequestLargerThanAnyOfThem() {
        List<Block> blocks = allocateAll(8 * MIB, 2 * MIB, 8 * MIB, 2 * MIB);
        List<Long> pages = new ArrayList<>(pagesUnder(blocks.get(0)));
        pages.addAll(pagesUnder(blocks.get(2)));
        free(blocks.get(0));
        free(blocks.get(2));

        Block stitched = allocator.allocate(stream, 16 * MIB);

        assertThat(driver.held).isEqualTo(20 * MIB);
        assertThat(pagesUnder(stitched)).containsExactlyInAnyOrderElementsOf(pages);
        assertThat(allocator
                        .baseAllocation(stitched.address() + 9 * MIB)
                        .orElseThrow()
                        .address())
                .isEqualTo(stitched.address());
    }

    @Test
    void aHoleThatAnotherStreamStillUsesIsNotStitched() {
        List<Block> blocks = allocateAll(8 * MIB, 2 * MIB, 8 * MIB, 2 * MIB);
        List<Long> busy = pagesUnder(blocks.get(0));
        allocator.recordStream(blocks.get(0), blocks.get(0).ticket(), allocator.cacheFor(1));
        free(blocks.get(0));
        free(blocks.get(2));

        assertThat(pagesUnder(allocator.allocate(stream, 16 * MIB))).doesNotContainAnyElementsOf(busy);
    }

    @Test
    void theCacheOfMappingsStaysBoundedWhenNothingRepeats() {
        Random random = new Random(7);
        List<Block> live = new ArrayList<>();
        for (int step = 0; step < 4000; step++) {
            live.add(allocator.allocate(stream, 1 + random.nextInt(40 << 20)));
            if (live.size() > 12) {
                free(live.remove(random.nextInt(live.size())));
            }
            assertThat(driver.mappings.size())
                    .isLessThanOrEqualTo((1 + AliasCache.MOST_PAGES_PER_PAGE) * driver.pageSizes.size());
        }
        assertThat(allocator.stats().pageMaps()).as("some were evicted").isGreaterThan(driver.mappings.size());
    }

    @Test
    void aDeviceThatCannotMapAPageTwiceGetsExpandableSegments() {
        driver.mapsTwice = false;
        allocator.configure(TestSettings.of("backend:stitched"));

        allocator.allocate(stream, 5 * MIB);

        assertThat(allocator.strategy()).isEqualTo(CacheSettings.Strategy.NATIVE);
        assertThat(driver.pageSizes.values()).containsExactly(20 * MIB);
    }

    private List<Long> passes(String trace, int count) {
        List<Long> pageMaps = new ArrayList<>();
        for (int pass = 0; pass < count; pass++) {
            long before = allocator.stats().pageMaps();
            Trace.Outcome outcome = Trace.named(trace).run(allocator, driver);
            assertThat(outcome.outOfMemoryEvent()).isEqualTo(-1);
            outcome.freeAll().run();
            pageMaps.add(allocator.stats().pageMaps() - before);
        }
        return pageMaps;
    }

    private List<Block> allocateAll(long... sizes) {
        List<Block> blocks = new ArrayList<>();
        for (long size : sizes) {
            blocks.add(allocator.allocate(stream, size));
        }
        return blocks;
    }

    private List<Long> pagesUnder(Block block) {
        return List.copyOf(driver.mappings
                .subMap(block.address(), block.address() + block.size())
                .values());
    }

    private void free(Block block) {
        allocator.free(block, block.ticket());
    }
}
