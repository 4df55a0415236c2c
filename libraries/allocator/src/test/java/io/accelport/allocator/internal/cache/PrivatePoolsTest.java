package io.accelport.allocator.internal.cache;

import static io.accelport.allocator.internal.cache.TestSettings.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.allocator.PoolId;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrivatePoolsTest extends AllocatorFixture {
    private static final PoolId POOL = new PoolId(0, 1);
    private static final PoolId OTHER = new PoolId(0, 2);

    private final PrivatePools pools = allocator.privatePools();

    private Block allocateInPool(long bytes) {
        pools.begin(POOL, stream -> true);
        Block block = allocate(bytes);
        pools.end(POOL);
        return block;
    }

    @Test
    void theNewestMatchingFilterWinsAndTheDefaultPoolsLendNothing() {
        long cached = free(allocate(512));
        pools.begin(POOL, stream -> true);
        pools.begin(OTHER, stream -> stream == 1);

        long onMain = allocate(512).address();
        long onSide = allocator.allocate(side, 512).address();

        assertThat(onMain).isNotEqualTo(cached);
        assertThat(allocator.liveBlocks(POOL)).extracting(LiveBlock::address).containsExactly(onMain);
        assertThat(allocator.liveBlocks(OTHER)).extracting(LiveBlock::address).containsExactly(onSide);
        assertThatThrownBy(() -> pools.begin(POOL, stream -> true)).isInstanceOf(BadArgumentException.class);
    }

    @Test
    void aPoolKeepsItsMemoryUntilItsLastUseIsReleased() {
        free(allocateInPool(512));

        allocator.emptyCache();
        assertThat(driver.held).isEqualTo(2 * MIB);
        assertThat(pools.useCount(POOL)).isEqualTo(1);

        free(allocate(512));
        pools.release(POOL);
        allocator.emptyCache(POOL);
        assertThat(allocator.snapshot().segments()).extracting("pool").containsExactly(PoolId.DEFAULT);
        assertThatThrownBy(() -> pools.release(POOL)).hasMessageContaining("no private pool (0, 1)");
    }

    @Test
    void whileAFilterIsInstalledNoEventIsTouchedAndTheDefaultPoolsStay() {
        free(allocate(60 * MIB));
        Block crossing = usedOn(side, allocate(512));
        pools.begin(POOL, stream -> true);
        driver.fails = List.of("record", "isFinished", "synchronize", "free")::contains;

        free(crossing);
        allocator.emptyCache();
        assertThatThrownBy(() -> allocate(60 * MIB))
                .isInstanceOf(OutOfDeviceMemoryException.class)
                .hasMessageContaining("was not emptied");

        pools.end(POOL);
        driver.fails = call -> false;
        allocator.emptyCache();
        assertThat(driver.holdsNothing()).isTrue();
    }

    @Test
    void onlyAPoolMarkedSoLendsItsBlocksWhenMemoryRunsOut() {
        long address = free(allocateInPool(80 * MIB));
        assertThatThrownBy(() -> allocate(40 * MIB)).hasMessageContaining("80.00 MiB of the cache belongs to private");

        pools.setUseOnOutOfMemory(POOL, true);

        assertThat(allocate(40 * MIB).address()).isEqualTo(address);
    }

    @Test
    void aNoSplitPoolHandsOutWholeBlocks() {
        pools.retain(POOL, null);
        pools.setNoSplit(POOL, true);

        assertThat(allocateInPool(512).size()).isEqualTo(2 * MIB);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-", "expandable_segments:True", "backend:stitched"})
    void aRestoreBringsBackExactlyTheRecordedBlocks(String settings) {
        configure(settings);
        Block gone = allocateInPool(512);
        Block kept = allocateInPool(1000);
        Block freedLater = allocateInPool(3 * MIB);
        free(gone);
        List<LiveBlock> recorded = allocator.liveBlocks(POOL);
        Checkpoint checkpoint = allocator.checkpoint(POOL);
        long keptAddress = kept.address();
        long keptTicket = kept.ticket();
        free(freedLater);
        long newer = usedOn(side, allocateInPool(30 * MIB)).address();
        long reserved = driver.held;

        Checkpoint.Delta delta = allocator.restore(checkpoint);

        assertThat(delta.freed()).containsExactlyInAnyOrder(keptAddress, newer);
        assertThat(delta.recreated()).hasSize(2);
        assertThat(allocator.liveBlocks(POOL)).isEqualTo(recorded);
        assertThat(allocator.free(kept, keptTicket)).isFalse();
        assertThat(allocator.stats().requestedBytes().current()).isEqualTo(1000 + 3 * MIB);
        assertThat(driver.held).isEqualTo(reserved);
    }

    @Test
    void aCheckpointWhoseMemoryIsGoneIsRefusedAndFreesNothing() {
        Block large = allocateInPool(20 * MIB);
        Checkpoint checkpoint = allocator.checkpoint(POOL);
        allocateInPool(512);
        free(large);
        pools.release(POOL);
        pools.release(POOL);
        allocator.emptyCache();

        assertThatThrownBy(() -> allocator.restore(checkpoint)).hasMessageContaining("has been released since");
        assertThat(allocator.liveBlocks(POOL)).hasSize(1);
    }
}
