package io.accelport.runtime.internal.driver;

import io.accelport.runtime.internal.driver.DriverStream.Checkout;
import io.accelport.spi.BadArgumentException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One device's launches that met a wrong argument while they ran. The first on each stream is thrown once, by the next
 * wait for that stream or for the whole device. Its monitor is taken last of all.
 */
public final class LaunchFailures {
    private static final Logger LOG = LoggerFactory.getLogger(LaunchFailures.class);
    private static final int MOST_KEPT = 256;

    private final Map<Checkout, String> unreported = new LinkedHashMap<>();
    private volatile boolean hasAny;

    void add(Checkout stream, String cause) {
        String dropped = null;
        synchronized (this) {
            unreported.putIfAbsent(stream, "A launch on " + stream.driverStream() + " failed: " + cause);
            hasAny = true;
            if (unreported.size() > MOST_KEPT) {
                dropped = takeOldest();
            }
        }
        if (dropped != null) {
            LOG.warn("Nobody waited for a failed launch. {}", dropped);
        }
    }

    /** To be called after a wait for the stream. */
    public void check(Checkout stream) {
        if (hasAny) {
            throwIfAny(take(stream));
        }
    }

    /** To be called after a wait for the device. */
    public void checkAll() {
        if (hasAny) {
            throwIfAny(takeOldest());
        }
    }

    private synchronized @Nullable String take(Checkout stream) {
        String failure = unreported.remove(stream);
        hasAny = !unreported.isEmpty();
        return failure;
    }

    private synchronized @Nullable String takeOldest() {
        Iterator<Checkout> streams = unreported.keySet().iterator();
        return streams.hasNext() ? take(streams.next()) : null;
    }

    private static void throwIfAny(@Nullable String failure) {
        if (failure != null) {
            throw new BadArgumentException(failure);
        }
    }
}
