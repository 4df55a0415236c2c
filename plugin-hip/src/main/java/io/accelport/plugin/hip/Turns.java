package io.accelport.plugin.hip;

import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.gpu.Polling;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Lets threads that query or wait for one stream enter the runtime in turn.
 *
 * <p>Such a call queues a marker if the stream needs one, and decides that without a lock. Where two threads both queue one,
 * the later marker makes a finished stream busy again.
 */
final class Turns {
    private static final int LOCK_BITS = 8;

    /** By then a wait has queued its marker. A longer delay would make the next wait cover work from after its call. */
    private static final long LONGEST_TURN_NANOS = 1_000_000;

    /** A thread that lost its core for longer may be waiting for later work. */
    private static final long LONGEST_LAG_NANOS = 10_000_000;

    private final Object[] queryLocks;

    /** For each subject of a wait, a token of the call whose turn it is. */
    private final Map<Long, Object> first;

    Turns(DriverSession session) {
        queryLocks = session.shared(
                "query locks",
                () -> Stream.generate(Object::new).limit(1 << LOCK_BITS).toArray());
        first = session.shared("first waits", ConcurrentHashMap::new);
    }

    Object queryLock(int device, long stream) {
        return queryLocks[(int) (((stream + device) * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - LOCK_BITS))];
    }

    /** Makes a blocking call once no other with the same subject is under way, or once that one has had its turn. */
    void await(long subject, Runnable call) {
        long start = System.nanoTime();
        Object own = new Object();
        Polling.until(() -> first.putIfAbsent(subject, own) == null || System.nanoTime() - start > LONGEST_TURN_NANOS);
        Object earlier = first.get(subject);
        try {
            call.run();
        } finally {
            first.remove(subject, own);
        }
        // That wait's work has finished too, but its thread may have lost its core before it queued the marker.
        if (earlier != null && earlier != own) {
            long ended = System.nanoTime();
            Polling.until(() -> first.get(subject) != earlier || System.nanoTime() - ended > LONGEST_LAG_NANOS);
        }
    }
}
