package io.accelport.plugin.opencl;

import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.LibrarySearch;
import io.accelport.plugin.support.Scratch;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendUnavailableException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Keeps OpenCL drivers on Linux from taking the JVM's signals, which it uses for null checks, division by zero, stack
 * overflow, safepoints and shutdown.
 *
 * <p>PoCL's own handler makes {@code 7 / 0} return 7, and a variable turns it off. LLVM, the compiler inside most drivers,
 * installs crash handlers at its first compilation. They take a safepoint in any Java thread for a crash and delete the
 * compiler's files, so that a correct kernel fails to build. LLVM installs them only once, so putting the JVM's back is
 * enough. Where it is a shared library it is made to install them beforehand, and they stay for microseconds only.
 */
final class SignalHandlers {
    private static final boolean LINUX = System.getProperty("os.name", "").equals("Linux");
    private static final int LAST_STANDARD_SIGNAL = 31;

    /** More than any {@code struct sigaction}, which starts with the handler. */
    private static final int ACTION_BYTES = 192;

    /** Interned, so that no copy of this plugin mistakes LLVM's handlers for the JVM's while another is at work. */
    private static final Object PROCESS_LOCK = "io.accelport.plugin.opencl.signals";

    private final BackendContext context;
    private volatile boolean hasCompiled;

    interface Libc {
        int setenv(long name, long value, int overwrite);

        String getenv(long name);

        int sigaction(int signal, long action, long previousOut);
    }

    interface Llvm {
        /** The one function of LLVM's C API that installs its handlers, and does little else. */
        void LLVMEnablePrettyStackTrace();
    }

    SignalHandlers(BackendContext context) {
        this.context = context;
    }

    <T> T whileLoadingDrivers(Supplier<T> load) {
        if (!LINUX) {
            return load.get();
        }
        try (DriverLibrary c = DriverLibrary.openC(context)) {
            Libc libc = c.bind(MethodHandles.lookup(), Libc.class);
            switchOffPoclHandler(libc);
            return preserving(libc, load);
        }
    }

    private static void switchOffPoclHandler(Libc libc) {
        try (Scratch scratch = Scratch.open()) {
            long name = scratch.string("POCL_SIGFPE_HANDLER");
            if (!"0".equals(libc.getenv(name)) && libc.setenv(name, scratch.string("0"), 1) != 0) {
                throw new BackendUnavailableException("Cannot set POCL_SIGFPE_HANDLER=0. Set it before Java starts.");
            }
        }
    }

    int whileCompiling(Supplier<Integer> build) {
        if (!LINUX || hasCompiled) {
            return build.get();
        }
        try (DriverLibrary c = DriverLibrary.openC(context)) {
            Libc libc = c.bind(MethodHandles.lookup(), Libc.class);
            for (String file : mappedLlvmLibraries()) {
                spendInstallation(libc, file);
            }
            int status = preserving(libc, build);
            hasCompiled = status == 0;
            return status;
        }
    }

    private void spendInstallation(Libc libc, String file) {
        Map<String, String> options =
                Map.of("library", file, "binding", context.option("binding").orElse(""));
        try (DriverLibrary library =
                LibrarySearch.of(OpenClProvider.TYPE, "LLVM").open(BackendContext.of(options))) {
            Llvm llvm = library.bind(MethodHandles.lookup(), Llvm.class);
            preserving(libc, () -> {
                llvm.LLVMEnablePrettyStackTrace();
                return 0;
            });
        } catch (BackendUnavailableException unusable) {
            // The handlers are still put back after the compilation.
        }
    }

    private static List<String> mappedLlvmLibraries() {
        try (InputStream maps = new FileInputStream("/proc/self/maps")) {
            return new String(maps.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> line.startsWith("/libLLVM", line.lastIndexOf('/')))
                    .map(line -> line.substring(line.indexOf('/')))
                    .distinct()
                    .toList();
        } catch (IOException unreadable) {
            return List.of();
        }
    }

    private static <T> T preserving(Libc libc, Supplier<T> action) {
        synchronized (PROCESS_LOCK) {
            try (Scratch scratch = Scratch.open()) {
                long saved = scratch.allocate((LAST_STANDARD_SIGNAL + 1) * ACTION_BYTES);
                long present = scratch.allocate(ACTION_BYTES);
                for (int signal = 1; signal <= LAST_STANDARD_SIGNAL; signal++) {
                    libc.sigaction(signal, 0, saved + (long) signal * ACTION_BYTES);
                }
                try {
                    return action.get();
                } finally {
                    for (int signal = 1; signal <= LAST_STANDARD_SIGNAL; signal++) {
                        long before = saved + (long) signal * ACTION_BYTES;
                        if (libc.sigaction(signal, 0, present) == 0
                                && scratch.getLong(present) != scratch.getLong(before)) {
                            libc.sigaction(signal, before, 0);
                        }
                    }
                }
            }
        }
    }
}
