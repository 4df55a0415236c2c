package io.accelport.conformance.internal.rig;

import java.util.Arrays;
import java.util.Optional;

/** Finds the call that a rule was making, in a stack trace. */
public final class SpiCall {
    private SpiCall() {}

    /** Returns the name of the method that the innermost frame of the suite's own code called. */
    public static Optional<String> in(StackTraceElement[] trace) {
        // The trace of a running thread has the frames that link lambdas, which that of an exception leaves out.
        StackTraceElement[] stack = Arrays.stream(trace)
                .filter(frame -> !frame.getClassName().contains("$$Lambda"))
                .toArray(StackTraceElement[]::new);
        for (int i = 1; i < stack.length; i++) {
            String type = stack[i].getClassName();
            String callee = stack[i - 1].getClassName();
            // The session's own frames lie between a rule's call and the plugin.
            boolean binding =
                    type.endsWith(".rig.Session") && (callee.equals(type) || callee.startsWith("java.lang.reflect."));
            boolean own = type.startsWith("io.accelport.conformance.internal.rig.")
                    || type.startsWith("io.accelport.conformance.internal.rules.")
                    || type.startsWith("io.accelport.conformance.internal.programs.");
            if (own && !binding) {
                return callee.startsWith("java.") ? Optional.empty() : Optional.of(stack[i - 1].getMethodName());
            }
        }
        return Optional.empty();
    }
}
