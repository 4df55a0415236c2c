package io.accelport.benchmarks.harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** One JMH method in a fresh JVM. Both sides of every comparison get the same warm-up, heap and collector. */
public final class Jmh {
    private final Bench bench;
    private final String name;

    /** A young generation this small has been touched in full by the end of the warm-up. */
    private final List<String> jvmOptions = new ArrayList<>(List.of(
            "-Xms1g",
            "-Xmx1g",
            "-Xmn128m",
            "-XX:+UseG1GC",
            "--enable-native-access=ALL-UNNAMED",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"));

    private final ChainedOptionsBuilder options = new OptionsBuilder()
            .forks(1)
            .warmupIterations(1)
            .warmupTime(TimeValue.seconds(1))
            .measurementIterations(9)
            .measurementTime(TimeValue.milliseconds(150))
            .timeUnit(TimeUnit.NANOSECONDS)
            .addProfiler(GCProfiler.class)
            .shouldFailOnError(true);
    private int jdk = 17;

    Jmh(Bench bench, Class<?> type, String method) {
        this.bench = bench;
        this.name = type.getName() + "." + method;
    }

    public Jmh with(String parameter, Object value) {
        options.param(parameter, value.toString());
        return this;
    }

    public Jmh onJdk(int feature) {
        jdk = feature;
        return this;
    }

    public Jmh threads(int count) {
        options.threads(count);
        return this;
    }

    public Jmh jvmOptions(List<String> more) {
        jvmOptions.addAll(more);
        return this;
    }

    /** For work with more code to compile than the usual warm-up covers. */
    public Jmh longWarmUp() {
        options.warmupIterations(6).measurementIterations(15);
        return this;
    }

    /** Returns the time of the median iteration. */
    public Cost run() {
        Path log = bench.scratch().resolve("jmh.log");
        options.include("^" + Pattern.quote(name) + "$")
                .jvm(bench.java(jdk).toString())
                .jvmArgs(jvmOptions.toArray(String[]::new))
                .output(log.toString());
        try {
            RunResult result = new Runner(options.build()).runSingle();
            return new Cost(
                    median(result.getPrimaryResult()),
                    median(Objects.requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm"))));
        } catch (RunnerException e) {
            Throwable cause = e;
            while (cause.getCause() != null || cause.getSuppressed().length > 0) {
                cause = cause.getCause() != null ? cause.getCause() : cause.getSuppressed()[0];
            }
            throw new CannotRunException(name + " failed: " + cause, e);
        }
    }

    private static double median(Result<?> result) {
        return result.getStatistics().getPercentile(50);
    }
}
