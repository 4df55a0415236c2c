package io.accelport.plugin.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.Scratch;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("slow")
@Tag("jdk25")
class JvmSignalsTest {
    @ParameterizedTest
    @MethodSource(Pocl.BINDINGS)
    void theJvmKeepsItsSignalsAfterAKernelWasCompiledAndRun(String binding, @TempDir Path folder) throws Exception {
        Pocl.require();
        // An empty cache makes LLVM run, and the other variable asks for the very handler that does the harm.
        Map<String, String> environment = Map.of("POCL_CACHE_DIR", folder.toString(), "POCL_SIGFPE_HANDLER", "1");
        assertThat(ChildJvm.runMain(folder, Program.class, environment, binding).lines())
                .containsExactly(
                        "changed: []",
                        "ArithmeticException",
                        "NullPointerException",
                        "StackOverflowError",
                        "changed: []");
    }

    @Test
    void aKernelBuildsWhileOtherThreadsStopAtSafepoints(@TempDir Path folder) throws Exception {
        Pocl.require();
        assertThat(ChildJvm.runMain(folder, Busy.class, Map.of("POCL_CACHE_DIR", folder.toString())))
                .isEqualTo("built");
    }

    /** A compiled loop reaches a safepoint through a segmentation fault. */
    static final class Busy {
        private static volatile long rounds;

        public static void main(String[] args) {
            start(() -> {
                while (rounds >= 0) {
                    spin();
                }
            });
            start(() -> {
                while (!Thread.getAllStackTraces().isEmpty()) {
                    LockSupport.parkNanos(10_000_000);
                }
            });
            try (Backend backend = new OpenClProvider().open(BackendContext.of(Map.of()))) {
                Program.compileAndRun(backend, 0);
                System.out.println("built");
            }
        }

        private static void spin() {
            long sum = 1;
            for (long i = 0; i < 1L << 30; i++) {
                sum = sum * 31 + i;
            }
            rounds = sum & 1;
        }

        private static void start(Runnable work) {
            Thread thread = new Thread(work);
            thread.setDaemon(true);
            thread.start();
        }
    }

    interface Libc {
        int sigaction(int signal, long action, long previousOut);
    }

    static final class Program {
        private static int zero;
        private static int[] nothing;

        public static void main(String[] args) {
            zero = args.length - 1;
            nothing = zero == 0 ? null : new int[1];
            BackendContext context = BackendContext.of(Map.of("binding", args[0]));
            var libc = DriverLibrary.openC(context).bind(MethodHandles.lookup(), Libc.class);
            long[] before = handlers(libc);
            try (Backend backend = new OpenClProvider().open(context)) {
                compileAndRun(backend, 0);
                System.out.println("changed: " + changed(before, handlers(libc)));
                report(() -> 7 / zero);
                report(() -> nothing.length);
                report(() -> recurse(0));
                compileAndRun(backend, 1);
            }
            System.out.println("changed: " + changed(before, handlers(libc)));
        }

        private static void compileAndRun(Backend backend, int device) {
            Kernels kernels = backend.capability(Kernels.class).orElseThrow();
            long module = kernels.loadModule(device, kernels.selfTestImage().orElseThrow());
            long kernel = kernels.findKernel(device, module, Kernels.SELF_TEST_KERNEL);
            long stream = backend.streams().defaultStream(device);
            kernels.launch(device, stream, kernel, LaunchShape.grid(1), Arguments.of(new Arguments.Address(0), 0L));
            backend.streams().synchronizeStream(device, stream);
        }

        private static long[] handlers(Libc libc) {
            try (Scratch scratch = Scratch.open()) {
                long action = scratch.allocate(256);
                return IntStream.range(0, 32)
                        .mapToLong(signal -> libc.sigaction(signal, 0, action) == 0 ? scratch.getLong(action) : 0)
                        .toArray();
            }
        }

        private static List<Integer> changed(long[] before, long[] after) {
            return IntStream.range(0, before.length)
                    .filter(i -> before[i] != after[i])
                    .boxed()
                    .toList();
        }

        private static int recurse(int depth) {
            return depth < 0 ? 0 : recurse(depth + 1) + 1;
        }

        private static void report(IntSupplier fault) {
            try {
                System.out.println("returned " + fault.getAsInt());
            } catch (RuntimeException | StackOverflowError e) {
                System.out.println(e.getClass().getSimpleName());
            }
        }
    }
}
