package io.accelport.runtime.internal.driver;

import io.accelport.registry.BackendEvent;
import io.accelport.runtime.internal.timeline.Activity;
import io.accelport.runtime.internal.timeline.Recording;
import io.accelport.runtime.internal.timeline.Span;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Feeds one Accelport's timeline. While there is none, a call pays one read of a field. */
public final class Tracer {
    private volatile @Nullable Session session;

    public boolean isOn() {
        return session != null;
    }

    public synchronized Session start(int capacity) {
        if (session != null) {
            throw new BadArgumentException("A timeline is being recorded already. Close it before you start another.");
        }
        Session started = new Session(new Recording(capacity));
        session = started;
        return started;
    }

    /**
     * Starts a span, if a timeline is being recorded.
     *
     * @param stream where to time the work, or null if there is none; the caller keeps it from being given back meanwhile
     */
    public @Nullable Call begin(
            Activity activity, String name, String detail, long bytes, DeviceId device, @Nullable DriverStream stream) {
        Session current = session;
        return current == null
                ? null
                : new Call(current, new Span(activity, name, device.toString(), detail, bytes), stream);
    }

    /** Runs a call that queues nothing, as a span. A hot path asks {@link #isOn} first, and spares the lambda. */
    public <R extends @Nullable Object> R get(
            Activity activity, String detail, long bytes, DeviceId device, Supplier<R> body) {
        Call call = begin(activity, activity.title(), detail, bytes, device, null);
        boolean succeeded = false;
        try {
            R result = body.get();
            succeeded = true;
            return result;
        } finally {
            if (call != null) {
                call.end(succeeded, false);
            }
        }
    }

    /** As {@link #get}, without a result. */
    public void run(Activity activity, String detail, long bytes, DeviceId device, Runnable body) {
        get(activity, detail, bytes, device, () -> {
            body.run();
            return true;
        });
    }

    public void backendChanged(BackendEvent event) {
        Session current = session;
        if (current != null) {
            String type = event.backend().type().name();
            String name =
                    type + " " + event.kind().name().toLowerCase(Locale.ROOT).replace('_', ' ');
            current.recording.add(new Span(Activity.SWAP, name, type, event.description(), Span.NO_BYTES), true);
        }
    }

    /** Reads a device's last times while its driver is still there. One serves all timelines. */
    private final class ReleaseHook {
        ReleaseHook(DeviceContext context) {
            context.beforeRelease(() -> {
                Session current = session;
                DeviceClock clock = current == null ? null : current.clocks.remove(context);
                if (clock != null) {
                    clock.close();
                }
            });
        }
    }

    /** A span under way. */
    public static final class Call {
        private final Recording recording;
        private final Span span;
        private final @Nullable DeviceClock clock;
        private final DeviceClock.@Nullable Timing timing;

        private Call(Session session, Span span, @Nullable DriverStream stream) {
            this.recording = session.recording;
            this.span = span;
            clock = stream == null ? null : session.clockOf(stream.context());
            timing = stream == null || clock == null ? null : clock.begin(span, stream);
        }

        /** Ends it, once. Its work is timed only if it succeeded and the stream is still the caller's. */
        public void end(boolean succeeded, boolean holdsStream) {
            recording.add(span, succeeded);
            if (clock != null && timing != null) {
                clock.end(timing, succeeded && holdsStream);
            }
        }
    }

    /** One recording, with the clocks of the devices that it has seen. */
    public final class Session {
        private final Recording recording;
        private final Map<DeviceContext, DeviceClock> clocks = new ConcurrentHashMap<>();
        private int clocksMade;

        private Session(Recording recording) {
            this.recording = recording;
        }

        public Recording recording() {
            return recording;
        }

        private @Nullable DeviceClock clockOf(DeviceContext context) {
            DeviceClock known = clocks.get(context);
            if (known != null) {
                return known;
            }
            context.part(ReleaseHook.class, ReleaseHook::new);
            synchronized (Tracer.this) {
                return session == this && !context.backendResources().gate().hasEnded()
                        ? clocks.computeIfAbsent(context, unused -> new DeviceClock(context, clocksMade++))
                        : null;
            }
        }

        /** Blocks until the work recorded so far has its times. */
        public void awaitWork() {
            clocks.values().forEach(DeviceClock::await);
        }

        public void stop() {
            synchronized (Tracer.this) {
                if (session == this) {
                    session = null;
                }
            }
            recording.stop();
            List.copyOf(clocks.values()).forEach(DeviceClock::close);
            clocks.clear();
        }
    }
}
