package io.accelport.registry.internal.table;

import io.accelport.registry.Departure;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.internal.Printable;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;

record DepartureStatus(BackendInfo backend, String source, Phase phase, Optional<Duration> timeLeft, String detail)
        implements Departure {
    static Departure revoked(Candidate candidate, String detail) {
        return new DepartureStatus(
                candidate.info(), candidate.status().source(), Phase.REVOKED, Optional.empty(), detail);
    }

    /** Returns the time until a deadline of {@link System#nanoTime}. */
    static Duration until(long deadline) {
        return Duration.ofNanos(Math.max(0, deadline - System.nanoTime()));
    }

    static String seconds(Duration time) {
        return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1e3);
    }

    @Override
    public String description() {
        return Printable.line(backend + " from " + source + " is "
                + phase.name().toLowerCase(Locale.ROOT)
                + timeLeft.map(time -> ", with " + seconds(time) + " left").orElse("") + ": " + detail);
    }

    @Override
    public String toString() {
        return description();
    }
}
