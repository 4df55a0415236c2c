package io.accelport.registry.internal.validation;

import io.accelport.spi.BackendInfo;
import io.accelport.spi.DriverException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The log of one backend's calls and breaches. A logger may park, which would move a virtual thread off the OS thread
 * that it has bound, so such a thread's lines wait until its binding ends.
 */
final class CallLog {
    private static final Logger LOG = LoggerFactory.getLogger("io.accelport.validation");
    private static final ThreadLocal<Held> HELD = new ThreadLocal<>();

    private static final class Held {
        final List<Runnable> lines = new ArrayList<>();
        int bindings;
    }

    private final BackendInfo info;
    private final boolean logsCalls;

    CallLog(BackendInfo info, boolean logsCalls) {
        this.info = info;
        this.logsCalls = logsCalls;
    }

    void note(Supplier<String> text) {
        if (logsCalls) {
            String line = info.type() + " " + text.get();
            write(() -> LOG.info("{}", line));
        }
    }

    void require(boolean holds, String rule, Call call, Supplier<String> seen) {
        if (!holds) {
            throw breach("rule " + rule, call, seen.get(), null);
        }
    }

    /** Also logs it, since a caller that is cleaning up may go on past the exception. */
    DriverException breach(String what, Call call, String seen, @Nullable Throwable cause) {
        String message = Call.oneLine(info + " breaks " + what + ": " + call + " " + seen + ".");
        write(() -> LOG.error("{}", message));
        return new DriverException(message, cause);
    }

    void bindingStarts() {
        if (Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread")) {
            if (HELD.get() == null) {
                HELD.set(new Held());
            }
            HELD.get().bindings++;
        }
    }

    void bindingEnds() {
        Held held = HELD.get();
        if (held != null && --held.bindings == 0) {
            HELD.remove();
            held.lines.forEach(Runnable::run);
        }
    }

    private static void write(Runnable line) {
        Held held = HELD.get();
        if (held == null) {
            line.run();
        } else {
            held.lines.add(line);
        }
    }
}
