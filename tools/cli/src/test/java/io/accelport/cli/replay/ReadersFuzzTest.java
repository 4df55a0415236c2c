package io.accelport.cli.replay;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.cli.replay.input.Input;
import io.accelport.cli.replay.recording.MemoryState;
import io.accelport.cli.replay.recording.Recording;
import io.accelport.cli.replay.recording.SnapshotReader;
import io.accelport.cli.replay.simulation.Observer;
import io.accelport.cli.replay.simulation.Outcome;
import io.accelport.cli.replay.simulation.RecordedReplay;
import io.accelport.cli.replay.simulation.Replay;
import io.accelport.cli.replay.simulation.RuleDetection;
import io.accelport.cli.replay.simulation.WorkloadReplay;
import io.accelport.cli.replay.trace.TraceReader;
import io.accelport.cli.replay.workload.Workload;
import io.accelport.cli.terminal.BadInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Any bytes are either refused with a message that names the file, or replay with statistics that add up. The build runs
 * the seeds and past findings; {@code docs/replay.md} says how to fuzz.
 */
@Tag("slow")
class ReadersFuzzTest {
    private static final String NAME = "fuzzed";

    static Stream<byte[]> traces() throws IOException {
        String trace = "# seed\na 0 3000000 0\r\na\t1 700 1\nr 0 1\nf 0\ns 1\na 2 30000000 0\ne\nf 1\n";
        return Stream.of(trace.getBytes(UTF_8), trace.getBytes(UTF_16), Samples.gzip(trace.getBytes(UTF_8)));
    }

    static Stream<byte[]> snapshots() {
        return IntStream.rangeClosed(0, 5).mapToObj(Samples::pythonSnapshot);
    }

    @MethodSource("traces")
    @FuzzTest(maxDuration = "1m")
    void aTraceIsRefusedOrReplays(byte[] content) {
        try (Workload workload = new Workload()) {
            TraceReader.read(input(content), workload, status -> {});
            check(new WorkloadReplay(workload, CacheSettings.DEFAULTS, 1L << 30, 2));
        } catch (BadInputException refusal) {
            assertThat(refusal).hasMessageStartingWith(NAME + ":");
        }
    }

    @MethodSource("snapshots")
    @FuzzTest(maxDuration = "1m")
    void aSnapshotIsRefusedOrReplays(byte[] content) {
        try (Workload workload = new Workload()) {
            Recording recording = SnapshotReader.read(input(content), null, status -> {});
            recording = RuleDetection.bestFit(recording);
            MemoryState state = new Diagnosis(recording).state();
            assertThat(state.active()).isLessThanOrEqualTo(state.reserved());
            recording.addWhatIfTo(workload);
            check(new WorkloadReplay(workload, CacheSettings.DEFAULTS, 1L << 30, 2));
            check(new RecordedReplay(NAME, recording));
        } catch (BadInputException refusal) {
            assertThat(refusal).hasMessageStartingWith(NAME + ":");
        }
    }

    private static Input input(byte[] content) {
        return Input.of(NAME, new ByteArrayInputStream(content));
    }

    private static void check(Replay replay) {
        Outcome outcome = replay.run(Observer.NONE, status -> {});
        assertThat(outcome.stats().activeBytes().current())
                .isBetween(
                        outcome.stats().requestedBytes().current(),
                        outcome.stats().reservedBytes().current());
    }
}
