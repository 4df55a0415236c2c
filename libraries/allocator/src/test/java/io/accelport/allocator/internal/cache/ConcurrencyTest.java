package io.accelport.allocator.internal.cache;

import static io.accelport.allocator.internal.cache.TestSettings.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.accelport.allocator.HistoryOptions;
import io.accelport.allocator.PoolId;
import io.accelport.allocator.SegmentSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConcurrencyTest extends AllocatorFixture {
    private static final int THREADS = 4;

    private final ExecutorService threads = Executors.newCachedThreadPool();

    @AfterEach
    void stopThreads() {
        threads.shutdownNow();
    }

    @Test
    void onlyTheClosingThreadGivesMemoryBackOnceItHasBegun() throws InterruptedException {
        Block first = allocate(20 * MIB);
        free(allocate(20 * MIB));
        free(first);
        Set<Thread> callers = ConcurrentHashMap.newKeySet();
        Thread racer = new Thread(() -> {
            var unused = catchThrowable(allocator::emptyCache);
        });
        driver.beforeCall = call -> {
            callers.add(Thread.currentThread());
            if (racer.getState() == Thread.State.NEW) {
                racer.start();
                while (racer.isAlive() && racer.getState() != Thread.State.WAITING) {
                    LockSupport.parkNanos(100_000);
                }
            }
        };

        allocator.releaseEverything();
        racer.join();

        assertThat(callers).containsExactly(Thread.currentThread());
        assertThat(driver.holdsNothing()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"-", "expandable_segments:True", "backend:stitched", "backend:shared"})
    void racingThreadsNeverShareABlockAndLeaveTheBooksBalanced(String settings) throws Exception {
        FakeDriver roomy = new FakeDriver(8L << 30);
        CachingAllocator shared = new CachingAllocator(roomy, TestSettings.of(settings));
        Set<Long> owned = ConcurrentHashMap.newKeySet();

        inParallel(seed -> {
            Random random = new Random(seed);
            List<Block> mine = new ArrayList<>();
            for (int step = 0; step < 5000; step++) {
                Block block = shared.allocate(shared.cacheFor(random.nextInt(3)), 1 + random.nextInt(6 << 20));
                assertThat(owned.add(block.address())).isTrue();
                mine.add(block);
                if (mine.size() > 8) {
                    Block old = mine.remove(random.nextInt(mine.size()));
                    owned.remove(old.address());
                    shared.recordStream(old, old.ticket(), shared.cacheFor(random.nextInt(3)));
                    assertThat(shared.free(old, old.ticket())).isTrue();
                }
                roomy.finish(random.nextInt(3));
                switch (random.nextInt(300)) {
                    case 0 -> shared.emptyCache();
                    case 1 -> shared.snapshot();
                    default -> {}
                }
            }
            mine.forEach(block -> owned.remove(block.address()));
            mine.forEach(block -> shared.free(block, block.ticket()));
        });

        shared.emptyCache();
        assertThat(roomy.holdsNothing()).isTrue();
        assertThat(shared.stats().allocations().removed()).isEqualTo(THREADS * 5000L);
        assertThat(shared.stats().allocations().peak()).isBetween(9L, THREADS * 9L);
    }

    @Test
    void thePeakIsTheMostThatWasLiveAtOnceOverAllStreams() throws Exception {
        CyclicBarrier barrier = new CyclicBarrier(THREADS);

        inParallel(thread -> {
            StreamCache stream = allocator.cacheFor(thread);
            for (int round = 0; round < 40; round++) {
                // Each stream in turn has the most, so the sum of the streams' own peaks would be far higher.
                List<Block> blocks = new ArrayList<>();
                while (blocks.size() < (round % THREADS == thread ? 100 : 10)) {
                    blocks.add(allocator.allocate(stream, 512));
                }
                barrier.await();
                blocks.forEach(this::free);
                barrier.await();
            }
        });

        assertThat(allocator.stats().allocatedBytes().peak()).isEqualTo(130 * 512);
    }

    @ParameterizedTest
    @CsvSource({
        "-,allocate",
        "-,synchronize",
        "-,free",
        "expandable_segments:True,map",
        "expandable_segments:True,unmap",
        "backend:shared,allocate",
        "backend:shared,synchronize",
        "backend:shared,free",
        "backend:stitched,createPage",
        "backend:stitched,map",
        "backend:stitched,unmap"
    })
    void cachedAllocationsAndStatisticsGoOnWhileADriverCallBlocks(String settings, String blockedCall)
            throws Exception {
        configure(settings);
        allocate(512);
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> resume = new CompletableFuture<>();
        driver.beforeCall = call -> {
            if (call.equals(blockedCall) && entered.complete(null)) {
                resume.join();
            }
        };
        Future<?> blocked = threads.submit(() -> {
            free(usedOn(main, allocator.allocate(side, 20 * MIB)));
            allocator.emptyCache();
        });
        entered.get(1, TimeUnit.MINUTES);
        long before = allocator.stats().allocations().added();

        free(allocate(1024));

        assertThat(allocator.stats().allocations().added()).isEqualTo(before + 1);
        resume.complete(null);
        blocked.get();
    }

    @Test
    void noCallbackRunsUnderALock() {
        Set<String> called = ConcurrentHashMap.newKeySet();
        List<String> locked = new ArrayList<>();
        Probe probe = name -> {
            // A snapshot takes every lock, so another thread could not finish one if this thread held any.
            if (called.add(name)
                    && catchThrowable(() ->
                                    threads.submit(() -> allocator.snapshot()).get(1, TimeUnit.MINUTES))
                            != null) {
                locked.add(name);
            }
            return true;
        };
        allocator.journal().addTracker(new TrackerQueue(entry -> probe.enter("tracker"), Runnable::run));
        allocator.journal().start(HistoryOptions.DEFAULTS.withStackSource(() -> {
            probe.enter("stack source");
            return List.of();
        }));
        allocator.addOutOfMemoryObserver(event -> probe.enter("observer"));
        allocator.setSpillHandler((bytes, attempt) -> probe.enter("spill handler"));
        PoolId pool = allocator.privatePools().create(new SegmentSource() {
            @Override
            public long allocate(long bytes) {
                probe.enter("source allocates");
                return driver.allocate(bytes);
            }

            @Override
            public void free(long address, long bytes) {
                probe.enter("source frees");
                driver.free(address, bytes);
            }
        });
        allocator.privatePools().begin(pool, stream -> probe.enter("filter"));

        allocate(1);
        assertThatThrownBy(() -> allocate(101 * MIB)).hasMessageContaining("out of memory");
        allocator.releaseEverything();

        assertThat(called).hasSize(7);
        assertThat(locked).isEmpty();
    }

    private interface Probe {
        boolean enter(String callback);
    }

    private interface Work {
        void run(int thread) throws Exception;
    }

    private void inParallel(Work work) throws Exception {
        List<Callable<Integer>> tasks = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            int thread = i;
            tasks.add(() -> {
                work.run(thread);
                return thread;
            });
        }
        for (Future<Integer> result : threads.invokeAll(tasks)) {
            result.get();
        }
    }
}
