package io.accelport.runtime;

import io.accelport.runtime.internal.driver.Cleanup;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.Staging;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.Graphs;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks and records one thread's calls in place of queuing them. The driver's streams see none of it, so other threads
 * can go on using them. The steps of all streams form one list, whose order honours every wait between them.
 */
final class Capture {
    private static final Logger LOG = LoggerFactory.getLogger(Capture.class);

    private final DeviceStream origin;
    private final DeviceContext context;
    private final GraphResources resources;
    private final Set<DeviceStream> streams = new HashSet<>();
    private final List<GraphStep> steps = new ArrayList<>();

    /** Made at the end, or as soon as native code asks for a handle. */
    private @Nullable NativeGraph nativeGraph;

    private Capture(DeviceStream origin, @Nullable MemoryPool pool) {
        this.origin = origin;
        context = origin.context();
        resources = new GraphResources(origin, pool);
        streams.add(origin);
    }

    static DeviceGraph run(DeviceStream stream, @Nullable MemoryPool pool, Consumer<? super DeviceStream> body) {
        stream.context().driver().checkUsable();
        Captures captures = stream.device().captures();
        Capture capture = new Capture(stream, pool);
        try {
            captures.begin(capture);
            try {
                body.accept(stream);
            } finally {
                captures.end(capture);
            }
            return capture.finish();
        } catch (Throwable e) {
            capture.abandon();
            throw e;
        }
    }

    static UnsupportedFeatureException refusal(String operation) {
        return new UnsupportedFeatureException(
                "A graph cannot capture " + operation + ". Do that before or after the capture.");
    }

    boolean includes(DeviceStream stream) {
        return streams.contains(stream);
    }

    /** Takes in a stream that waits for captured work. */
    void join(DeviceStream stream) {
        stream.checkOpen();
        if (origin.device().captures().current() != this) {
            throw new BadArgumentException("A captured event can be waited for only inside its own capture.");
        } else if (stream.context() != context) {
            throw refusal("work on " + stream + ", which is of another device or backend");
        }
        streams.add(stream);
    }

    @Nullable
    DeviceBuffer allocate(Supplier<@Nullable DeviceBuffer> allocation) {
        return resources.allocate(allocation);
    }

    void use(DeviceSlice range) {
        resources.use(range, Access.WRITE);
    }

    void fill(DeviceSlice target, byte value) {
        long address = resources.use(target, Access.WRITE);
        long bytes = target.size();
        addIf(bytes > 0, stream -> DeviceCopies.fill(stream, address, bytes, value));
    }

    void copy(DeviceSlice source, DeviceSlice target) {
        Bounds.checkFits(source.size(), target.size());
        if (source.buffer().context() != target.buffer().context()) {
            throw refusal("a copy between devices");
        }
        long from = resources.use(source, Access.READ);
        long to = resources.use(target, Access.WRITE);
        long bytes = source.size();
        DeviceCopies.checkApart(from, to, bytes);
        addIf(bytes > 0, stream -> DeviceCopies.withinDevice(stream, from, to, bytes));
    }

    void upload(HostSlice source, DeviceSlice target) {
        Bounds.checkFits(source.size(), target.size());
        HostRegion from = hold(source, source.size());
        long to = resources.use(target, Access.WRITE);
        addIf(from.size() > 0, stream -> new Staging(stream).queueUpload(from, to));
    }

    void download(DeviceSlice source, HostSlice target) {
        Bounds.checkFits(source.size(), target.size());
        HostRegion to = hold(target, source.size());
        long from = resources.use(source, Access.READ);
        addIf(to.size() > 0, stream -> new Staging(stream).queueDownload(from, to));
    }

    void upload(Buffer source, DeviceSlice target) {
        HostElements elements = new HostElements(source);
        upload(viewed(elements, elements.bytes()), target);
    }

    void download(DeviceSlice source, Buffer target) {
        HostElements elements = new HostElements(target);
        elements.checkCanTake(source.size());
        download(source, viewed(elements, source.size()));
    }

