package io.accelport.runtime;

import io.accelport.runtime.internal.driver.Cleanup;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DeviceDriver;
import io.accelport.runtime.internal.driver.DriverResources.Resource;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.spi.DriverException;
import io.accelport.spi.kernel.Graphs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A graph's form in the driver. It is captured on a new stream that no other thread knows, so that no event or query of
 * Accelport's can fall into the capture. That stream lives as long as the graph, since library handles belong to it.
 */
final class NativeGraph {
    /** A launch with scalars that may change, and the values that its node has. */
    private record Node(long handle, LaunchStep launch, ArgumentList arguments) {}

    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final DeviceContext context;
    private final DeviceDriver driver;
    private final DeviceStream stream;
    private final List<Node> variable = new ArrayList<>();
    private @Nullable Runnable endWindow;
    private boolean capturing;
    private boolean foreignWork;
    private @Nullable Resource graph;
    private @Nullable Resource executable;

    /** Whether a change of arguments has failed, so that a node may lack the values that were read for it. */
    private boolean outdated;

    NativeGraph(Device device, DeviceContext context) {
        this.context = context;
        driver = context.driver();
        stream = DeviceStream.forCapture(device, context);
    }

    static boolean canTake(DeviceDriver driver, GraphStep step) {
        return !(step instanceof LaunchStep launch && launch.arguments().hasScalars())
                || driver.ask(backend ->
                        backend.capability(Graphs.class).orElseThrow().canSetArguments());
    }

    /** Starts the driver's capture, with the steps so far. */
    void begin(List<GraphStep> steps) {
        steps.forEach(step -> step.prepare(stream.driverStream()));
        endWindow = driver.captureWindows().open(context.allocator().privatePools(), PATIENCE);
        if (endWindow == null) {
            throw new DriverException("The driver cannot capture while another thread waits for all of " + driver.id()
                    + ", and that wait has not ended within " + PATIENCE.toSeconds() + " s.");
        }
        driver.run(backend -> backend.require(Graphs.class).beginCapture(driver.ordinal(), handle()));
        capturing = true;
        steps.forEach(this::add);
    }

    void add(GraphStep step) {
        if (step instanceof LaunchStep launch && launch.arguments().hasScalars()) {
            ArgumentList arguments = launch.arguments().copy();
            arguments.readScalars();
            Launches.appendAssertionArguments(launch.kernel(), arguments, 0, 0);
            driver.launch(handle(), launch.kernel().handle(), launch.shape(), arguments);
            long node = driver.call(backend -> backend.require(Graphs.class).lastLaunch(driver.ordinal(), handle()));
            variable.add(new Node(node, launch, arguments));
        } else {
            step.queue(stream.driverStream());
        }
    }

    /** Returns the capturing stream, for native code whose work only the driver then knows. */
    DeviceStream lendStream() {
        foreignWork = true;
        return stream;
    }

    boolean hasForeignWork() {
        return foreignWork;
    }

    void finish() {
        long captured = endCapture();
        executable = context.resources()
                .create(
                        backend -> backend.require(Graphs.class).instantiate(driver.ordinal(), captured),
                        (backend, handle) -> backend.require(Graphs.class).destroyExecutable(driver.ordinal(), handle));
    }

    private long endCapture() {
        capturing = false;
        try {
            Resource captured = context.resources()
                    .create(
                            backend -> backend.require(Graphs.class).endCapture(driver.ordinal(), handle()),
                            (backend, handle) -> backend.require(Graphs.class).destroyGraph(driver.ordinal(), handle));
            graph = captured;
            return captured.handle();
        } finally {
            closeWindow();
        }
    }

    private void closeWindow() {
        Runnable end = endWindow;
        endWindow = null;
        if (end != null) {
            end.run();
        }
    }

    /** The caller keeps other launches of this graph out. */
    void launch(DriverStream on) {
        long handle = Objects.requireNonNull(executable).handle();
        boolean setAll = outdated;
        outdated = true;
        for (int i = 0; i < variable.size(); i++) {
            Node node = variable.get(i);
            if (node.arguments().readScalars() || setAll) {
                driver.setArguments(
                        handle,
                        node.handle(),
                        node.launch().kernel().handle(),
                        node.launch().shape(),
                        node.arguments());
            }
        }
        outdated = false;
        driver.launchGraph(on.handle(), handle);
    }

    /** Also abandons a capture that is under way. */
    void close() {
        try (Cleanup cleanup = new Cleanup(stream)) {
            if (capturing) {
                cleanup.attempt(this::endCapture);
            }
            closeWindow();
            if (executable != null) {
                cleanup.attempt(executable::destroy);
            }
            if (graph != null) {
                cleanup.attempt(graph::destroy);
            }
            cleanup.attempt(stream::close);
        }
    }

    private long handle() {
        return stream.driverStream().handle();
    }
}
