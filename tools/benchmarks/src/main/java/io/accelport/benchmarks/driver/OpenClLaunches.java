package io.accelport.benchmarks.driver;

import com.sun.management.ThreadMXBean;
import io.accelport.benchmarks.harness.Bench;
import io.accelport.benchmarks.harness.Cost;
import io.accelport.benchmarks.harness.Processes;
import io.accelport.benchmarks.harness.Row;
import io.accelport.benchmarks.harness.Target;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceGraph;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Kernel;
import io.accelport.runtime.KernelModule;
import io.accelport.runtime.KernelScalar;
import io.accelport.runtime.LaunchArguments;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/**
 * The CPU time that the launching thread spends on a kernel with two buffers and a number, or on a graph of such launches, beside LWJGL. The two sides
 * take turns in one process. Wall time would be that of the driver's own threads, which run the kernels.
 */
public final class OpenClLaunches {
    private static final String SOURCE =
            "kernel void add(global const int *in, global int *out, int n) { *out = *in + n; }";
    private static final LaunchShape SHAPE = LaunchShape.grid(1);
    private static final int BYTES = 4096;
    private static final int BATCH = 200;
    private static final String REPLAY = "replay";
    private static final int GRAPH_LAUNCHES = 76;
    private static final int REPLAY_BATCH = 3;
    private static final int WARM_UP_TURNS = 1500;
    private static final int TURNS = 1001;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private OpenClLaunches() {}

    public static List<Row> measure(Bench bench) {
        // With more cores, both times depend on where the scheduler wakes the driver's threads.
        return List.of(
                row(bench, List.of(), "launch", false, "CPU time of an OpenCL launch, JDK 25", 1.2),
                row(bench, onOneCore(), "launch", false, "CPU time of an OpenCL launch on one core, JDK 25", 1.2));
    }

    private static List<String> onOneCore() {
        String allowed = Processes.run(Processes.command("grep", "Cpus_allowed_list", "/proc/self/status"));
        return List.of("taskset", "--cpu-list", allowed.replaceAll("\\D*(\\d+).*", "$1"));
    }

    public static List<Row> measureReplay(Bench bench) {
        String work = "CPU time of a replay of " + GRAPH_LAUNCHES + " OpenCL launches, JDK 25";
        return List.of(row(bench, List.of(), REPLAY, false, work, 1.1), row(bench, List.of(), REPLAY, true, work, 1.1));
    }

    private static Row row(
            Bench bench, List<String> prefix, String mode, boolean profiling, String work, double mostTime) {
        ProcessBuilder command = Processes.command(
                bench.java(25),
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-cp",
                System.getProperty("java.class.path"),
                OpenClLaunches.class.getName(),
                mode,
                profiling);
        command.command(
                Stream.concat(prefix.stream(), command.command().stream()).toList());
        List<Cost> costs = Processes.run(command)
                .lines()
                .map(line -> line.split(" ", -1))
                .map(words -> new Cost(Double.parseDouble(words[0]), Double.parseDouble(words[1])))
                .toList();
        return new Row(
                work,
                costs.get(0),
                profiling ? "LWJGL, with profiling" : "LWJGL",
                costs.get(1),
                Target.timeAtMost(mostTime).withGarbageAtMost(0));
    }

    /** Prints the nanoseconds and the garbage of a launch or a replay: Accelport's on one line, and LWJGL's on the next. */
    public static void main(String[] args) {
        try (Accelport port = Accelport.open()) {
            Device device = port.device("opencl:0");
            LwjglLaunches lwjgl =
                    new LwjglLaunches(device.nativeContext(), SOURCE, "add", BYTES, Boolean.parseBoolean(args[1]));
            LaunchArguments arguments = new LaunchArguments();
            try (KernelModule module = device.loadModule(KernelImage.ofPortable(SOURCE));
                    DeviceStream stream = device.newStream();
                    DeviceBuffer source = stream.allocate(BYTES);
                    DeviceBuffer target = stream.allocate(BYTES)) {
                Kernel kernel = module.kernel("add");
                if (args[0].equals(REPLAY)) {
                    compareReplays(stream, lwjgl, (on, number) -> on.launch(kernel, SHAPE, source, target, number));
                    return;
                }
                IntConsumer launch = number -> stream.launch(
                        kernel, SHAPE, arguments.clear().add(source).add(target).addInt(number));
                compare(BATCH, launch, stream, lwjgl::launch, lwjgl);
            }
        }
    }

    /** Every launch has a number of its own, which changes for each replay. */
    private static void compareReplays(
            DeviceStream stream, LwjglLaunches lwjgl, BiConsumer<DeviceStream, KernelScalar> launch) {
        KernelScalar[] numbers = new KernelScalar[GRAPH_LAUNCHES];
        Arrays.setAll(numbers, KernelScalar::ofInt);
        try (DeviceGraph graph =
                stream.capture(on -> Stream.of(numbers).forEach(number -> launch.accept(on, number)))) {
            IntConsumer replay = first -> {
                for (int i = 0; i < GRAPH_LAUNCHES; i++) {
                    numbers[i].set((long) first + i);
                }
                stream.launch(graph);
            };
            IntConsumer peer = first -> {
                for (int i = 0; i < GRAPH_LAUNCHES; i++) {
                    lwjgl.launch(first + i);
                }
            };
            compare(REPLAY_BATCH, replay, stream, peer, lwjgl);
        }
    }

    private static void compare(
            int batch, IntConsumer work, DeviceStream stream, IntConsumer peer, LwjglLaunches lwjgl) {
        List<Cost> ours = new ArrayList<>();
        List<Cost> theirs = new ArrayList<>();
        for (int turn = 0; turn < WARM_UP_TURNS + TURNS; turn++) {
            ours.add(batch(batch, work));
            stream.synchronize();
            theirs.add(batch(batch, peer));
            lwjgl.finish();
        }
        for (List<Cost> side : List.of(ours, theirs)) {
            Cost median = Cost.medianOf(side.subList(WARM_UP_TURNS, side.size()));
            System.out.println(median.nanos() + " " + median.garbage());
        }
    }

    private static Cost batch(int count, IntConsumer launch) {
        long garbage = THREADS.getCurrentThreadAllocatedBytes();
        long start = THREADS.getCurrentThreadCpuTime();
        for (int i = 0; i < count; i++) {
            launch.accept(i);
        }
        long nanos = THREADS.getCurrentThreadCpuTime() - start;
        long bytes = THREADS.getCurrentThreadAllocatedBytes() - garbage;
        return new Cost((double) nanos, (double) bytes).dividedBy(count);
    }
}
