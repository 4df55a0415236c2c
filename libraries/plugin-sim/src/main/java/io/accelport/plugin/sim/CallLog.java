package io.accelport.plugin.sim;

import io.accelport.spi.BadArgumentException;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntConsumer;

/** Counts calls, springs the faults planted in them and lists violations. It takes no lock, so it never parks. */
final class CallLog {
    private static final int KINDS = Call.values().length;

    private final AtomicLongArray counts = new AtomicLongArray(KINDS);
    private final Map<Long, IntConsumer> planted = new ConcurrentSkipListMap<>();
    private final Queue<String> violations = new ConcurrentLinkedQueue<>();

    void schedule(Call call, int n, IntConsumer fault) {
        if (n < 1) {
            throw new BadArgumentException("Calls count from 1, so there is no call number " + n + ".");
        }
        planted.merge((count(call) + n) * KINDS + slot(call), fault, IntConsumer::andThen);
    }

    void begin(Call call, int device) {
        IntConsumer fault = planted.remove(counts.incrementAndGet(slot(call)) * KINDS + slot(call));
        if (fault != null) {
            fault.accept(device);
        }
    }

    long count(Call call) {
        return counts.get(slot(call));
    }

    void violation(String description) {
        violations.add(description);
    }

    List<String> violations() {
        return List.copyOf(violations);
    }

    @SuppressWarnings("EnumOrdinal") // The index never leaves this object.
    private static int slot(Call call) {
        return call.ordinal();
    }
}
