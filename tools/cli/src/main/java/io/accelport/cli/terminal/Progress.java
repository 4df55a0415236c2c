package io.accelport.cli.terminal;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.function.LongSupplier;

/** Says on standard error how long work is going. Work that ends within two seconds prints nothing. */
public final class Progress implements AutoCloseable {
    private static final long QUIET_NANOS = Duration.ofSeconds(2).toNanos();
    private static final long REDRAW_NANOS = Duration.ofMillis(200).toNanos();
    private static final long LOG_NANOS = Duration.ofSeconds(5).toNanos();

    private final PrintWriter err;
    private final boolean inPlace;
    private final LongSupplier clock;
    private long due;
    private int drawnWidth;

    Progress(PrintWriter err, boolean inPlace, LongSupplier clock) {
        this.err = err;
        this.inPlace = inPlace;
        this.clock = clock;
        this.due = clock.getAsLong() + QUIET_NANOS;
    }

    /** Call it as often as is convenient: most calls print nothing. */
    public synchronized void update(String status) {
        long now = clock.getAsLong();
        if (now - due < 0) {
            return;
        }
        due = now + (inPlace ? REDRAW_NANOS : LOG_NANOS);
        String line = Text.oneLine(status);
        if (inPlace) {
            close();
            err.print(line);
            drawnWidth = line.length();
        } else {
            err.println(line);
        }
        err.flush();
    }

    /** Wipes the line, if one was drawn in place. */
    @Override
    public synchronized void close() {
        if (drawnWidth > 0) {
            err.print("\r" + " ".repeat(drawnWidth) + "\r");
            err.flush();
            drawnWidth = 0;
        }
    }
}
