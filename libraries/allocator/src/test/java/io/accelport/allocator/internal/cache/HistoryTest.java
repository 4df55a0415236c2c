package io.accelport.allocator.internal.cache;

import static io.accelport.allocator.internal.cache.TestSettings.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.allocator.HistoryEntry;
import io.accelport.allocator.HistoryOptions;
import io.accelport.allocator.HistoryOptions.Stacks;
import io.accelport.allocator.MemorySnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HistoryTest extends AllocatorFixture {
    private final Journal journal = allocator.journal();

    @Test
    void theHistoryAndTheTrackersSeeEveryStepInOrder() {
        List<HistoryEntry> tracked = new ArrayList<>();
        journal.addTracker(new TrackerQueue(tracked::add, Runnable::run));
        journal.start(HistoryOptions.DEFAULTS);

        free(usedOn(side, allocate(1000)));
        assertThatThrownBy(() -> allocate(101 * MIB)).hasMessageContaining("out of memory");
        List<HistoryEntry> history = allocator.snapshot().history();

        assertThat(history)
                .extracting(entry -> entry.action().label() + " " + entry.size())
                .containsExactly(
                        "segment_alloc 2097152",
                        "alloc 1000",
                        "free_requested 1000",
                        "free_completed 1000",
                        "segment_free 2097152",
                        "oom 105906176",
                        "snapshot 0");
        assertThat(tracked).isEqualTo(history);
    }

    @Test
    void onlyTheLatestEntriesAndAnnotationsAreKept() {
        journal.annotate(Map.of("step", "before"));
        journal.start(HistoryOptions.DEFAULTS.withMaxEntries(2));
        for (int step = 1; step <= 5; step++) {
            journal.annotate(Map.of("step", "" + step));
            allocate(step);
        }
        journal.stop();
        allocate(6);

        MemorySnapshot snapshot = allocator.snapshot();

        assertThat(snapshot.history()).extracting(HistoryEntry::size).containsExactly(4L, 5L);
        assertThat(snapshot.annotations())
                .extracting(note -> note.metadata().get("step"))
                .containsExactly("4", "5");
    }

    @ParameterizedTest
    @CsvSource({"NONE,0,0,0", "LIVE_BLOCKS,1,0,0", "ALLOCATIONS,1,1,1", "ALL,1,1,2"})
    void stacksAreKeptWhereAsked(Stacks where, int ofBlock, int ofAllocation, int ofFree) {
        AtomicInteger line = new AtomicInteger();
        journal.start(HistoryOptions.DEFAULTS
                .withStacks(where)
                .withStackSource(
                        () -> List.of(new StackTraceElement("model", "step", "model.py", line.incrementAndGet()))));
        Block block = allocate(1);
        List<StackTraceElement> frames =
                allocator.snapshot().segments().get(0).blocks().get(0).frames();
        free(block);
        List<HistoryEntry> history = allocator.snapshot().history();

        assertThat(List.of(frames, history.get(1).frames(), history.get(3).frames()))
                .extracting(stack -> stack.isEmpty() ? 0 : stack.get(0).getLineNumber())
                .containsExactly(ofBlock, ofAllocation, ofFree);
    }

    @Test
    void anEntryNamesItsCallerAndTheInnermostCompileContext() {
        journal.start(HistoryOptions.DEFAULTS);
        Journal.pushCompileContext("outer");
        Journal.pushCompileContext("inner");
        allocate(1);
        Journal.popCompileContext();
        allocate(1);
        Journal.popCompileContext();

        List<HistoryEntry> history = allocator.snapshot().history();

        assertThat(history).extracting(HistoryEntry::compileContext).containsExactly("inner", "inner", "outer", "");
        assertThat(history.get(1).frames().get(0).getClassName()).isEqualTo(AllocatorFixture.class.getName());
    }
}
