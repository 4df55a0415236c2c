package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.Scratch;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Makes the calls that Accelport also makes in the background. While another library captures a graph in global mode, as
 * PyTorch does by default, such a call from any thread ends the capture, unless that thread is in relaxed mode.
 *
 * @since 0.2
 */
public final class CaptureMode {
    /** For a driver that cannot change a thread's mode. */
    public static final CaptureMode FIXED = new CaptureMode(null);

    private static final int RELAXED = 2;

    private final @Nullable LongToIntFunction exchange;

    private CaptureMode(@Nullable LongToIntFunction exchange) {
        this.exchange = exchange;
    }

    /** Wraps the function that swaps the calling thread's mode with the mode at an address. */
    public static CaptureMode exchangedBy(LongToIntFunction exchange) {
        return new CaptureMode(exchange);
    }

    /** Makes one call in relaxed mode, and returns its status. The thread keeps the mode that it had. */
    int relaxed(LongToIntFunction call, long argument) {
        if (exchange == null) {
            return call.applyAsInt(argument);
        }
        try (Scratch scratch = Scratch.open()) {
            long mode = scratch.word();
            scratch.putInt(mode, RELAXED);
            boolean changed = exchange.applyAsInt(mode) == 0;
            int status = call.applyAsInt(argument);
            if (changed) {
                var unused = exchange.applyAsInt(mode);
            }
            return status;
        }
    }
}
