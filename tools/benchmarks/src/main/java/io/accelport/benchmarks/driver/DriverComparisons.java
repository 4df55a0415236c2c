package io.accelport.benchmarks.driver;

import io.accelport.benchmarks.harness.Bench;
import io.accelport.benchmarks.harness.CannotRunException;
import io.accelport.benchmarks.harness.Jmh;
import io.accelport.benchmarks.harness.Processes;
import io.accelport.benchmarks.harness.Row;
import io.accelport.benchmarks.harness.Target;
import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.opentest4j.TestAbortedException;

/** What the binding and the runtime add to a driver's calls. */
public final class DriverComparisons {
    private static final String BARE = "the bare driver calls";

    /** Two runs of one launch can differ by a third, and this comparison is about five per cent. */
    private static final int CLOSE_CALL_TURNS = 4;

    private DriverComparisons() {}

    public static List<Row> nativeCall(Bench bench) {
        Path headers = bench.jdk(25).resolve("include");
        Path source = bench.root().resolve("tools/benchmarks/src/main/c/calls.c");
        Path library = bench.scratch().resolve("libcalls.so").toAbsolutePath();
        Processes.run(Processes.command(
                "gcc",
                "-O2",
                "-shared",
                "-fPIC",
                "-I" + headers,
                "-I" + headers.resolve("linux"),
                source,
                "-o",
                library));
        return List.of(new Row(
                "A bound native call, JDK 25",
                bench.jmh(NativeCallBenchmark.class, "bound")
                        .with("library", library)
                        .onJdk(25)
                        .run(),
                "hand-written JNI",
                bench.jmh(NativeCallBenchmark.class, "jni")
                        .with("library", library)
                        .onJdk(25)
                        .run(),
                Target.timeAtMost(1.2)));
    }

    public static List<Row> cuda(Bench bench) {
        List<Row> rows = new ArrayList<>();
        try (DriverDouble driver = cudaDouble()) {
            for (int jdk : List.of(17, 25)) {
                Target target = Target.timeAtMost(jdk == 17 ? 1.25 : 3);
                rows.add(new Row(
                        "Event query, JDK " + jdk,
                        on(bench, driver, "query").onJdk(jdk).run(),
                        BARE,
                        on(bench, driver, "bareQuery").onJdk(jdk).run(),
                        target));
                rows.add(new Row(
                        "Kernel launch, JDK " + jdk,
                        on(bench, driver, "launch").onJdk(jdk).run(),
                        BARE,
                        on(bench, driver, "bareLaunch").onJdk(jdk).run(),
                        target));
            }
        }
        return rows;
    }

    /** On JDK 25, where the driver calls would hide least. */
    public static List<Row> assertions(Bench bench) {
        try (DriverDouble driver = cudaDouble()) {
            List<Row> turns = new ArrayList<>();
            for (int turn = 0; turn < CLOSE_CALL_TURNS; turn++) {
                turns.add(assertionsOff(bench, driver));
            }
            return List.of(Row.medianOf(turns));
        }
    }

    private static Row assertionsOff(Bench bench, DriverDouble driver) {
        return new Row(
                "Launch with assertions off, JDK 25",
                on(bench, driver, "assertingLaunch")
                        .with("assertionsWereOn", true)
                        .onJdk(25)
                        .run(),
                "never switched on",
                on(bench, driver, "assertingLaunch").onJdk(25).run(),
                Target.timeAtMost(1.05).withGarbageAtMost(0));
    }

    private static Jmh on(Bench bench, DriverDouble driver, String method) {
        return bench.jmh(CudaBenchmark.class, method).with("library", driver.library());
    }

    /** With this lag, work runs only when it is waited for, and the fake driver's thread never competes for its lock. */
    static DriverDouble cudaDouble() {
        try {
            return DriverDouble.builder(Vendor.CUDA)
                    .set("lag_micros", TimeUnit.HOURS.toMicros(1))
                    .build();
        } catch (TestAbortedException e) {
            throw new CannotRunException("The fake CUDA driver cannot be built. " + e.getMessage(), e);
        }
    }
}
