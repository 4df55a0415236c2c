package io.accelport.plugin.support;

import io.accelport.plugin.support.internal.CurrentThread;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendUnavailableException;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes driver calls that may install signal handlers, and keeps the JVM's handlers in place meanwhile. Thread-safe.
 *
 * <p>The JVM needs its handlers for safepoints, null checks, division by zero, stack overflow and shutdown. LLVM, the
 * compiler inside most drivers, replaces them when it first runs, and then takes a safepoint in any Java thread for a
 * crash. Putting the handlers back afterwards is therefore too late. On Linux the call runs on a new thread, for which
 * the kernel ignores such a replacement, as it does for every thread and process that the driver starts from there. On
 * other systems the call is simply made.
 *
 * <p>Guard each call that may start a compiler. If a driver puts the earlier handlers back when it is finalised, guard
 * that call too, because the driver was never told which handlers those were.
 *
 * @since 0.2
 */
public final class SignalGuard {
    /** Compilers recurse deeply, and expect at least the 8 MiB of a native main thread. */
    private static final long STACK_BYTES = 16 << 20;

    private final Binding binding;

    SignalGuard(Binding binding) {
        this.binding = binding;
    }

    /** Returns a guard for a backend. It holds nothing that needs closing. */
    public static SignalGuard of(BackendContext context) {
        return new SignalGuard(Binding.chosenBy(context));
    }

    /**
     * Runs the calls on another thread and waits for them, also when interrupted. It returns or throws what they do.
     *
     * <p>The other thread has no current device, and may use the caller's {@link Scratch}. A virtual thread stays on its
     * OS thread while it waits, as in any native call, so its own device stays current.
     */
    public <T extends @Nullable Object> T call(Supplier<T> driverCalls) {
        if (!SignalCalls.SUPPORTED || !isFilterWanted()) {
            return restoreAfter(driverCalls);
        }
        SignalCalls signals = SystemLoader.of(binding).signals();
        CompletableFuture<Supplier<T>> outcome = new CompletableFuture<>();
        Runnable task = () -> {
            try {
                T result = signals.filterThisThread() ? driverCalls.get() : signals.restoreAfter(driverCalls);
                outcome.complete(() -> result);
            } catch (Throwable failure) {
                outcome.complete(() -> {
                    throw SystemLoader.unchecked(failure);
                });
            }
        };
        new Thread(null, task, "accelport-signal-guard", STACK_BYTES).start();
        if (CurrentThread.isVirtual()) {
            while (!outcome.isDone()) {
                signals.sleepBriefly();
            }
        }
        return outcome.join().get();
    }

    /**
     * Runs the calls on this thread, and then puts back any handler that they replaced. This is for a call that starts a
     * set-user-ID program, which gets no privileges under {@link #call}.
     */
    public <T extends @Nullable Object> T restoreAfter(Supplier<T> driverCalls) {
        return SignalCalls.SUPPORTED ? SystemLoader.of(binding).signals().restoreAfter(driverCalls) : driverCalls.get();
    }

    private static boolean isFilterWanted() {
        String choice = System.getProperty("accelport.signals", System.getenv().getOrDefault("ACCELPORT_SIGNALS", ""));
        return switch (choice.strip().toLowerCase(Locale.ROOT)) {
            case "", "filter" -> true;
            case "restore" -> false;
            default ->
                throw new BackendUnavailableException("'" + choice + "' is not a way to keep the JVM's signal handlers."
                        + " Set accelport.signals or ACCELPORT_SIGNALS to 'filter' or 'restore'.");
        };
    }
}
