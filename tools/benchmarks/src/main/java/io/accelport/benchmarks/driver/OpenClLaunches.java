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
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Kernel;
import io.accelport.runtime.KernelModule;
import io.accelport.runtime.LaunchArguments;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * The CPU time that the launching thread spends on a kernel with two buffers and a number, beside LWJGL. The two sides
 * take turns in one process. Wall time would be that of the driver's own threads, which run the kernels.
 */
public final class OpenClLaunches {
    private static final String SOURCE =
            "kernel void add(global const int *in, global int *out, int n) { *out = *in + n; }";
    private static final LaunchShape SHAPE = LaunchShape.grid(1);
    private static final int BYTES = 4096;
    private static final int BATCH = 200;
    private static final int WARM_UP_TURNS = 1500;
    private static final int TURNS = 1001;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private OpenClLaunches() {}

    public static List<Row> measure(Bench bench) {
        List<Cost> costs = Processes.run(Processes.command(
                        bench.java(25),
                        "--enable-native-access=ALL-UNNAMED",
                        "--sun-misc-unsafe-memory-access=allow",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                        "-cp",
                        System.getProperty("java.class.path"),
                        OpenClLaunches.class.getName()))
                .lines()
                .map(line -> line.split(" ", -1))
                .map(words -> new Cost(Double.parseDouble(words[0]), Double.parseDouble(words[1])))
                .toList();
        return List.of(new Row(
                "CPU time of an OpenCL launch, JDK 25",
                costs.get(0),
                "LWJGL",
                costs.get(1),
                Target.timeAtMost(1.2).withGarbageAtMost(0)));
    }

    /** Prints the nanoseconds and the garbage of one launch: Accelport's on one line, and LWJGL's on the next. */
    public static void main(String[] args) {
        try (Accelport port = Accelport.open()) {
            Device device = port.device("opencl:0");
            LwjglLaunches lwjgl = new LwjglLaunches(device.nativeContext(), SOURCE, "add", BYTES);
            LaunchArguments arguments = new LaunchArguments();
            List<Cost> ours = new ArrayList<>();
            List<Cost> theirs = new ArrayList<>();
            try (KernelModule module = device.loadModule(KernelImage.ofPortable(SOURCE));
                    DeviceStream stream = device.newStream();
                    DeviceBuffer source = stream.allocate(BYTES);
                    DeviceBuffer target = stream.allocate(BYTES)) {
                Kernel kernel = module.kernel("add");
                IntConsumer launch = number -> stream.launch(
                        kernel, SHAPE, arguments.clear().add(source).add(target).addInt(number));
                IntConsumer peer = lwjgl::launch;
                for (int turn = 0; turn < WARM_UP_TURNS + TURNS; turn++) {
                    ours.add(batch(launch));
                    stream.synchronize();
                    theirs.add(batch(peer));
                    lwjgl.finish();
                }
            }
            for (List<Cost> side : List.of(ours, theirs)) {
                Cost median = Cost.medianOf(side.subList(WARM_UP_TURNS, side.size()));
                System.out.println(median.nanos() + " " + median.garbage());
            }
        }
    }

    private static Cost batch(IntConsumer launch) {
        long garbage = THREADS.getCurrentThreadAllocatedBytes();
        long start = THREADS.getCurrentThreadCpuTime();
        for (int i = 0; i < BATCH; i++) {
            launch.accept(i);
        }
        long nanos = THREADS.getCurrentThreadCpuTime() - start;
        long bytes = THREADS.getCurrentThreadAllocatedBytes() - garbage;
        return new Cost((double) nanos, (double) bytes).dividedBy(BATCH);
    }
}
