package io.accelport.conformance.internal.run;

import io.accelport.conformance.internal.rig.SpiCall;
import java.time.Duration;

/** A rule passed its deadline. The stack trace is that of the rule's thread. */
final class Hang extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Hang(Duration deadline, StackTraceElement[] stack) {
        super(describe(deadline) + SpiCall.in(stack).map(call -> " in " + call).orElse("") + ".");
        setStackTrace(stack);
    }

    private static String describe(Duration deadline) {
        long millis = deadline.toMillis();
        return "Expected the rule to end within " + (millis % 1000 == 0 ? millis / 1000 + " s" : millis + " ms")
                + ", but it hung";
    }
}
