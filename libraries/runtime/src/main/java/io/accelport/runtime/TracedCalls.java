package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.runtime.internal.driver.Tracer;
import io.accelport.runtime.internal.timeline.Activity;
import io.accelport.runtime.internal.timeline.Span;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** Describes a stream's calls for the timeline. Nothing is described while none is being recorded. */
final class TracedCalls {
    interface Body<E extends Exception> {
        void run() throws E;
    }

    private TracedCalls() {}

    /**
     * Runs a call on a stream that the caller has entered.
     *
     * @param subject the kernel, the memory that is read or filled, or whatever else the call is about
     */
    static <E extends Exception> void run(DriverStream stream, Activity activity, Object subject, Body<E> body)
            throws E {
        Tracer.Call call = begin(stream, activity, subject);
        boolean succeeded = false;
        try {
            body.run();
            succeeded = true;
        } finally {
            if (call != null) {
                call.end(succeeded, true);
            }
        }
    }

    private static Tracer.@Nullable Call begin(DriverStream stream, Activity activity, Object subject) {
        DeviceContext context = stream.context();
        Tracer tracer = context.backendResources().services().tracer();
        if (!tracer.isOn()) {
            return null;
        }
        long bytes = bytesOf(subject);
        String name = subject instanceof Kernel kernel ? kernel.name() : activity.title();
        String detail = bytes != Span.NO_BYTES || subject instanceof Kernel ? "" : String.valueOf(subject);
        return tracer.begin(
                activity, name, detail, bytes, context.driver().id(), activity.isOnStream() ? stream : null);
    }

    private static long bytesOf(Object subject) {
        if (subject instanceof DeviceSlice range) {
            return range.size();
        } else if (subject instanceof HostSlice range) {
            return range.size();
        } else if (subject instanceof HostSegment segment) {
            return segment.bytes();
        }
        return subject instanceof Buffer elements ? new HostElements(elements).bytes() : Span.NO_BYTES;
    }
}
