package io.accelport.plugin.hip;

import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.gpu.Polling;
import java.nio.LongBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Knows the stream of each event's latest record, to keep the runtime away from events whose stream has been destroyed.
 *
 * <p>An event keeps a pointer to its stream, and a query follows that pointer without a check. The runtime then reads freed
 * memory, and writes to that memory if it looks like a capturing stream.
 */
final class EventOrigins {
    private static final int ENDED = Integer.MIN_VALUE;

    /**
     * For each created stream, how many calls are looking at it, with the bit {@link #ENDED}. An event has its stream's
     * counter. Both kinds of handle are addresses, so they never clash.
     */
    private final Map<LongBuffer, AtomicInteger> users;

    /** A key that can change, so that a lookup makes no garbage. Guarded by {@link #users}. */
    private final LongBuffer probe = LongBuffer.allocate(1);

    /** Stands for the streams that the plugin did not create. */
    private final AtomicInteger lasting = new AtomicInteger();

    EventOrigins(DriverSession session) {
        users = session.shared("event origins", HashMap::new);
        // With no keeper left, a release that keeps no origins may have served since, and recorded these events again.
        AtomicInteger keepers = session.shared("event origin keepers", AtomicInteger::new);
        synchronized (users) {
            if (keepers.getAndIncrement() == 0) {
                users.clear();
            }
        }
        session.onEnd(keepers::decrementAndGet);
    }

    private static LongBuffer keyOf(long handle) {
        return LongBuffer.wrap(new long[] {handle});
    }

    void addStream(long stream) {
        synchronized (users) {
            users.put(keyOf(stream), new AtomicInteger());
        }
    }

    void remove(long handle) {
        synchronized (users) {
            users.remove(probe.put(0, handle));
        }
    }

    void recorded(long event, long stream) {
        synchronized (users) {
            AtomicInteger counter = counterOf(stream);
            if (users.replace(probe.put(0, event), counter) == null) {
                users.put(keyOf(event), counter);
            }
        }
    }

    /** Counts the stream's events as finished from now on. Returns once no call looks at the stream. */
    void end(long stream) {
        AtomicInteger counter = counterOf(stream);
        if (counter != lasting) {
            counter.updateAndGet(count -> count | ENDED);
            Polling.until(() -> counter.get() == ENDED);
        }
    }

    /** Keeps an event's stream until the caller decrements the result. Returns null if that stream has ended. */
    @Nullable
    AtomicInteger hold(long event) {
        AtomicInteger counter = counterOf(event);
        return counter.getAndUpdate(count -> count < 0 ? count : count + 1) < 0 ? null : counter;
    }

    private AtomicInteger counterOf(long handle) {
        synchronized (users) {
            return users.getOrDefault(probe.put(0, handle), lasting);
        }
    }
}
