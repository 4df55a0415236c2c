package io.accelport.allocator.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.allocator.HistoryEntry;
import io.accelport.allocator.HistoryEntry.Action;
import io.accelport.allocator.MemorySnapshot;
import io.accelport.allocator.MemorySnapshot.BlockState;
import io.accelport.allocator.PoolId;
import io.accelport.allocator.internal.file.WholeFile;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import net.razorvine.pickle.Unpickler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotFilesTest {
    private static final long MIB = 1 << 20;
    private static final long BASE = 1L << 47;
    private static final List<StackTraceElement> FRAMES = List.of(
            new StackTraceElement("io.accelport.runtime.Stream", "allocate", "Stream.java", 1),
            new StackTraceElement("Model", "<img src=x>'größe'", null, -1));

    private record Snapshot(
            DeviceId device,
            List<MemorySnapshot.Segment> segments,
            List<HistoryEntry> history,
            List<MemorySnapshot.Annotation> annotations)
            implements MemorySnapshot {}

    private record Run(
            long address,
            long totalSize,
            long stream,
            boolean isSmall,
            boolean isExpandable,
            PoolId pool,
            List<MemorySnapshot.Block> blocks,
            List<StackTraceElement> frames)
            implements MemorySnapshot.Segment {}

    private record Piece(long address, long size, long requestedSize, BlockState state, List<StackTraceElement> frames)
            implements MemorySnapshot.Block {}

    private record Entry(
            Action action,
            long address,
            long size,
            long stream,
            PoolId pool,
            long timeMicros,
            List<StackTraceElement> frames,
            String compileContext)
            implements HistoryEntry {}

    private record Note(long timeMicros, Map<String, String> metadata) implements MemorySnapshot.Annotation {}

    @TempDir
    Path folder;

    @Test
    void aPickleKeepsEachDevicesHistoryAtItsOrdinal() throws IOException {
        Path file = folder.resolve("two.pickle");

        SnapshotFiles.writePickle(List.of(sample("acme:2"), sample("acme:0")), file);

        Map<?, ?> read = (Map<?, ?>) new Unpickler().loads(Files.readAllBytes(file));
        List<?> histories = (List<?>) read.get("device_traces");
        assertThat(histories).map(history -> ((List<?>) history).size()).containsExactly(3, 0, 3);
        Map<?, ?> last = (Map<?, ?>) ((List<?>) histories.get(2)).get(2);
        assertThat(last.get("addr")).isEqualTo(BASE);
        assertThat(((List<?>) last.get("frames")).get(1))
                .isEqualTo(Map.of("filename", "??", "line", 0, "name", "Model.<img src=x>'größe'"));
        assertThat(((List<?>) read.get("external_annotations")).get(1))
                .isEqualTo(Map.of("name", "step", "device", 2, "time_us", 5));
    }

    @Test
    void twoDevicesWithOneOrdinalCannotShareAPickle() {
        List<MemorySnapshot> clashing = List.of(sample("acme:0"), sample("host:0"));

        assertThatThrownBy(() -> SnapshotFiles.writePickle(clashing, folder.resolve("x")))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContaining("acme:0 and host:0");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aReportFindsMemoryOverTimeFromAHistoryThatBeganLate() throws IOException {
        assertThat(report(sample("acme:0")))
                .contains("data-reserved='" + 52 * MIB + "," + 20 * MIB + "," + 20 * MIB + "'")
                .contains("data-requested='0,0," + 4 * MIB + "'")
                .contains("Free, in a partly used segment: <b>16.00 MiB");
    }

    @Test
    void aReportNamesTheUsersCodeAsTextAndLoadsNothing() throws IOException {
        assertThat(report(sample("acme:0")))
                .contains("the largest is from Model.&#60;img src=x&#62;&#39;größe&#39;", "default-src 'none'")
                .doesNotContain("<img", "http:", "https:");
    }

    @Test
    void aReportOnAnUnusedDeviceSaysSo() throws IOException {
        assertThat(report(new Snapshot(DeviceId.parse("acme:0"), List.of(), List.of(), List.of())))
                .contains("No history was recorded", "No memory is reserved");
    }

    @Test
    void aReportStaysSmallAndKeepsABriefPeakHoweverLongTheRun() throws IOException {
        List<MemorySnapshot.Segment> segments = new ArrayList<>();
        List<HistoryEntry> history = new ArrayList<>();
        for (int i = 0; i < 100_000; i++) {
            segments.add(segment(BASE + i * 20L * MIB, i % 500));
            long size = i == 77_777 ? 123_456_789 : 512;
            history.addAll(List.of(entry(Action.ALLOC, size), entry(Action.FREE_COMPLETED, size)));
        }

        String page = report(new Snapshot(DeviceId.parse("acme:0"), segments, history, List.of()));

        assertThat(page.length()).isLessThan(1 << 20);
        assertThat(page).contains("," + (100_000 * 4 * MIB + 123_456_789) + ",", "489 other streams and pools");
    }

    @Test
    void aWriteThatFailsLeavesTheOldFileAndNothingElse() throws IOException {
        Path file = Files.writeString(folder.resolve("kept"), "old");

        assertThatThrownBy(() -> WholeFile.write(file, out -> {
                    out.write(new byte[1 << 20]);
                    throw new IOException("disk full");
                }))
                .hasMessage("disk full");

        assertThat(file).hasContent("old");
        assertThat(folder.toFile().list()).containsExactly("kept");
    }

    private String report(MemorySnapshot snapshot) throws IOException {
        SnapshotFiles.writeReport(snapshot, folder.resolve("report.html"));
        return Files.readString(folder.resolve("report.html"), UTF_8);
    }

    private static MemorySnapshot sample(String device) {
        return new Snapshot(
                DeviceId.parse(device),
                List.of(segment(BASE, 0)),
                List.of(entry(Action.SNAPSHOT, 0), entry(Action.SEGMENT_FREE, 32 * MIB), entry(Action.ALLOC, 4 * MIB)),
                List.of(new Note(5, Map.of("name", "step"))));
    }

    private static MemorySnapshot.Segment segment(long address, long stream) {
        List<MemorySnapshot.Block> blocks = List.of(
                new Piece(address, 4 * MIB, 4 * MIB, BlockState.ACTIVE_ALLOCATED, FRAMES),
                new Piece(address + 4 * MIB, 16 * MIB, 0, BlockState.INACTIVE, List.of()));
        return new Run(address, 20 * MIB, stream, false, false, PoolId.DEFAULT, blocks, FRAMES);
    }

    private static HistoryEntry entry(Action action, long size) {
        return new Entry(action, BASE, size, 0, PoolId.DEFAULT, 0, FRAMES, "");
    }
}
