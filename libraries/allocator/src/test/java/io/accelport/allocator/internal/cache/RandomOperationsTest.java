package io.accelport.allocator.internal.cache;

import static io.accelport.allocator.internal.cache.TestSettings.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.allocator.MemorySnapshot;
import io.accelport.allocator.MemoryStats;
import io.accelport.allocator.PoolId;
import io.accelport.allocator.internal.cache.CacheSettings.Strategy;
import io.accelport.spi.DriverException;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Tag;

/** Random operations under random settings and driver failures, checked against a model of physical memory. */
@Tag("slow")
class RandomOperationsTest {
    private static final List<String> SETTINGS = List.of(
            "-",
            "max_split_size_mb:24",
            "roundup_power2_divisions:4",
            "garbage_collection_threshold:0.3",
            "expandable_segments:True",
            "expandable_segments:True,large_segment_size_mb:11,max_split_size_mb:32",
            "backend:shared",
            "backend:shared,max_split_size_mb:24",
            "backend:shared,expandable_segments:True",
            "backend:stitched",
            "backend:stitched,roundup_power2_divisions:2");

    @Property(tries = 150, seed = "20240611", shrinking = ShrinkingMode.OFF)
    void nothingOverlapsNothingIsReusedEarlyTheBooksBalanceAndNothingIsLeft(@ForAll long seed) {
        World world = new World(new Random(seed));
        for (int step = 0; step < 500; step++) {
            try {
                world.step();
            } catch (DriverException | OutOfDeviceMemoryException expected) {
                // The checks below are what a failure must leave intact.
            }
            world.checkBooks(step % 10 == 0);
        }
        world.finish();
    }

    /** Bytes of one plain segment or one page. */
    private record Extent(long memory, long from, long to) {
        boolean overlaps(Extent other) {
            return memory == other.memory && from < other.to && other.from < to;
        }
    }

    private record Held(
            Block block, long ticket, long size, StreamCache home, List<Extent> extents, Map<Long, Long> work) {
        boolean overlaps(Held other) {
            return extents.stream().anyMatch(mine -> other.extents.stream().anyMatch(mine::overlaps));
        }
    }

    private static final class World {
        private final Random random;
        private final FakeDriver driver = new FakeDriver(600 * MIB);
        private final CachingAllocator allocator;
        private final List<Held> live = new ArrayList<>();
        private final List<Held> freed = new ArrayList<>();
        private final long[] streams = {0, 1, 2, 3, 4, 5, 6};
        private long lastStream = 6;
        private PoolId routedTo;
        private long peakAllocated;

        World(Random random) {
            this.random = random;
            driver.alignment = random.nextBoolean() ? 256 : 4096;
            driver.padding = random.nextBoolean() ? 0 : 32;
            driver.granularity = List.of(64L << 10, 2 * MIB, 8 * MIB).get(random.nextInt(3));
            driver.hasPages = random.nextInt(8) > 0;
            int failureOdds = List.of(25, 200, Integer.MAX_VALUE).get(random.nextInt(3));
            driver.fails = call -> random.nextInt(failureOdds) == 0;
            allocator = new CachingAllocator(driver, anySettings());
            allocator.setMemoryFraction(random.nextBoolean() ? 1 : 0.8);
        }

        private CacheSettings anySettings() {
            return TestSettings.of(SETTINGS.get(random.nextInt(SETTINGS.size())));
        }

        void step() {
            int choice = random.nextInt(400);
            int index = random.nextInt(4) == 0 ? random.nextInt(streams.length) : 0;
            if (random.nextInt(200) == 0) {
                runAlone(streams[index]);
            } else if (choice < 165 || live.isEmpty()) {
                allocate(streams[index]);
            } else if (choice < 320) {
                free(live.remove(random.nextInt(live.size())));
            } else if (choice < 355) {
                Held held = live.get(random.nextInt(live.size()));
                long stream = streams[random.nextInt(streams.length)];
                allocator.recordStream(held.block(), held.ticket(), allocator.cacheFor(stream));
                held.work().put(stream, driver.queueWork());
            } else if (choice < 385) {
                driver.finish(streams[random.nextInt(streams.length)]);
            } else if (choice < 391) {
                allocator.emptyCache();
            } else if (choice < 393) {
                forget(random.nextInt(streams.length));
            } else if (choice < 394) {
                allocator.configure(anySettings());
            } else if (choice < 396) {
                allocator.setCaching(random.nextInt(3) > 0);
            } else if (choice < 397) {
                allocator.grantAccess(1);
            } else {
                toggleRouting();
            }
        }

        /** Makes a stream the sole user of a stitched pool, with some of its work finished and some not. */
        private void runAlone(long stream) {
            for (int i = 0; i < SharedPool.SOLE_USER_AFTER + 20 && allocator.strategy() == Strategy.STITCHED; i++) {
                int before = live.size();
                allocate(stream);
                if (live.size() > before) {
                    checkBooks(false);
                    free(live.remove(random.nextInt(4) == 0 ? random.nextInt(live.size()) : before));
                }
                if (random.nextInt(10) == 0) {
                    driver.finish(stream);
                }
            }
        }

