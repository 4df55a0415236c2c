package io.accelport.benchmarks.driver;

import io.accelport.doubles.ModuleImage;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceEvent;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Guard;
import io.accelport.runtime.Kernel;
import io.accelport.runtime.LaunchArguments;
import io.accelport.runtime.NamedRange;
import io.accelport.runtime.Timeline;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Queries and launches on the fake CUDA driver, with the context current, where the driver's part is smallest. A launch has
 * two buffers and a number.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class CudaBenchmark {
    private static final int BATCH = 1000;
    private static final LaunchShape SHAPE = LaunchShape.grid(1);

    @Param("")
    public String library;

    /** Whether assertions are switched on, used and switched off again beforehand. */
    @Param("false")
    public boolean assertionsWereOn;

    /** Whether a timeline is {@code open}, was used and {@code closed}, or was {@code never} recorded. */
    @Param("never")
    public String timeline;

    private Guard guard;
    private DeviceStream stream;
    private DeviceEvent event;
    private Kernel kernel;
    private Kernel asserting;
    private LaunchArguments arguments;
    private final LaunchArguments noFailures = new LaunchArguments().addInt(0);

    private BareCuda bare;
    private long streamHandle;
    private long eventHandle;

    /** Runs the queued kernels between batches, outside the timing. */
    @State(Scope.Thread)
    public static class Batch {
        @TearDown(Level.Invocation)
        public void finish(CudaBenchmark benchmark) {
            benchmark.stream.synchronize();
        }
    }

    @Setup
    public void open() {
        Accelport port = Accelport.open(options ->
                options.backendOption("cuda", "library", library).backendOption("cuda", "profiler_ranges", "off"));
        Device device = port.device("cuda:0");
        stream = device.newStream();
        byte[] image = ModuleImage.of(8, 8, 8);
        kernel = device.loadModule(KernelImage.ofBinary(image)).kernel(ModuleImage.RECORD);
        asserting = kernel.module().assertingKernel(ModuleImage.ASSERT);
        DeviceBuffer source = stream.allocate(4096);
        DeviceBuffer target = stream.allocate(4096);
        arguments = new LaunchArguments().add(source).add(target).addLong(4096);
        if (assertionsWereOn) {
            port.assertions().enable();
            for (int i = 0; i < BATCH; i++) {
                stream.launch(asserting, SHAPE, noFailures);
            }
            port.assertions().disable();
        }
        if (timeline.equals("open")) {
            port.recordTimeline();
        } else if (timeline.equals("closed")) {
            try (Timeline recording = port.recordTimeline()) {
                launchInRange(new Batch());
            }
        }
        event = stream.record();
        stream.synchronize();
        streamHandle = stream.nativeHandle();
        eventHandle = event.nativeHandle();
        try (Guard bound = device.guard()) {
            bare = new BareCuda(library, image, source.address(), target.address(), 4096);
        }
    }

    @Setup(Level.Iteration)
    public void bind() {
        guard = stream.guard();
    }

    @TearDown(Level.Iteration)
    public void unbind() {
        guard.close();
    }

    @Benchmark
    public boolean query() {
        return event.isFinished();
    }

    @Benchmark
    public boolean bareQuery() {
        return bare.isFinished(eventHandle);
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void launch(Batch batch) {
        for (int i = 0; i < BATCH; i++) {
            stream.launch(kernel, SHAPE, arguments);
        }
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void launchInRange(Batch batch) {
        for (int i = 0; i < BATCH; i++) {
            try (NamedRange range = stream.range("step")) {
                stream.launch(kernel, SHAPE, arguments);
            }
        }
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void bareLaunch(Batch batch) {
        for (int i = 0; i < BATCH; i++) {
            bare.launch(streamHandle);
        }
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void assertingLaunch(Batch batch) {
        for (int i = 0; i < BATCH; i++) {
            stream.launch(asserting, SHAPE, noFailures);
        }
    }
}
