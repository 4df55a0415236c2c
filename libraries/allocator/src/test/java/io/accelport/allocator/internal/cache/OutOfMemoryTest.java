package io.accelport.allocator.internal.cache;

import static io.accelport.allocator.internal.cache.TestSettings.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.accelport.allocator.OutOfMemoryEvent;
import io.accelport.allocator.SpillHandler;
import io.accelport.spi.DriverException;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutOfMemoryTest extends AllocatorFixture {
    /** Leaves two holes of 30 MiB, and asks for more than either. */
    private String fragmentedFailure() {
        free(allocate(100 * MIB));
        Block first = allocate(30 * MIB);
        allocate(20 * MIB);
        Block second = allocate(30 * MIB);
        allocate(20 * MIB);
        free(first);
        free(second);
        return catchThrowable(() -> allocate(50 * MIB)).getMessage();
    }

    @Test
    void theMessageSaysWhereTheMemoryIsAndWhatToTry() {
        assertThat(fragmentedFailure()).isEqualTo("""
                fake:0 is out of memory: asked for 50.00 MiB, and the driver has 0 B free of 100.00 MiB.
                This process holds 100.00 MiB: 40.00 MiB in use and 60.00 MiB cached, of which the largest block is 30.00 MiB.
                60.00 MiB of the cache is stuck in split segments, which are partly in use.
                The cache is fragmented; try ACCELPORT_ALLOC_CONF=expandable_segments:True.""");
    }

    @Test
    void aDeviceWithoutVirtualMemoryIsToldToLimitSplitting() {
        driver.hasPages = false;

        assertThat(fragmentedFailure()).endsWith("try ACCELPORT_ALLOC_CONF=max_split_size_mb:32.");
    }

    @Test
    void withExpandableSegmentsOnTheHintIsToStitch() {
        configure("expandable_segments:True");

        assertThat(fragmentedFailure()).endsWith("try adding backend:stitched to the allocator's settings.");
    }

    @Test
    void nothingIsSuggestedWhenAllThatCouldHelpIsOn() {
        driver.mapsTwice = false;
        configure("expandable_segments:True");

        assertThat(fragmentedFailure()).endsWith("The cache is fragmented.");
    }

    @Test
    void aLimitThatIsNotTheDevicesIsNamed() {
        allocator.setMemoryFraction(0.25);

        assertThatThrownBy(() -> allocate(30 * MIB))
                .hasMessageEndingWith("The memory fraction 0.25 limits this process to 25.00 MiB.");
    }

    @Test
    void aSpillHandlerThatNeverHelpsIsAskedABoundedNumberOfTimesAndNeverByItself() {
        List<Integer> attempts = new ArrayList<>();
        allocate(90 * MIB);
        allocator.setSpillHandler((bytes, attempt) -> {
            attempts.add(attempt);
            return catchThrowable(() -> allocate(bytes)) instanceof OutOfDeviceMemoryException;
        });

        assertThatThrownBy(() -> allocate(20 * MIB)).isInstanceOf(OutOfDeviceMemoryException.class);

        assertThat(attempts).hasSize(SpillHandler.MAX_ATTEMPTS).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void otherDriverFailuresAreNotMistakenForLackOfMemory() {
        allocator.setSpillHandler((bytes, attempt) -> {
            throw new AssertionError("spilled");
        });
        driver.fails = "allocate"::equals;

        assertThatThrownBy(() -> allocate(1)).isInstanceOf(DriverException.class);
        assertThat(allocator.stats().outOfMemoryErrors()).isZero();
    }

    @Test
    void everyObserverIsToldEvenIfOneThrows() {
        List<OutOfMemoryEvent> events = new ArrayList<>();
        allocator.addOutOfMemoryObserver(event -> {
            throw new IllegalStateException("expected by this test");
        });
        allocator.addOutOfMemoryObserver(events::add);

        Throwable failure = catchThrowable(() -> allocate(101 * MIB));

        assertThat(events)
                .singleElement()
                .extracting("requestedBytes", "freeBytes", "message")
                .containsExactly(101 * MIB, 100 * MIB, failure.getMessage());
    }
}