        private void allocate(long stream) {
            long bytes = 1L
                    + random.nextInt(List.of(2000, 2 << 20, 12 << 20, 60 << 20).get(random.nextInt(4)));
            StreamCache cache = allocator.cacheFor(stream);
            cache.follow(driver.progressOf(stream));
            Block block =
                    random.nextInt(8) == 0 ? allocator.tryAllocate(cache, bytes) : allocator.allocate(cache, bytes);
            if (block == null) {
                return;
            }
            Held held = new Held(block, block.ticket(), block.size(), cache, extents(block), new HashMap<>());
            assertThat(block.address() % driver.alignment).isZero();
            assertThat(block.size()).isGreaterThanOrEqualTo(bytes + driver.padding);
            assertThat(live.stream().filter(held::overlaps))
                    .as("live blocks under a new one")
                    .isEmpty();
            freed.removeIf(old -> !isBusyFor(-1, old));
            assertThat(freed.stream().filter(old -> isBusyFor(stream, old) && held.overlaps(old)))
                    .as("busy blocks under a new one")
                    .isEmpty();
            live.add(held);
        }

        /** Tells whether a stream other than this one has unfinished work on a freed block. */
        private boolean isBusyFor(long stream, Held old) {
            return old.work().entrySet().stream()
                    .anyMatch(use -> use.getKey() != stream && !driver.hasFinished(use.getKey(), use.getValue()));
        }

        private void free(Held held) {
            if (!held.home().detached) {
                held.work().put(held.home().handle, driver.queueWork());
            }
            freed.add(held);
            assertThat(allocator.free(held.block(), held.ticket())).isTrue();
            assertThat(allocator.free(held.block(), held.ticket())).isFalse();
        }

        private void forget(int index) {
            long stream = streams[index];
            streams[index] = ++lastStream;
            driver.finish(stream);
            StreamCache cache = allocator.cacheFor(stream);
            if (random.nextBoolean()) {
                allocator.forget(cache);
            } else {
                allocator.park(cache);
                allocator.cacheForNew(lastStream);
            }
        }

        private void toggleRouting() {
            PrivatePools pools = allocator.privatePools();
            if (routedTo == null) {
                routedTo = new PoolId(1, random.nextInt(2));
                pools.begin(routedTo, stream -> stream % 2 == 0);
                pools.setUseOnOutOfMemory(routedTo, random.nextBoolean());
            } else {
                pools.end(routedTo);
                pools.release(routedTo);
                routedTo = null;
            }
        }

        /** Translates a block's addresses as the device would, and fails if any has no memory behind it. */
        private List<Extent> extents(Block block) {
            long end = block.address() + block.size();
            Map.Entry<Long, Long> segment = driver.segments.floorEntry(block.address());
            if (segment != null && end <= segment.getKey() + segment.getValue()) {
                return List.of(new Extent(-segment.getKey(), block.address(), end));
            }
            List<Extent> extents = new ArrayList<>();
            for (long at = block.address(); at < end; ) {
                Map.Entry<Long, Long> mapping = driver.mappings.floorEntry(at);
                long next = Math.min(end, mapping.getKey() + driver.pageSizes.get(mapping.getValue()));
                assertThat(next).as("mapped").isGreaterThan(at);
                extents.add(new Extent(mapping.getValue(), at - mapping.getKey(), next - mapping.getKey()));
                at = next;
            }
            return extents;
        }

        void checkBooks(boolean thoroughly) {
            MemoryStats stats = allocator.stats();
            long allocated = live.stream().mapToLong(Held::size).sum();
            peakAllocated = Math.max(peakAllocated, allocated);
            assertThat(List.of(
                            stats.allocatedBytes().current(),
                            stats.allocatedBytes().peak(),
                            stats.allocatedBytes().small().current()
                                    + stats.allocatedBytes().large().current(),
                            stats.allocations().current(),
                            stats.reservedBytes().current(),
                            stats.segments().current()))
                    .isEqualTo(List.of(allocated, peakAllocated, allocated, (long) live.size(), driver.held, (long)
                            driver.segments.size()));
            if (thoroughly) {
                live.forEach(held -> assertThat(extents(held.block())).isEqualTo(held.extents()));
                List<MemorySnapshot.Segment> segments = allocator.snapshot().segments();
                assertThat(segments.stream()
                                .mapToLong(MemorySnapshot.Segment::activeSize)
                                .sum())
                        .isEqualTo(stats.activeBytes().current());
                assertThat(segments.stream()
                                .mapToLong(MemorySnapshot.Segment::requestedSize)
                                .sum())
                        .isEqualTo(stats.requestedBytes().current());
                if (segments.stream().noneMatch(MemorySnapshot.Segment::isExpandable)) {
                    assertThat(segments.stream()
                                    .flatMap(segment -> segment.blocks().stream())
                                    .filter(block -> block.state() == MemorySnapshot.BlockState.INACTIVE)
                                    .mapToLong(MemorySnapshot.Block::size)
                                    .max()
                                    .orElse(0))
                            .isEqualTo(allocator.largestCachedBlock());
                }
                assertThat(segments.stream()
                                .filter(segment -> !segment.isExpandable()
                                        && segment.blocks().size() > 1)
                                .filter(segment -> segment.totalSize() > segment.activeSize())
                                .mapToLong(segment -> segment.totalSize() - segment.activeSize())
                                .sum())
                        .isEqualTo(stats.inactiveSplitBytes().current());
            }
        }

        void finish() {
            driver.fails = call -> false;
            if (random.nextBoolean()) {
                allocator.releaseEverything();
            } else {
                if (routedTo != null) {
                    toggleRouting();
                }
                live.forEach(this::free);
                allocator.emptyCache();
            }
            assertThat(driver.holdsNothing()).isTrue();
            assertThat(allocator.stats().activeBytes().current()).isZero();
            assertThat(allocator.stats().reservedBytes().current()).isZero();
        }
    }
}
