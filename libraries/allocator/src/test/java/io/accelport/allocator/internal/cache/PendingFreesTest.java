package io.accelport.allocator.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PendingFreesTest extends AllocatorFixture {
    private List<Block> blocksUsedOnTheSide(int count) {
        return Stream.generate(() -> usedOn(side, allocate(512))).limit(count).toList();
    }

    @ParameterizedTest
    @CsvSource({"0,1", "1,12", "2,12", "499,12", "998,12", "999,12", "1000,2"})
    void aPollCompletesExactlyTheFinishedFreesWithFewQueries(int finished, int mostQueries) {
        List<Block> blocks = blocksUsedOnTheSide(1000);
        blocks.subList(0, finished).forEach(this::free);
        driver.finish(side.handle);
        blocks.subList(finished, 1000).forEach(this::free);
        List<String> calls = new ArrayList<>();
        driver.beforeCall = calls::add;

        allocate(512);

        assertThat(allocator.stats().activeBlocks().current()).isEqualTo(1000 - finished + 1);
        assertThat(Collections.frequency(calls, "isFinished")).isBetween(1, mostQueries);
    }

    @Test
    void fewFinishedEventsAreKeptAndEmptyingTheCacheGivesThoseBack() {
        blocksUsedOnTheSide(1000).forEach(this::free);
        driver.finish(side.handle);
        List<String> calls = new ArrayList<>();
        driver.beforeCall = calls::add;

        free(allocate(512));
        assertThat(Collections.frequency(calls, "recycle")).isEqualTo(1000 - SpareEvents.MOST_KEPT);

        allocator.emptyCache();
        assertThat(driver.holdsNothing()).isTrue();
    }
}
