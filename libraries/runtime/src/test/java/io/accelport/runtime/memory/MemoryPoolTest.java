package io.accelport.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.allocator.SegmentSource;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.MemoryPool;
import io.accelport.runtime.PoolCheckpoint;
import io.accelport.runtime.PoolRestore;
import io.accelport.runtime.Registration;
import io.accelport.spi.BadArgumentException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MemoryPoolTest extends SimulatedMemory {
    @Test
    void aPoolTakesOnlyTheThreadOrTheStreamThatUsesIt() {
        DeviceStream side = device.newStream();
        MemoryPool pool = memory.newPool();
        long mine;
        long onSide;

        try (Registration routing = pool.route()) {
            mine = stream.allocate(1).address();
            CompletableFuture.runAsync(() -> stream.allocate(1)).join();
            assertThatThrownBy(pool::route).isInstanceOf(BadArgumentException.class);
        }
        try (Registration routing = pool.route(side)) {
            onSide = side.allocate(1).address();
            stream.allocate(1);
        }
        side.allocate(1);

        assertThat(pool.liveAddresses()).containsExactlyInAnyOrder(mine, onSide);
        assertThat(pool.snapshot().segments()).extracting("pool").containsExactly(pool.id(), pool.id());
    }

    @Test
    void itsMemoryStaysUntilTheLastHandleAndUseAreClosed() {
        MemoryPool pool = memory.newPool();
        MemoryPool again = memory.pool(pool.id());
        Registration routing = pool.route();
        close(stream.allocate(20 * MIB));
        DeviceBuffer survivor = stream.allocate(1);
        assertThat(pool.useCount()).isEqualTo(3);

        pool.close();
        again.close();
        memory.emptyCache();
        assertThat(simulator.bytesHeld()).isEqualTo(22 * MIB);
        routing.close();
        assertThat(simulator.bytesHeld()).isEqualTo(2 * MIB);
        survivor.close();
        memory.emptyCache(pool.id());

        assertThat(simulator.bytesHeld()).isZero();
        assertThat(port.openHandles()).isEmpty();
        assertThatThrownBy(pool::route).hasMessageContaining("has been closed");
    }

    @Test
    void aPoolCanLendItsBlocksWholeWhenMemoryRunsOut() {
        MemoryPool pool = memory.newPool();
        pool.setUseOnOutOfMemory(true);
        pool.setNoSplit(true);
        long address;
        try (Registration routing = pool.route()) {
            address = close(stream.allocate(900 * MIB));
        }

        assertThat(stream.allocate(200 * MIB).address()).isEqualTo(address);
        assertThat(memory.stats().allocatedBytes().current()).isEqualTo(900 * MIB);
    }

    @Test
    void aPoolCanTakeItsSegmentsFromTheUser() {
        DeviceBuffer arena = stream.allocate(64 * MIB);
        List<Long> returned = new ArrayList<>();
        SegmentSource source = new SegmentSource() {
            @Override
            public long allocate(long bytes) {
                return arena.address() + 32 * MIB;
            }

            @Override
            public void free(long address, long bytes) {
                returned.add(address);
            }
        };

        try (MemoryPool pool = memory.newPool(source);
                Registration routing = pool.route();
                DeviceBuffer buffer = stream.allocate(3)) {
            stream.copy(new byte[] {1, 2, 3}, buffer);
        }

        byte[] seen = new byte[3];
        stream.copy(arena.slice(32 * MIB, 3), seen);
        assertThat(seen).containsExactly(1, 2, 3);
        assertThat(returned).containsExactly(arena.address() + 32 * MIB);
    }

    @Test
    void aRestoreGivesNewBuffersAtTheOldAddressesAndMakesTheOldOnesStale() {
        DeviceStream side = device.newStream();
        MemoryPool pool = memory.newPool();
        DeviceBuffer recorded;
        DeviceBuffer later;
        PoolCheckpoint checkpoint;
        try (Registration routing = pool.route()) {
            recorded = side.allocate(3);
            side.copy(new byte[] {1, 2, 3}, recorded);
            checkpoint = pool.checkpoint();
            later = side.allocate(1000);
        }
        List<Long> addresses = List.of(recorded.address(), later.address());
        simulator.pause(0, stream.nativeHandle());
        stream.fill(later, (byte) 9);

        PoolRestore restore = pool.restore(checkpoint);
        assertThatThrownBy(later::address).hasMessageContaining("stale");
        recorded.close();

        assertThat(simulator.queuedWork(0, stream.nativeHandle())).isZero();
        assertThat(restore.freedAddresses()).isEqualTo(addresses);
        assertThat(pool.liveAddresses()).containsExactly(addresses.get(0));
        assertThat(read(stream, restore.buffers().get(0))).containsExactly(1, 2, 3);
        assertThatThrownBy(() -> memory.newPool().restore(checkpoint)).isInstanceOf(BadArgumentException.class);
    }

    @Test
    void closingItAfterAccelportIsHarmless() {
        MemoryPool pool = memory.newPool();
        Registration routing = pool.route();
        stream.allocate(1);
        port.close();

        routing.close();
        pool.close();

        assertThat(pool.useCount()).isZero();
    }
}
