package io.accelport.runtime;

import io.accelport.runtime.internal.driver.Cleanup;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.runtime.internal.driver.OpenHandles;
import io.accelport.spi.BadArgumentException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Work from {@link DeviceStream#capture}, which {@link DeviceStream#launch(DeviceGraph)} replays on any stream of its
 * device. It keeps its buffers, modules and pool alive, even if their own handles are closed. It survives a handover, holds
 * up a drain, and must be closed.
 *
 * <p>The replays of one graph, and of all graphs that share a pool, run one after another, whatever their streams.
 *
 * @since 0.2
 */
public final class DeviceGraph extends Handle implements AutoCloseable {
    private final Device device;
    private final DeviceContext context;
    private final GraphStep[] steps;
    private final int calls;
    private final GraphResources resources;
    private final @Nullable NativeGraph nativeGraph;
    private final OpenHandles.Entry handleEntry;

    DeviceGraph(DeviceStream capturedOn, List<GraphStep> steps, GraphResources resources, @Nullable NativeGraph made) {
        this.device = capturedOn.device();
        this.context = capturedOn.context();
        this.steps = LaunchRun.join(steps);
        this.calls = steps.size();
        this.resources = resources;
        this.nativeGraph = made;
        this.handleEntry = context.backendResources().openHandles().add("graph", device.id(), 0);
    }

    /** Returns the device that it runs on. */
    public Device device() {
        return device;
    }

    /** Tells whether the driver replays it in one call. Otherwise Accelport replays it call by call. */
    public boolean isNative() {
        return nativeGraph != null;
    }

    /** Waits for its queued replays, and lets go of what it kept alive. */
    @Override
    public void close() {
        markClosed();
    }

    /** With assertions off and no matrix product or copy, it makes no garbage. */
    void replay(DriverStream stream) {
        if (stream.context() != context) {
            context.backendResources().gate().checkAlive();
            throw new BadArgumentException("The " + this + " cannot run on " + stream
                    + ": it was captured on another device or backend. Capture it there too.");
        }
        acquire();
        try {
            context.driver().checkUsable();
            resources.beginReplay(stream);
            try {
                queue(stream);
            } finally {
                resources.endReplay(stream);
            }
        } finally {
            release();
        }
    }

    private void queue(DriverStream stream) {
        // Only a launch of the core's can carry the number by which a failed assertion names it.
        if (nativeGraph != null
                && (nativeGraph.hasForeignWork() || !device.assertions().isEnabled())) {
            nativeGraph.launch(stream);
            return;
        }
        for (GraphStep step : steps) {
            step.replay(stream);
        }
    }

    @Override
    void dispose() {
        try (Cleanup cleanup = new Cleanup(this)) {
            cleanup.attempt(resources::awaitReplays);
            if (nativeGraph != null) {
                cleanup.attempt(nativeGraph::close);
            }
            cleanup.attempt(resources::close);
        } finally {
            handleEntry.end();
        }
    }

    @Override
    public String toString() {
        return "graph of " + calls + " steps on " + device;
    }
}
