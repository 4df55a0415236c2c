package io.accelport.allocator.report;

import io.accelport.allocator.MemorySnapshot;
import io.accelport.allocator.internal.file.SnapshotPickle;
import io.accelport.allocator.internal.file.WholeFile;
import io.accelport.allocator.internal.page.Page;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Writes a {@link MemorySnapshot} to a file. An existing file is replaced only once the new one is complete. */
public final class SnapshotFiles {
    private SnapshotFiles() {}

    /**
     * Writes the pickle that PyTorch's {@code torch.cuda._memory_viz} and {@code accelport replay} read.
     *
     * @throws IOException if the file cannot be written
     */
    public static void writePickle(MemorySnapshot snapshot, Path file) throws IOException {
        writePickle(List.of(snapshot), file);
    }

    /**
     * Writes the snapshots of several devices as one pickle, in which a device is known by its ordinal alone.
     *
     * @throws io.accelport.spi.BadArgumentException if two devices have the same ordinal
     * @throws IOException if the file cannot be written
     */
    public static void writePickle(List<? extends MemorySnapshot> snapshots, Path file) throws IOException {
        WholeFile.write(file, new SnapshotPickle(snapshots, null)::writeTo);
    }

    /**
     * Writes one HTML page that needs no network, with a map of the segments and, if a history was recorded, memory over
     * time.
     *
     * @throws IOException if the file cannot be written
     */
    public static void writeReport(MemorySnapshot snapshot, Path file) throws IOException {
        WholeFile.write(file, Page.of(snapshot)::writeTo);
    }
}
