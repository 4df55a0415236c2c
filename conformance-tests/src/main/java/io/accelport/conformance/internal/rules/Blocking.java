package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Event;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.SlowStream;
import io.accelport.conformance.internal.rig.Violation;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;

/**
 * Tells whether a call blocks, without a clock: one that does can never return while the stream is still busy. A thread
 * that merely lost its core gets more tries, each with twice the work.
 */
final class Blocking {
    private static final int TRIES = 6;

    private Blocking() {}

    /**
     * Checks a call, which is given a busy stream and an event at its end.
     *
     * @param isBusy asks in a way that does not use the call
     */
    static void expectNone(Bench device, String name, BiPredicate<Long, Event> isBusy, BiConsumer<Long, Event> call) {
        expectNone(device, name, (stream, end) -> end.record(stream), isBusy, call);
    }

    /** Does the same where {@code record} brings the stream and the event into some state, and records the event last. */
    static void expectNone(
            Bench device,
            String name,
            BiConsumer<Long, Event> record,
            BiPredicate<Long, Event> isBusy,
            BiConsumer<Long, Event> call) {
        SlowStream slow = device.slowStream();
        Event end = device.newEvent();
        long stream = slow.handle();
        for (int attempt = 0; attempt < TRIES; attempt++) {
            for (int i = 0; i < 1 << attempt; i++) {
                slow.delayed();
            }
            record.accept(stream, end);
            // Asking is what moves some simulators on, so the answer has to outlast the asking.
            var unused = isBusy.test(stream, end);
            boolean wasBusy = isBusy.test(stream, end);
            call.accept(stream, end);
            boolean stillBusy = isBusy.test(stream, end);
            device.settle();
            if (stillBusy) {
                return;
            }
            if (!wasBusy && attempt >= 2) {
                throw Inapplicable.here("Queued work is never seen unfinished, so there is nothing to block on.");
            }
        }
        throw new Violation(
                name + " to return while the stream is busy",
                "the work had finished by then in all " + TRIES + " tries");
    }
}
