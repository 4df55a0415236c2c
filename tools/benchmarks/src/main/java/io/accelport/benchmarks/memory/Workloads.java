package io.accelport.benchmarks.memory;

import io.accelport.cli.replay.input.Input;
import io.accelport.cli.replay.recording.SnapshotReader;
import io.accelport.cli.replay.trace.TraceReader;
import io.accelport.cli.replay.workload.Workload;
import io.accelport.cli.terminal.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads traces and snapshots as the replay command does. */
final class Workloads {
    private Workloads() {}

    static Workload read(Path file) {
        try (InputStream source = Files.newInputStream(file)) {
            Input input = Input.of(file.toString(), source);
            Workload workload = new Workload();
            if (input.isPickle()) {
                SnapshotReader.read(input, null, progress -> {}).addWhatIfTo(workload);
            } else {
                TraceReader.read(input, workload, progress -> {});
            }
            return workload;
        } catch (IOException e) {
            throw BadInputException.cannot("read", file, e);
        }
    }
}
