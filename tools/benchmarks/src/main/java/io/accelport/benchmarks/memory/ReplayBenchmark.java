package io.accelport.benchmarks.memory;

import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One pass over a trace, on a warm cache. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class ReplayBenchmark {
    @Param("libraries/allocator/src/test/resources/oracle/traces/resnet50-train.trace.gz")
    public String trace;

    private TracePlayer player;

    @Setup
    public void open() {
        player = new TracePlayer(Path.of(trace));
    }

    @Benchmark
    public void pass() {
        player.play();
    }

    @TearDown(Level.Invocation)
    public void rewind() {
        player.rewind();
    }
}
