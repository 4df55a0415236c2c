package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.Tracer;
import io.accelport.runtime.internal.timeline.Activity;
import io.accelport.runtime.internal.timeline.Span;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A name for the work that a stream is given until the range is closed, from {@link DeviceStream#range}. Ranges may nest or
 * overlap, and any thread may close one. A range keeps nothing open.
 *
 * @since 0.2
 */
public final class NamedRange implements AutoCloseable {
    /** Stands for every range that nothing records. */
    private static final NamedRange UNSEEN = new NamedRange(null);

    private final @Nullable Runnable end;
    private final AtomicBoolean closed = new AtomicBoolean();

    private NamedRange(@Nullable Runnable end) {
        this.end = end;
    }

    static NamedRange open(DeviceStream stream, String name) {
        Objects.requireNonNull(name, "name");
        stream.checkOpen();
        DeviceContext context = stream.context();
        Runnable endInProfiler = Profiler.of(context).start(name);
        Tracer.Call call = stream.tracer().isOn() ? begin(stream, name) : null;
        if (call == null && endInProfiler == null) {
            return UNSEEN;
        }
        return new NamedRange(() -> {
            if (call != null) {
                end(stream, call);
            }
            if (endInProfiler != null) {
                endInProfiler.run();
            }
        });
    }

    private static Tracer.@Nullable Call begin(DeviceStream stream, String name) {
        boolean entered = enterUnlessCaptured(stream);
        try {
            return stream.tracer()
                    .begin(
                            Activity.RANGE,
                            name,
                            "",
                            Span.NO_BYTES,
                            stream.device().id(),
                            entered ? stream.driverStream() : null);
        } finally {
            if (entered) {
                stream.exit();
            }
        }
    }

    private static void end(DeviceStream stream, Tracer.Call call) {
        boolean entered = enterUnlessCaptured(stream);
        try {
            call.end(true, entered);
        } finally {
            if (entered) {
                stream.exit();
            }
        }
    }

    /** Captured work does not run now, so its range has no time on the device. */
    private static boolean enterUnlessCaptured(DeviceStream stream) {
        return stream.device().captures().of(stream) == null && stream.tryEnter();
    }

    /** Ends the range without waiting. Closing twice is harmless. */
    @Override
    public void close() {
        if (end != null && closed.compareAndSet(false, true)) {
            end.run();
        }
    }
}
