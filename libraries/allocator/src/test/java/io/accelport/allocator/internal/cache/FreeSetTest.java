package io.accelport.allocator.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FreeSetTest extends AllocatorFixture {
    private final BlockPool pool = main.pool(null, 512);
    private final FreeSet set = new FreeSet(pool.table);

    private Block block(long address, long size) {
        return pool.table.add(new Segment(pool, address, size, null, List.of()));
    }

    /** The cases have crowded classes of one size and of many, sparse ones, and the largest sizes. */
    @ParameterizedTest
    @CsvSource({"512,2", "1073741824,64", "512,100000", "1152921504606846976,3"})
    void itAgreesWithASortedSetAtAnyAddress(long smallest, int sizes) {
        Random random = new Random(sizes);
        NavigableSet<Block> expected = new TreeSet<>(
                Comparator.comparingLong(Block::size).thenComparing(Block::address, Long::compareUnsigned));
        List<Block> members = new ArrayList<>();
        Block probe = block(0, 0);
        int mostStops = 0;
        for (int step = 0; step < 30_000; step++) {
            long size = smallest + 512L * random.nextInt(sizes);
            long address = random.nextLong() & -512;
            boolean growing = step % 15_000 < 6000;
            if (members.isEmpty() || random.nextInt(10) < (growing ? 7 : 1)) {
                Block block = block(address, size);
                set.add(block);
                expected.add(block);
                members.add(block);
            } else {
                int index = random.nextBoolean() ? members.size() - 1 : random.nextInt(members.size());
                Block block = members.remove(index);
                expected.remove(block);
                if (random.nextInt(3) > 0) {
                    set.remove(block);
                } else {
                    for (int times = 1 + random.nextInt(6); times > 0; times--) {
                        set.reshape(block, address + 512L * times, size);
                    }
                    expected.add(block);
                    members.add(block);
                }
            }
            probe.size = smallest + 512L * random.nextInt(sizes + 1);
            assertThat(set.ceiling(probe.size)).isSameAs(expected.ceiling(probe));
            if (step % 500 == 0) {
                assertThat(set.from(probe.size)).isEqualTo(List.copyOf(expected.tailSet(probe)));
                assertThat(set.largestSize()).isEqualTo(expected.isEmpty() ? 0 : expected.last().size);
                mostStops = Math.max(mostStops, (int)
                        members.stream().filter(block -> block.isStop).count());
            }
        }
        assertThat(mostStops).isPositive();
    }

    @Test
    void equalHolesInRisingOrderLeaveStopsAllAlongTheirList() {
        for (int i = 1; i <= 10_000; i++) {
            set.add(block(1024L * i, 512));
        }

        int longestWalk = 0;
        int walk = 0;
        for (Block block : set.from(0)) {
            walk = block.isStop ? 0 : walk + 1;
            longestWalk = Math.max(longestWalk, walk);
        }
        assertThat(longestWalk).isBetween(1, 64);
    }
}
