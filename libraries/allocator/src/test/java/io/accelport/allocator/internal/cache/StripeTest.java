package io.accelport.allocator.internal.cache;

import static io.accelport.allocator.internal.cache.TestSettings.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.allocator.MemoryStats;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class StripeTest extends AllocatorFixture {
    /** Makes a stream find its lock taken. */
    private static void collide(StreamCache stream) throws InterruptedException {
        Thread late = new Thread(() -> stream.locked(() -> {}));
        stream.locked(() -> {
            late.start();
            while (late.getState() != Thread.State.TIMED_WAITING) {
                LockSupport.parkNanos(100_000);
            }
        });
        late.join();
    }

    @Test
    void aStreamThatFindsTheCommonLockTakenNeverWaitsForTheOthersAgain() throws InterruptedException {
        free(allocator.allocate(side, 512));
        assertThat(side.stripe()).isSameAs(main.stripe());

        collide(side);

        main.locked(() -> assertThat(side.stripe().lock.tryOnce()).isTrue());
        side.stripe().lock.unlock();
    }

    @Test
    void theStatisticsAreTheSameWheneverTheStreamsMove() throws InterruptedException {
        assertThat(statisticsOf(true)).usingRecursiveComparison().isEqualTo(statisticsOf(false));
    }

    @Test
    void aReaderNeverMeetsAStreamThatIsHalfMade() {
        free(allocate(512));
        CompletableFuture<Void> maker = CompletableFuture.runAsync(() -> {
            for (int handle = 2; handle < 5000; handle++) {
                allocator.forget(allocator.cacheFor(handle));
            }
        });

        do {
            assertThat(allocator.largestCachedBlock()).isEqualTo(2 * MIB);
        } while (!maker.isDone());
        maker.join();
    }

    private record Reading(MemoryStats stats, long largestCachedBlock) {}

    private static List<Reading> statisticsOf(boolean moving) throws InterruptedException {
        FakeDriver driver = new FakeDriver(100_000 * MIB);
        CachingAllocator allocator = new CachingAllocator(driver, CacheSettings.DEFAULTS);
        List<StreamCache> streams =
                LongStream.range(0, 12).mapToObj(allocator::cacheFor).toList();
        Random random = new Random(1);
        List<Block> live = new ArrayList<>();
        List<Reading> readings = new ArrayList<>();
        for (int step = 0; step < 6000; step++) {
            StreamCache stream = streams.get(random.nextInt(streams.size()));
            int choice = random.nextInt(10);
            if (live.isEmpty() || choice < 4) {
                live.add(allocator.allocate(stream, 1 + random.nextLong(1L << (10 + random.nextInt(15)))));
            } else if (choice == 4) {
                driver.finish(stream.handle);
            } else {
                Block block = live.remove(random.nextInt(live.size()));
                if (choice < 7) {
                    allocator.recordStream(block, block.ticket(), stream);
                }
                allocator.free(block, block.ticket());
            }
            if (moving && step % 700 == 699) {
                collide(streams.get(step / 700));
            }
            if (step % 97 == 0) {
                readings.add(new Reading(allocator.stats(), allocator.largestCachedBlock()));
                if (step % 2 == 0) {
                    allocator.resetPeakStats();
                }
            }
        }
        assertThat(streams.stream().map(StreamCache::stripe).distinct()).hasSize(moving ? 12 : 5);
        return readings;
    }
}
