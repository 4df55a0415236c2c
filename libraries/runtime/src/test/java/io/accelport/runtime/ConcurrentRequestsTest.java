package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests on several threads share little memory, on a device that runs their work as late as it may. */
class ConcurrentRequestsTest extends SimulatedTest {
    private static final int REQUESTS = Integer.getInteger("accelport.requests", 100);
    private static final int MARK = 64;

    private final AtomicInteger served = new AtomicInteger();

    @ParameterizedTest
    @ValueSource(strings = {"", "backend:shared", "backend:shared,expandable_segments:True", "backend:stitched"})
    void noRequestSeesAnothersBytes(String settings) {
        open(model -> model.capacity(100L * MIB).lagging(true), options -> options.settings(settings));

        IntStream.rangeClosed(1, 3)
                .mapToObj(seed -> onNewThread(() -> serve(seed)))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(served.get()).isGreaterThan(REQUESTS);
        device.memory().emptyCache();
        assertThat(sim.bytesHeld()).isZero();
    }

    private void serve(int seed) {
        Random random = new Random(seed);
        for (int i = 0; i < REQUESTS; i++) {
            try (DeviceStream stream = device.newStream();
                    DeviceBuffer seen = stream.allocate(MARK)) {
                byte mark = (byte) (seed + 4 * i);
                int bytes = MARK + random.nextInt(random.nextBoolean() ? MIB : 24 * MIB);
                try (DeviceBuffer scratch = stream.allocate(bytes)) {
                    stream.fill(scratch.slice(0, MARK), mark);
                    stream.copy(scratch.slice(0, MARK), seen);
                }
                if (random.nextInt(20) == 0) {
                    device.memory().emptyCache();
                }
                // The others are cancelled, and leave their work queued.
                if (random.nextInt(4) > 0) {
                    assertThat(download(stream, seen)).containsOnly(mark);
                    served.incrementAndGet();
                }
            } catch (OutOfDeviceMemoryException full) {
                // The other threads' buffers may be in the way.
            }
        }
    }
}