    private static HostSlice viewed(HostElements elements, long bytes) {
        HostSlice viewed = elements.asHostSlice(bytes);
        if (viewed == null) {
            throw refusal("a copy with an array or other memory that is not a HostBuffer");
        }
        return viewed;
    }

    private HostRegion hold(HostSlice slice, long bytes) {
        HostBuffer host = slice.buffer();
        if (host.backendResources() != context.backendResources()) {
            throw refusal("a copy with a host buffer of another backend");
        }
        resources.hold(host);
        return host.region(slice.offset(), bytes);
    }

    void launch(Kernel kernel, LaunchShape shape, ArgumentList given) {
        Launches.check(origin.driverStream(), kernel, shape, given);
        resources.hold(kernel.module());
        ArgumentList arguments = given.copy();
        arguments.resolve(resources);
        add(new LaunchStep(kernel, shape, arguments, origin.device().assertions()));
    }

    void gemm(Gemm gemm, DeviceSlice a, DeviceSlice b, DeviceSlice c) {
        GraphStep step = DeviceGemm.of(context)
                .step(
                        gemm,
                        a,
                        resources.use(a, Access.READ),
                        b,
                        resources.use(b, Access.READ),
                        c,
                        resources.use(c, Access.WRITE));
        addIf(gemm.c().bytes() > 0, step);
    }

    /** Returns a stream on which the driver captures whatever native code queues. */
    DeviceStream forNativeCode(String operation) {
        NativeGraph made = nativeGraph;
        if (made == null) {
            if (!canBeNative()) {
                throw refusal("native code's work (" + operation + ") unless the driver captures it, and " + origin
                        + " replays this graph call by call");
            }
            made = beginNative();
        }
        return made.lendStream();
    }

    private void addIf(boolean hasWork, GraphStep step) {
        if (hasWork) {
            add(step);
        }
    }

    private void add(GraphStep step) {
        if (nativeGraph != null) {
            if (!NativeGraph.canTake(context.driver(), step)) {
                throw refusal("a KernelScalar together with native code's work on " + origin.device());
            }
            nativeGraph.add(step);
        }
        steps.add(step);
    }

    private boolean canBeNative() {
        return context.driver().supports(Graphs.class)
                && !isCoreChosen()
                && steps.stream().allMatch(step -> NativeGraph.canTake(context.driver(), step));
    }

    private boolean isCoreChosen() {
        return OptionChoice.of(context, "graphs", "auto", "core").equals("core");
    }

    private NativeGraph beginNative() {
        NativeGraph made = new NativeGraph(origin.device(), context);
        try {
            made.begin(steps);
        } catch (Throwable e) {
            made.close();
            throw e;
        }
        nativeGraph = made;
        return made;
    }

    private DeviceGraph finish() {
        context.driver().checkUsable();
        if (nativeGraph != null) {
            nativeGraph.finish();
        } else if (!steps.isEmpty() && canBeNative()) {
            tryNative();
        }
        resources.seal();
        DeviceGraph graph = new DeviceGraph(origin, steps, resources, nativeGraph);
        streams.clear();
        return graph;
    }

    /** The core knows every step, so a driver that cannot capture them costs only speed. */
    private void tryNative() {
        try {
            beginNative().finish();
        } catch (DeviceLostException | BackendGoneException e) {
            throw e;
        } catch (AccelportException e) {
            LOG.warn("{} cannot capture a graph, so it is replayed call by call: {}", origin.device(), e.getMessage());
            dropNative();
        }
    }

    private void dropNative() {
        NativeGraph made = nativeGraph;
        nativeGraph = null;
        if (made != null) {
            made.close();
        }
    }

    private void abandon() {
        try (Cleanup cleanup = new Cleanup(origin)) {
            cleanup.attempt(this::dropNative);
            cleanup.attempt(resources::close);
        }
    }
}
