package io.accelport.cli.check;

import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceEvent;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.HostBuffer;
import io.accelport.runtime.KernelModule;
import io.accelport.spi.DriverException;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletionException;

/** Passes random bytes from one stream to another, and compares what arrives with what the host worked out. */
final class Workload {
    /** Odd, and small enough for the allocator's small segments, so that a tiny device passes too. */
    private static final int BYTES = (1 << 19) + 13;

    /** Later rounds run in recycled blocks. */
    private static final int ROUNDS = 4;

    private static final int KERNEL_BLOCKS = 64;

    private final Device device;
    private final Random random = new Random(BYTES);

    private Workload(Device device) {
        this.device = device;
    }

    /** Throws if a call fails or a byte is wrong. */
    static void run(Device device) {
        Workload workload = new Workload(device);
        try (DeviceStream producer = device.newStream();
                DeviceStream consumer = device.newStream(StreamPriority.HIGH)) {
            for (int round = 0; round < ROUNDS; round++) {
                workload.round(producer, consumer);
            }
            selfTestImage(device).ifPresent(image -> workload.kernel(producer, image));
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
        device.memory().emptyCache();
    }

    private void round(DeviceStream producer, DeviceStream consumer) {
        byte[] expected = new byte[BYTES];
        random.nextBytes(expected);
        int fillFrom = random.nextInt(BYTES / 2);
        int fillLength = 1 + random.nextInt(BYTES / 2);
        byte fill = (byte) random.nextInt();
        try (DeviceBuffer source = producer.allocate(BYTES);
                DeviceBuffer target = consumer.allocate(BYTES);
                HostBuffer result = device.allocateHost(BYTES)) {
            // A first use waits by itself. Getting it over with leaves the ordering to the event.
            consumer.recordUse(source);
            producer.copy(expected, source);
            producer.fill(source.slice(fillFrom, fillLength), fill);
            try (DeviceEvent produced = producer.record()) {
                consumer.waitFor(produced);
            }
            consumer.copy(source, target);
            consumer.copy(target, result);
            consumer.completion().join();

            Arrays.fill(expected, fillFrom, fillFrom + fillLength, fill);
            byte[] seen = new byte[BYTES];
            result.read(ByteBuffer.wrap(seen));
            verify("a copy across two streams", expected, seen);
        }
    }

    static Optional<KernelImage> selfTestImage(Device device) {
        return device.supports(Kernels.class)
                ? device.withCapability(Kernels.class, Kernels::selfTestImage)
                : Optional.empty();
    }

    private void kernel(DeviceStream stream, KernelImage image) {
        byte[] expected = new byte[BYTES];
        random.nextBytes(expected);
        byte[] seen = new byte[BYTES];
        try (KernelModule module = device.loadModule(image);
                DeviceBuffer buffer = stream.allocate(BYTES)) {
            stream.copy(expected, buffer);
            // The first and last bytes are left out, to see that the kernel stays inside its range.
            stream.launch(
                    module.kernel(Kernels.SELF_TEST_KERNEL),
                    LaunchShape.grid(KERNEL_BLOCKS),
                    buffer.slice(1, BYTES - 2),
                    BYTES - 2L);
            stream.copy(buffer, seen);
        }
        for (int i = 1; i < BYTES - 1; i++) {
            expected[i] = (byte) ~expected[i];
        }
        verify("a kernel", expected, seen);
    }

    private void verify(String what, byte[] expected, byte[] seen) {
        int at = Arrays.mismatch(expected, seen);
        if (at >= 0) {
            throw new DriverException(String.format(
                    "%s gave wrong bytes after %s: byte %d of %d is 0x%02x, and should be 0x%02x.",
                    device, what, at, expected.length, seen[at], expected[at]));
        }
    }
}
