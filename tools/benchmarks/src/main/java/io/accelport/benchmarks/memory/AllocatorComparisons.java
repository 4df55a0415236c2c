package io.accelport.benchmarks.memory;

import io.accelport.benchmarks.harness.Bench;
import io.accelport.benchmarks.harness.CannotRunException;
import io.accelport.benchmarks.harness.Cost;
import io.accelport.benchmarks.harness.Jmh;
import io.accelport.benchmarks.harness.Row;
import io.accelport.benchmarks.harness.Target;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The allocator beside PyTorch's, Netty's and Arrow's. */
public final class AllocatorComparisons {
    private static final List<Integer> SIZES = List.of(4 << 10, 1 << 20);
    private static final int SMALL_OBJECT_BYTES = 64;

    /** What Arrow requires and Netty recommends, for their quickest way to off-heap memory. */
    private static final List<String> OFF_HEAP =
            List.of("--add-opens=java.base/java.nio=ALL-UNNAMED", "-Dio.netty.tryReflectionSetAccessible=true");

    private static final List<String> NETTY_TUNED = List.of(
            "-Dio.netty.leakDetection.level=disabled",
            "-Djmh.executor=CUSTOM",
            "-Djmh.executor.class=" + PeerPoolBenchmark.NettyThreads.class.getName());

    private AllocatorComparisons() {}

    public static List<Row> replay(Bench bench) {
        PyTorch pyTorch = new PyTorch(bench);
        List<Row> rows = new ArrayList<>();
        for (Path trace : bench.traces()) {
            long events;
            try (TracePlayer player = new TracePlayer(trace)) {
                if (!player.playAndHash().equals(pyTorch.addressHash(trace))) {
                    throw new CannotRunException("The two allocators place the blocks of " + trace + " differently.");
                }
                events = player.events();
            }
            Cost ours = bench.jmh(ReplayBenchmark.class, "pass")
                    .with("trace", trace)
                    .longWarmUp()
                    .run();
            rows.add(new Row(
                    "A step of the trace " + Bench.nameOf(trace),
                    ours.dividedBy(events),
                    "PyTorch",
                    pyTorch.perEvent(trace),
                    Target.speedAtLeast(3)));
        }
        return rows;
    }

    public static List<Row> allocate(Bench bench) {
        Target target = Target.speedAtLeast(1).withGarbageAtMost(SMALL_OBJECT_BYTES);
        List<Row> rows = new ArrayList<>();
        for (int bytes : SIZES) {
            Cost ours = pair(bench, bytes).run();
            rows.add(new Row(work(bytes), ours, "Netty", fasterNetty(bench, bytes, List.of()), target));
            rows.add(new Row(work(bytes), ours, "Netty, tuned", fasterNetty(bench, bytes, NETTY_TUNED), target));
            rows.add(new Row(
                    work(bytes), ours, "Arrow", peer(bench, "arrow", bytes).run(), target));
        }
        return rows;
    }

    public static List<Row> threads(Bench bench) {
        PyTorch pyTorch = new PyTorch(bench);
        return SIZES.stream()
                .map(bytes -> new Row(
                        work(bytes) + ", two threads",
                        pair(bench, bytes).threads(2).run(),
                        "PyTorch",
                        pyTorch.perPairOnOwnStreams(2, bytes),
                        Target.speedAtLeast(8)))
                .toList();
    }

    public static List<Row> live(Bench bench) {
        return List.of(
                amongMany(bench, 4 << 10, false), amongMany(bench, 4 << 10, true), amongMany(bench, 1 << 20, true));
    }

    private static Row amongMany(Bench bench, int bytes, boolean holes) {
        return new Row(
                work(bytes) + ", a million live blocks" + (holes ? " and holes" : ""),
                pair(bench, bytes).with("holes", holes).with("live", 1_000_000).run(),
                "a thousand live blocks",
                pair(bench, bytes).with("holes", holes).with("live", 1_000).run(),
                Target.timeAtMost(2));
    }

    private static Jmh pair(Bench bench, int bytes) {
        return bench.jmh(AllocateBenchmark.class, "allocateAndClose").with("bytes", bytes);
    }

    private static Cost fasterNetty(Bench bench, int bytes, List<String> options) {
        Cost pooled = peer(bench, "netty", bytes)
                .with("kind", "pooled")
                .jvmOptions(options)
                .run();
        return pooled.orIfFaster(peer(bench, "netty", bytes)
                .with("kind", "adaptive")
                .jvmOptions(options)
                .run());
    }

    private static Jmh peer(Bench bench, String method, int bytes) {
        return bench.jmh(PeerPoolBenchmark.class, method).with("bytes", bytes).jvmOptions(OFF_HEAP);
    }

    private static String work(int bytes) {
        return "Allocate and close " + (bytes < 1 << 20 ? (bytes >> 10) + " KiB" : (bytes >> 20) + " MiB");
    }
}
