package io.accelport.benchmarks.driver;

import io.accelport.plugin.support.LibrarySearch;
import io.accelport.spi.BackendContext;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** A C function of four numbers, called as a plugin calls it and through JNI. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class NativeCallBenchmark {
    /** What {@code calls.c} was compiled to. */
    @Param("")
    public String library;

    public long value = 1;

    private Calls calls;

    interface Calls {
        long mix(long a, long b, long c, long d);
    }

    private static native long mix(long a, long b, long c, long d);

    @Setup
    @SuppressWarnings("restricted") // Loading a JNI library is the point.
    public void open() {
        System.load(library);
        calls = LibrarySearch.of("calls", "the benchmark's library")
                .open(BackendContext.of(Map.of("library", library)))
                .bind(MethodHandles.lookup(), Calls.class);
    }

    @Benchmark
    public long bound() {
        return calls.mix(value, value, value, value);
    }

    @Benchmark
    public long jni() {
        return mix(value, value, value, value);
    }
}
