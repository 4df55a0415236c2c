package io.accelport.runtime;

import io.accelport.spi.BadArgumentException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a device, and perhaps a stream, current on one thread. Guards nest, and closing one brings back what was current
 * before it.
 *
 * <p>Accelport's own calls never need a guard. It sets what {@link Accelport#currentDevice} and {@link
 * Device#currentStream} return, and on a platform thread it also binds the driver, for other native code. A virtual
 * thread cannot keep a driver bound, since it moves between OS threads.
 */
public final class Guard implements AutoCloseable {
    /** Stands for every guard that changes nothing. */
    static final Guard UNCHANGED = new Guard(null);

    private final Guards.@Nullable Frame frame;

    Guard(Guards.@Nullable Frame frame) {
        this.frame = frame;
    }

    /**
     * Ends the guard, and any that were opened inside it and are still open. A guard for what was current already
     * changes nothing, and neither does closing it.
     *
     * @throws BadArgumentException if another thread opened it
     */
    @Override
    public void close() {
        if (frame != null) {
            frame.close();
        }
    }
}
