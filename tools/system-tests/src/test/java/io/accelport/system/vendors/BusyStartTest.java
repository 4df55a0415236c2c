package io.accelport.system.vendors;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.doubles.RealRuntime;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.KernelModule;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A JVM whose other threads need its signal handlers all the time starts each real runtime. */
@Tag("slow")
@Tag("jdk25")
@Timeout(value = 60, unit = TimeUnit.MINUTES)
class BusyStartTest {
    private static final int STARTS = Integer.getInteger("accelport.starts", 2);

    @ParameterizedTest
    @EnumSource
    void everyStartFillsABufferAndBuildsAndRunsAKernel(RealRuntime runtime, @TempDir Path folder) {
        for (int start = 0; start < STARTS; start++) {
            // Every tenth start finds the kernel caches empty.
            String cache = folder.resolve("cache-" + start / 10).toString();
            Map<String, String> caches = Map.of("POCL_CACHE_DIR", cache, "XDG_CACHE_HOME", cache);
            assertThat(runtime.runMain(caches, Busy.class, runtime.type()))
                    .as("start %d", start + 1)
                    .contains("[-8, -8, -8]");
        }
    }

    static final class Busy {
        private static volatile Object sink = 0;
        private static int zero;
        private static int[] nothing;

        public static void main(String[] args) {
            zero = args.length - 1;
            nothing = zero == 0 ? null : new int[1];
            repeat(2, Busy::compute);
            repeat(10, () -> sink = new byte[1 << 18]);
            repeat(20, () -> sink = Thread.getAllStackTraces());
            repeat(1, () -> {
                expect(ArithmeticException.class, () -> 7 / zero);
                expect(NullPointerException.class, () -> nothing.length);
            });

            try (Accelport port = Accelport.open()) {
                Device device = port.device(args[0] + ":0");
                DeviceStream stream = device.defaultStream();
                byte[] seen = new byte[3];
                try (DeviceBuffer buffer = stream.allocate(seen.length)) {
                    stream.fill(buffer, (byte) 7);
                    try (KernelModule module =
                            device.loadModule(device.withCapability(Kernels.class, Kernels::selfTestImage)
                                    .orElseThrow())) {
                        stream.launch(module.kernel(Kernels.SELF_TEST_KERNEL), LaunchShape.grid(1), buffer, 3L);
                        stream.copy(buffer, seen);
                    }
                }
                System.out.println(Arrays.toString(seen));
            }
        }

        /** A compiled loop reaches a safepoint through a segmentation fault. */
        private static void compute() {
            long sum = 1;
            for (long i = 0; i < 100_000; i++) {
                sum = sum * 31 + i;
            }
            sink = sum;
        }

        /** The JVM learns of both mistakes through a signal. */
        private static void expect(Class<? extends RuntimeException> type, IntSupplier mistake) {
            try {
                sink = mistake.getAsInt();
            } catch (RuntimeException e) {
                if (type.isInstance(e)) {
                    return;
                }
            }
            System.out.println("There was no " + type.getSimpleName());
            Runtime.getRuntime().halt(1);
        }

        /** The pauses leave the processor to the driver's compiler. */
        private static void repeat(int pauseMillis, Runnable work) {
            Thread thread = new Thread(() -> {
                while (true) {
                    work.run();
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pauseMillis));
                }
            });
            thread.setDaemon(true);
            thread.start();
        }
    }
}
