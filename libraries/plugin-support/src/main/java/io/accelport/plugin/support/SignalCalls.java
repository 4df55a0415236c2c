package io.accelport.plugin.support;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The functions of Linux's C library that {@link SignalGuard} needs. */
final class SignalCalls {
    static final boolean SUPPORTED = System.getProperty("os.name", "").equals("Linux");

    private static final int PR_GET_SECCOMP = 21;
    private static final int PR_SET_SECCOMP = 22;
    private static final int PR_SET_NO_NEW_PRIVS = 38;
    private static final int SECCOMP_MODE_FILTER = 2;
    private static final int SECCOMP_SET_MODE_FILTER = 1;
    private static final int SECCOMP_FILTER_FLAG_SPEC_ALLOW = 4;
    private static final int NAP_MICROSECONDS = 200;

    /** More than any {@code struct sigaction}, which starts with the handler. */
    private static final int ACTION_BYTES = 192;

    /** Interned and shared with the first OpenCL plugin, so that nobody saves a driver's handlers as the JVM's. */
    private static final Object PROCESS_LOCK = "io.accelport.plugin.opencl.signals";

    private final MethodHandle prctl;
    private final MethodHandle syscall;
    private final MethodHandle sigaction;
    private final MethodHandle usleep;

    SignalCalls(Linker linker) throws ReflectiveOperationException {
        // Each argument travels in a register, so one shape serves all four, and a shape takes milliseconds to link.
        MethodType words = methodType(int.class, long.class, long.class, long.class, long.class, long.class);
        prctl = linker.systemCall("prctl", words);
        syscall = linker.systemCall("syscall", words);
        sigaction = linker.systemCall("sigaction", words);
        usleep = linker.systemCall("usleep", words);
    }

    /** Applies the {@link SignalFilter} to this thread for good, and tells whether the kernel took it. */
    boolean filterThisThread() {
        SignalFilter filter = SignalFilter.forThisMachine().orElse(null);
        if (filter == null || call(prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0) != 0) {
            return false;
        }
        try (Scratch scratch = Scratch.open()) {
            long program = filter.writeTo(scratch);
            // The flag keeps kernels before 5.16 from slowing down the driver's threads. Only the seccomp call takes
            // it,
            // and a filter that is there already, such as systemd's, may answer that call by killing the process.
            boolean mayPassFlag = call(prctl, PR_GET_SECCOMP, 0, 0, 0) == 0;
            if (mayPassFlag
                    && call(
                                    syscall,
                                    filter.seccompCall(),
                                    SECCOMP_SET_MODE_FILTER,
                                    SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                                    program)
                            == 0) {
                return true;
            }
            return call(prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program, 0) == 0;
        }
    }

    <T extends @Nullable Object> T restoreAfter(Supplier<T> action) {
        int[] signals = SignalFilter.SIGNALS;
        synchronized (PROCESS_LOCK) {
            try (Scratch scratch = Scratch.open()) {
                long[] saved = new long[signals.length];
                for (int i = 0; i < signals.length; i++) {
                    saved[i] = scratch.allocate(ACTION_BYTES);
                    call(sigaction, signals[i], 0, saved[i], 0);
                }
                long present = scratch.allocate(ACTION_BYTES);
                try {
                    return action.get();
                } finally {
                    for (int i = 0; i < signals.length; i++) {
                        if (call(sigaction, signals[i], 0, present, 0) == 0
                                && scratch.getLong(present) != scratch.getLong(saved[i])) {
                            call(sigaction, signals[i], saved[i], 0, 0);
                        }
                    }
                }
            }
        }
    }

    void sleepBriefly() {
        call(usleep, NAP_MICROSECONDS, 0, 0, 0);
    }

    private static int call(MethodHandle function, long first, long second, long third, long fourth) {
        try {
            return (int) function.invokeExact(first, second, third, fourth, 0L);
        } catch (Throwable e) {
            throw SystemLoader.unchecked(e);
        }
    }
}
