package io.accelport.runtime;

import io.accelport.registry.internal.table.OpenBackend;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.spi.kernel.Kernels;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A graph's launches in a row, which a replay queues with one passage of the gate and one binding of the device. */
final class LaunchRun implements GraphStep {
    /** A plugin may hold back a run's launches, and the device should not wait long for them. */
    private static final int LONGEST = 32;

    private final LaunchStep[] launches;
    private final Consumer<OpenBackend> queueAll = this::queueAll;

    /** Set only during a replay, and a graph's replays never overlap. */
    private @Nullable DriverStream target;

    private LaunchRun(List<LaunchStep> launches) {
        this.launches = launches.toArray(LaunchStep[]::new);
        launches.subList(0, launches.size() - 1)
                .forEach(launch -> launch.arguments().markFollowed());
    }

    /** Returns the steps with their launches joined into runs. */
    static GraphStep[] join(List<GraphStep> steps) {
        List<GraphStep> joined = new ArrayList<>();
        for (int next = 0; next < steps.size(); ) {
            List<LaunchStep> run = new ArrayList<>();
            while (next < steps.size() && run.size() < LONGEST && steps.get(next) instanceof LaunchStep launch) {
                run.add(launch);
                next++;
            }
            joined.add(run.isEmpty() ? steps.get(next++) : new LaunchRun(run));
        }
        return joined.toArray(GraphStep[]::new);
    }

    @Override
    public void replay(DriverStream stream) {
        if (!launches[0].assertions().isEnabled()) {
            queue(stream);
            return;
        }
        for (LaunchStep launch : launches) {
            launch.replay(stream);
        }
    }

    @Override
    public void queue(DriverStream stream) {
        target = stream;
        try {
            stream.context().driver().run(queueAll);
        } finally {
            target = null;
        }
    }

    private void queueAll(OpenBackend backend) {
        DriverStream stream = Objects.requireNonNull(target);
        Kernels kernels = backend.kernels();
        int device = stream.context().driver().ordinal();
        for (LaunchStep launch : launches) {
            ArgumentList arguments = launch.arguments();
            int given = arguments.count();
            arguments.readScalars();
            arguments.launchOn(stream);
            try {
                Launches.appendAssertionArguments(launch.kernel(), arguments, 0, 0);
                kernels.launch(device, stream.handle(), launch.kernel().handle(), launch.shape(), arguments);
            } finally {
                arguments.launchOn(null);
                arguments.truncate(given);
            }
        }
    }
}
