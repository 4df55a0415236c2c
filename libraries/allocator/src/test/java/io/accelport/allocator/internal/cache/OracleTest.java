package io.accelport.allocator.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.allocator.MemoryStats;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.aggregator.ArgumentsAccessor;
import org.junit.jupiter.params.provider.CsvFileSource;

@DisplayName("Against the answers of PyTorch's own allocator")
class OracleTest {
    @ParameterizedTest(name = "{0} {1}")
    @CsvFileSource(resources = "/oracle/expected.tsv", delimiter = '\t', numLinesToSkip = 1)
    void everyStatisticAndEveryAddressIsTheSame(ArgumentsAccessor row) {
        FakeDriver driver = new FakeDriver(row.getLong(3));
        CachingAllocator allocator = new CachingAllocator(driver, TestSettings.of(row.getString(2)));
        allocator.setMemoryFraction(row.getDouble(4));

        Trace.Outcome outcome = Trace.named(row.getString(0)).run(allocator, driver);

        MemoryStats stats = allocator.stats();
        List<Object> results = new ArrayList<>();
        for (MemoryStats.Stat stat : List.of(
                stats.requestedBytes(),
                stats.allocatedBytes(),
                stats.activeBytes(),
                stats.reservedBytes(),
                stats.segments())) {
            results.add(stat.peak());
            results.add(stat.current());
        }
        results.add(stats.inactiveSplitBytes().current());
        results.add(stats.driverAllocations());
        results.add(stats.driverFrees());
        results.add(stats.allocationRetries());
        results.add(outcome.outOfMemoryEvent());
        results.add(String.format("%016x", outcome.addressHash()));
        assertThat(results.stream().<Object>map(String::valueOf).toList())
                .isEqualTo(row.toList().subList(5, 21));

        allocator.releaseEverything();
        assertThat(driver.holdsNothing()).isTrue();
    }
}
