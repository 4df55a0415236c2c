package io.accelport.conformance.run;

import java.util.Optional;

/** Finds the call that a rule was making, in a stack trace. */
final class SpiCall {
    private SpiCall() {}

    /** Returns the name of the method that the innermost frame of the suite's own code called. */
    static Optional<String> in(StackTraceElement[] stack) {
        for (int i = 1; i < stack.length; i++) {
            String type = stack[i].getClassName();
            boolean binding = type.endsWith(".rig.Session")
                    && stack[i - 1].getMethodName().matches("invoke|call");
            boolean own = type.startsWith("io.accelport.conformance.rig.")
                    || type.startsWith("io.accelport.conformance.rules.");
            if (own && !binding) {
                String callee = stack[i - 1].getClassName();
                return callee.startsWith("java.") ? Optional.empty() : Optional.of(stack[i - 1].getMethodName());
            }
        }
        return Optional.empty();
    }
}
