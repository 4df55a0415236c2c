package io.accelport.prove;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.AssertionFailure;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceAssertionException;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Kernel;
import io.accelport.runtime.KernelModule;
import io.accelport.spi.AccelportException;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.util.List;
import java.util.Random;

/** The steps that build portable kernels: one that computes, one that asserts and one that faults. */
final class KernelSteps {
    private static final int THREADS = 128;
    private static final int BLOCKS = 257;

    private static final String SUMS = """
            kernel void sums(global float *out, global int *positive, global const float *in, int count, float by) {
                local float part[THREADS];
                int lane = get_local_id(0), i = get_global_id(0);
                part[lane] = i < count ? exp(in[i]) * by : 0.0f;
                if (i < count && in[i] > 0.0f) atomic_add(positive, 1);
                for (int step = THREADS / 2; step > 0; step /= 2) {
                    barrier(CLK_LOCAL_MEM_FENCE);
                    if (lane < step) part[lane] += part[lane + step];
                }
                if (lane == 0) out[get_group_id(0)] = part[0];
            }
            """;

    private static final int ASSERTION_LINE = 4;
    private static final String COUNT_UP = """
            #include "accelport_assert.h"
            kernel void count_up(global int *out, int size, ACCELPORT_ASSERT_PARAMETERS) {
                int i = get_global_id(0);
                ACCELPORT_ASSERT(i < size);
                out[i] = i + 1;
            }
            """;

    private static final String STRAY = "kernel void stray(global int *out, long index) { out[index] = 1; }";

    private KernelSteps() {}

    /** Throws if the device takes no portable source, or if its compiler is not installed. */
    static void build(Device device) {
        device.loadModule(KernelImage.ofPortable(STRAY)).close();
    }

    static Outcome compute(Device device) {
        float[] input = new float[BLOCKS * THREADS - 5];
        double[] expected = new double[BLOCKS];
        int positive = 0;
        Random random = new Random(1);
        for (int i = 0; i < input.length; i++) {
            input[i] = random.nextFloat() * 2 - 1;
            expected[i / THREADS] += Math.exp(input[i]) / 2;
            positive += input[i] > 0 ? 1 : 0;
        }
        float[] sums = new float[BLOCKS];
        int[] counted = new int[1];
        try (KernelModule module =
                        device.loadModule(KernelImage.ofPortable(SUMS).withConstant("THREADS", THREADS));
                DeviceStream stream = device.newStream();
                DeviceBuffer in = stream.allocate((long) input.length * Float.BYTES);
                DeviceBuffer out = stream.allocate((long) BLOCKS * Float.BYTES);
                DeviceBuffer counter = stream.allocate(Integer.BYTES)) {
            stream.copy(input, in);
            stream.fill(counter, (byte) 0);
            LaunchShape shape = LaunchShape.grid(BLOCKS).withBlock(THREADS);
            stream.launch(module.kernel("sums"), shape, out, counter, in, input.length, 0.5f);
            stream.copy(out, sums);
            stream.copy(counter, counted);
        }
        Expect.near("The blocks' sums", expected, sums, 1e-3);
        Expect.that(counted[0] == positive, "An atomic counted " + counted[0] + ", and not " + positive + ".");
        return Outcome.passed("A reduction with shared memory, barriers, exp and an atomic agrees with the host.");
    }

    static Outcome assertion(Accelport port, Device device) {
        if (!device.supports(AssertionMemory.class)) {
            return Outcome.skipped("The backend cannot record device-side assertions.");
        }
        port.assertions().enable();
        LaunchShape shape = LaunchShape.grid(2).withBlock(4);
        try (KernelModule module =
                        device.loadModule(KernelImage.ofPortable(COUNT_UP).withFileName("count_up.cl"));
                DeviceStream stream = device.newStream();
                DeviceBuffer out = stream.allocate(8 * Integer.BYTES)) {
            Kernel countUp = module.assertingKernel("count_up");
            List<AssertionFailure> failures = List.of();
            try {
                stream.launch(countUp, shape, out, 7);
                stream.synchronize();
            } catch (DeviceAssertionException expected) {
                failures = expected.report().failures();
            }
            Expect.that(failures.size() == 1, "One thread should have failed, but the report has " + failures + ".");
            AssertionFailure failure = failures.get(0);
            Expect.that(
                    failure.message().equals("i < size")
                            && failure.line() == ASSERTION_LINE
                            && failure.block().equals(List.of(1, 0, 0))
                            && failure.thread().equals(List.of(3, 0, 0)),
                    "Thread 3 of block 1 should have failed in line " + ASSERTION_LINE + ", but it was " + failure);

            port.assertions().clear();
            int[] seen = new int[8];
            stream.launch(countUp, shape, out, 8);
            stream.copy(out, seen);
            Expect.that(seen[7] == 8, "After the failed assertion, a correct launch wrote " + seen[7] + " for 8.");
        }
        return Outcome.passed("It was reported with its text, line, block and thread, and the device went on working.");
    }

    /** Closes nothing, since the device may be past that. */
    static Outcome fault(Device device, Runnable beforeLaunch) {
        DeviceStream stream = device.newStream();
        Kernel stray = device.loadModule(KernelImage.ofPortable(STRAY)).kernel("stray");
        DeviceBuffer out = stream.allocate(Integer.BYTES);
        beforeLaunch.run();
        try {
            stream.launch(stray, LaunchShape.grid(1), out, 1L << 46);
            stream.synchronize();
            return Outcome.observed("The driver reported nothing.");
        } catch (AccelportException failure) {
            return Outcome.observed(failure.getClass().getSimpleName() + ": " + failure.getMessage()
                    + (device.isLost() ? " The device counts as lost." : " The device does not count as lost."));
        }
    }
}
