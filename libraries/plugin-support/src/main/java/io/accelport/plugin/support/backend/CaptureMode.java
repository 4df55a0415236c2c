package io.accelport.plugin.support.backend;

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

    /** The number of the relaxed mode, on which all four vendors agree. */
    public static final int RELAXED = 2;

    private final @Nullable LongToIntFunction exchange;

    private CaptureMode(@Nullable LongToIntFunction exchange) {
        this.exchange = exchange;
    }

    /** Wraps the function that swaps the calling thread's mode with the mode at an address. */
    public static CaptureMode exchangedBy(LongToIntFunction exchange) {
        return new CaptureMode(exchange);
    }

    /** Puts the calling thread in relaxed mode, and returns what {@link #restore} takes. */
    public int relax() {
        return swap(RELAXED);
    }

    /** Gives the calling thread back the mode that it had. */
    public void restore(int mode) {
        if (mode != RELAXED) {
            swap(mode);
        }
    }

    /** Makes one call in relaxed mode, and returns its status. */
    public int relaxed(LongToIntFunction call, long argument) {
        int mode = relax();
        try {
            return call.applyAsInt(argument);
        } finally {
            restore(mode);
        }
    }

    /** Returns the earlier mode, or the relaxed mode if nothing has changed. */
    private int swap(int wanted) {
        if (exchange == null) {
            return RELAXED;
        }
        try (Scratch scratch = Scratch.open()) {
            long mode = scratch.word();
            scratch.putInt(mode, wanted);
            return exchange.applyAsInt(mode) == 0 ? scratch.getInt(mode) : RELAXED;
        }
    }
}
