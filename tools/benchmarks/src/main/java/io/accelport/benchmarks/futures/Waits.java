package io.accelport.benchmarks.futures;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Kernel;
import io.accelport.runtime.KernelModule;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.util.Arrays;
import java.util.Map;

/** Prints, for each length of work, its microseconds and the median nanoseconds of a joined and of a blocking launch. */
public final class Waits {
    private static final int[] MICROS = {100, 1000, 5000};
    private static final long MICROS_PER_SIDE = 400_000;
    private static final int WARM_UP_LAUNCHES = 15_000;
    private static final int CALIBRATION_STEPS = 2_000_000;
    private static final String SOURCE = """
            kernel void work(global int *out, int steps) {
                int x = steps;
                for (int i = 0; i < steps; i++) x = (x ^ (x >> 7)) * 1664525 + i;
                out[0] = x;
            }
            """;

    /** Keeps the Java kernel's loop from being optimized away. */
    static int result;

    private final DeviceStream stream;
    private final Kernel kernel;
    private final DeviceBuffer out;

    private Waits(DeviceStream stream, Kernel kernel, DeviceBuffer out) {
        this.stream = stream;
        this.kernel = kernel;
        this.out = out;
    }

    public static void main(String[] args) {
        JavaKernel inJava = call -> {
            int steps = call.intArgument(1);
            int x = steps;
            for (int i = 0; i < steps; i++) {
                x = (x ^ (x >> 7)) * 1664525 + i;
            }
            result = x;
        };
        KernelImage image = KernelImage.ofPortable(SOURCE).or(KernelImage.ofJava(Map.of("work", inJava)));
        try (Accelport port = Accelport.open();
                DeviceStream stream = port.device(args[0]).newStream();
                DeviceBuffer out = stream.allocate(Integer.BYTES);
                KernelModule module = stream.device().loadModule(image)) {
            new Waits(stream, module.kernel("work"), out).print();
        }
    }

    private void print() {
        medians(1000, WARM_UP_LAUNCHES);
        long fastest = Long.MAX_VALUE;
        for (int i = 0; i < 30; i++) {
            fastest = Math.min(fastest, time(CALIBRATION_STEPS, false));
        }
        double stepsPerMicro = CALIBRATION_STEPS * 1000.0 / fastest;
        for (int micros : MICROS) {
            long[] nanos = medians((int) (micros * stepsPerMicro), (int) (MICROS_PER_SIDE / micros));
            System.out.println(micros + " " + nanos[0] + " " + nanos[1]);
        }
    }

    /** The two sides alternate, launch by launch. */
    private long[] medians(int steps, int launches) {
        long[] joined = new long[launches];
        long[] blocked = new long[launches];
        for (int i = 0; i < launches; i++) {
            joined[i] = time(steps, true);
            blocked[i] = time(steps, false);
        }
        Arrays.sort(joined);
        Arrays.sort(blocked);
        return new long[] {joined[launches / 2], blocked[launches / 2]};
    }

    private long time(int steps, boolean join) {
        long start = System.nanoTime();
        stream.launch(kernel, LaunchShape.grid(1), out, steps);
        if (join) {
            stream.completion().join();
        } else {
            stream.synchronize();
        }
        return System.nanoTime() - start;
    }
}
