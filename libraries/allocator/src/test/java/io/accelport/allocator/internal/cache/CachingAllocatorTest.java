package io.accelport.allocator.internal.cache;

import static io.accelport.allocator.internal.cache.TestSettings.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.allocator.MemorySnapshot;
import io.accelport.allocator.MemoryStats;
import io.accelport.allocator.PoolId;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DriverException;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.UnsupportedFeatureException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CachingAllocatorTest extends AllocatorFixture {
    @Test
    void aStaleTicketCannotTouchTheNextOwnerOfTheBlock() {
        Block first = allocate(20 * MIB);
        long stale = first.ticket();
        free(first);
        Block second = allocate(20 * MIB);
        assertThat(second).isSameAs(first);

        allocator.recordStream(first, stale, side);

        assertThat(allocator.free(first, stale)).isFalse();
        assertThat(free(second)).isEqualTo(allocate(20 * MIB).address());
    }

    @Test
    void paddingAndAlignmentAreKeptForEveryBlock() {
        driver.padding = 32;
        driver.alignment = 4096;
        configure("-");

        Block first = allocate(4096);

        assertThat(allocate(1).address() - first.address()).isEqualTo(8192);
        assertThat(allocator.stats().requestedBytes().current()).isEqualTo(4097);
    }

    @Test
    void impossibleSizesAreRefusedWithoutOverflow() {
        assertThatThrownBy(() -> allocate(-1)).isInstanceOf(BadArgumentException.class);
        for (String settings : List.of("-", "roundup_power2_divisions:2", "backend:stitched")) {
            configure(settings);
            for (long bytes : new long[] {1L << 60, (1L << 60) - 1, Long.MAX_VALUE}) {
                assertThatThrownBy(() -> allocate(bytes))
                        .isInstanceOf(OutOfDeviceMemoryException.class)
                        .hasMessageContaining("larger than the device");
            }
        }
        assertThat(driver.holdsNothing()).isTrue();
    }

    @Test
    void aBlockWhoseEventCannotBeRecordedStaysOutOfUseUntilOneCan() {
        Block block = usedOn(side, allocate(20 * MIB));
        long address = block.address();
        driver.fails = "record"::equals;
        assertThatThrownBy(() -> free(block)).isInstanceOf(DriverException.class);
        driver.fails = call -> false;

        assertThat(allocate(20 * MIB).address()).isNotEqualTo(address);
        driver.finish(1);
        assertThat(allocate(20 * MIB).address()).isEqualTo(address);
    }

    @Test
    void aForgottenStreamIsNeverCalledAgainAndItsMemoryGoesBack() {
        Block onIt = allocator.allocate(side, 20 * MIB);
        free(allocator.allocate(side, 30 * MIB));
        Block usedByIt = usedOn(side, allocate(20 * MIB));
        driver.fails = "record"::equals;

        allocator.forget(side);
        assertThat(driver.held).isEqualTo(40 * MIB);
        free(usedByIt);
        free(onIt);

        assertThat(driver.held).isEqualTo(20 * MIB);
        assertThat(allocator.stats().allocatedBytes().peak()).isEqualTo(50 * MIB);
        assertThat(allocator.stats().allocatedBytes().removed()).isEqualTo(70 * MIB);
        assertThat(allocator.cacheFor(1)).isNotSameAs(side);
        assertThatThrownBy(() -> allocator.allocate(side, 1)).isInstanceOf(BadArgumentException.class);
    }

    @Test
    void releasingEverythingGoesOnPastAFailureAndCanBeRepeated() {
        Block live = allocate(20 * MIB);
        long ticket = live.ticket();
        long stuck = live.address();
        free(usedOn(side, allocate(30 * MIB)));
        driver.fails = call -> call.equals("free") && driver.segments.size() == 2 && failOnce();

        assertThatThrownBy(allocator::releaseEverything).isInstanceOf(DriverException.class);
        assertThat(driver.segments).containsOnlyKeys(stuck);
        assertThat(allocator.free(live, ticket)).isFalse();
        assertThatThrownBy(() -> allocate(20 * MIB)).isInstanceOf(BackendGoneException.class);

        allocator.releaseEverything();
        assertThat(driver.holdsNothing()).isTrue();
    }

    private boolean failOnce() {
        driver.fails = call -> false;
        return true;
    }

    @Test
    void withCachingOffEachBlockIsItsOwnDriverAllocation() {
        free(allocate(100));
        allocator.setCaching(false);

        Block block = allocate(100);
        assertThat(driver.segments).containsEntry(block.address(), 512L);
        free(block);

        assertThat(driver.held).isEqualTo(2 * MIB);
    }

    @Test
    void eachResetTouchesOnlyItsOwnHalfOfTheStatistics() {
        allocate(1000);
        free(allocator.allocate(side, 30 * MIB));

        allocator.resetAccumulatedStats();
        MemoryStats.Stat afterTotals = allocator.stats().allocatedBytes();
        free(allocate(512));
        allocator.resetPeakStats();

        assertThat(afterTotals)
                .extracting("current", "peak", "added", "removed")
                .containsExactly(1024L, 30 * MIB + 1024, 0L, 0L);
        assertThat(allocator.stats().allocatedBytes().small())
                .extracting("current", "peak", "added", "removed")
                .containsExactly(1024L, 1024L, 512L, 512L);
        assertThat(allocator.stats().driverAllocations()).isZero();
    }

    @Test
    void oversizeBlocksAreCountedOutAsTheyWereCountedIn() {
        configure("max_split_size_mb:24");
        Block block = allocate(30 * MIB);
        configure("-");
        free(block);
        allocator.emptyCache();

        for (MemoryStats.Stat stat : List.of(
                allocator.stats().oversizeAllocations(), allocator.stats().oversizeSegments())) {
            assertThat(stat).extracting("current", "peak").containsExactly(0L, 1L);
        }
    }

    @Test
    void pagesAreRoundedUpToAGranularityThatDoesNotDivideThem() {
        driver.granularity = 8 * MIB;
        configure("expandable_segments:True");

        allocate(1);
        allocate(5 * MIB);

        assertThat(driver.pageSizes.values()).containsExactlyInAnyOrder(8 * MIB, 24 * MIB);
    }

    @Test
    void aFreeBlockThatTheSplitLimitRefusesStillServesAnExpandableRequestWithoutANewPage() {
        configure("expandable_segments:True,max_split_size_mb:32");
        long address = free(allocate(40 * MIB));

        assertThat(allocate(5 * MIB).address()).isEqualTo(address);
        assertThat(driver.held).isEqualTo(40 * MIB);
    }

    @Test
    void withoutVirtualMemoryExpandableSegmentsArePlain() {
        driver.hasPages = false;
        configure("expandable_segments:True");

        assertThat(driver.segments).containsEntry(allocate(5 * MIB).address(), 20 * MIB);
    }

    @Test
    void aPeerIsGrantedThePagesMappedBeforeAndAfter() {
        configure("backend:stitched");
        Block hole = allocate(4 * MIB);
        allocate(2 * MIB);
        free(hole);
        allocate(6 * MIB);

        allocator.grantAccess(3);
        allocate(8 * MIB);

        assertThat(driver.mappings).hasSizeGreaterThan(driver.pageSizes.size());
        assertThat(driver.grants.keySet()).isEqualTo(driver.mappings.keySet());
        assertThat(driver.grants.values()).containsOnly(Set.of(3));
    }

    @Test
    void aSegmentIsExportedOnceAndHeldWhileItsBlocksAreShared() {
        List<String> calls = new ArrayList<>();
        SegmentExporter exporter = new SegmentExporter() {
            @Override
            public byte[] export(long address, long bytes) {
                calls.add("export");
                return new byte[] {7};
            }

            @Override
            public void withdraw(long address, byte[] handle) {
                calls.add("withdraw while held: " + driver.segments.containsKey(address));
            }
        };
        Block first = allocate(512);
        Block second = allocate(512);
        allocator.share(first, first.ticket(), exporter).close();
        Share share = allocator.share(second, second.ticket(), exporter);
        free(first);
        free(second);

        allocator.emptyCache();
        assertThat(driver.held).isEqualTo(2 * MIB);
        share.close();
        share.close();
        allocator.emptyCache();

        assertThat(share.offset()).isEqualTo(512);
        assertThat(calls).containsExactly("export", "withdraw while held: true");
        assertThat(driver.holdsNothing()).isTrue();

        configure("expandable_segments:True");
        Block paged = allocate(512);
        assertThatThrownBy(() -> allocator.share(paged, paged.ticket(), exporter))
                .isInstanceOf(UnsupportedFeatureException.class);
    }

    @Test
    void aRecordedLayoutIsServedByTheUsualRules() {
        long base = driver.allocate(20 * MIB);
        RecordedLayout layout = allocator.recordedLayout();
        layout.addSegment(main, PoolId.DEFAULT, base, 20 * MIB, false);
        Block middle = layout.addBlock(base + 8 * MIB, 8 * MIB, 8 * MIB - 5);
        assertThatThrownBy(() -> layout.addBlock(base + 7 * MIB, 2 * MIB, 1)).hasMessageContaining("overlaps");

        Block best = allocate(3 * MIB);

        assertThat(best.address()).isEqualTo(base + 16 * MIB);
        assertThat(layout.releaseSegment(base)).isFalse();
        free(best);
        free(middle);
        assertThat(layout.releaseSegment(base)).isTrue();
        assertThat(driver.holdsNothing()).isTrue();
    }

    @Test
    void recordedPagesCanBeMappedAndUnmappedAnywhereInARange() {
        configure("expandable_segments:True");
        long base = driver.reserve(200 * MIB);
        RecordedLayout layout = allocator.recordedLayout();
        layout.addRange(main, PoolId.DEFAULT, base, 200 * MIB, false);
        layout.mapPages(base + 40 * MIB, 60 * MIB);

        assertThat(layout.unmapPages(base + 60 * MIB, 20 * MIB)).isTrue();
        assertThat(layout.unmapPages(base, 20 * MIB)).isFalse();

        assertThat(allocator.snapshot().segments())
                .extracting(MemorySnapshot.Segment::address)
                .containsExactly(base + 40 * MIB, base + 80 * MIB);
    }
}
