package io.accelport.runtime;

import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Opens a handle, runs a body and closes the handle on any exit. A {@code with} method returns the body's result, and a
 * {@code use} method has none.
 *
 * <pre>{@code
 * float[] values = withStream(device, stream -> stream.downloadFloats(buffer));
 * }</pre>
 *
 * <p>The methods are static because Kotlin prefers a member to an extension of the same name, so members would hide the
 * inline, suspending forms of {@code accelport-kotlin}.
 *
 * @since 0.2
 */
public final class Scopes {
    private Scopes() {}

    /** Runs a body with a new stream. Work that is still queued when the body ends goes on. */
    public static <R extends @Nullable Object> R withStream(
            Device device, Function<? super DeviceStream, ? extends R> body) {
        try (DeviceStream stream = device.newStream()) {
            return body.apply(stream);
        }
    }

    /** Runs a body with a new stream. Work that is still queued when the body ends goes on. */
    public static void useStream(Device device, Consumer<? super DeviceStream> body) {
        try (DeviceStream stream = device.newStream()) {
            body.accept(stream);
        }
    }

    /** Runs a body with the device current on this thread. */
    public static <R extends @Nullable Object> R withGuard(Device device, Supplier<? extends R> body) {
        try (Guard guard = device.guard()) {
            return body.get();
        }
    }

    /** Runs a body with the device current on this thread. */
    public static void useGuard(Device device, Runnable body) {
        try (Guard guard = device.guard()) {
            body.run();
        }
    }

    /** Runs a body with the stream and its device current on this thread. */
    public static <R extends @Nullable Object> R withGuard(DeviceStream stream, Supplier<? extends R> body) {
        try (Guard guard = stream.guard()) {
            return body.get();
        }
    }

    /** Runs a body with the stream and its device current on this thread. */
    public static void useGuard(DeviceStream stream, Runnable body) {
        try (Guard guard = stream.guard()) {
            body.run();
        }
    }
}
