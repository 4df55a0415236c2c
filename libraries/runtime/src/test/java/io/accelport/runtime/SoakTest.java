package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.registry.Installation;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A server's life: concurrent requests that wait in every way, cancel, spill each other's results and see the plugin
 * swapped. {@code -Daccelport.soak.requests} sets the shorter length, and {@code -Daccelport.soak.seed} the seed.
 */
@Tag("slow")
class SoakTest extends SimulatedTest {
    private static final int REQUESTS = Integer.getInteger("accelport.soak.requests", 2000);
    private static final long SEED = Long.getLong("accelport.soak.seed", 1);
    private static final int THREADS = 4;
    private static final int REQUESTS_PER_SWAP = 200;

    /** Results that outlive their requests. Together they would overfill the device. */
    private final Queue<DeviceBuffer> results = new ArrayBlockingQueue<>(64);

    private final AtomicInteger next = new AtomicInteger();
    private final AtomicInteger served = new AtomicInteger();
    private final AtomicInteger spills = new AtomicInteger();
    private final AtomicInteger cancellations = new AtomicInteger();
    private final AtomicInteger swaps = new AtomicInteger();
    private final AtomicLong tracked = new AtomicLong();
    private final AtomicInteger mostThreads = new AtomicInteger();
    private final AtomicInteger mostDriverObjects = new AtomicInteger();
    private final AtomicLong mostPinnedBytes = new AtomicLong();
    private final ReentrantLock swapping = new ReentrantLock();
    private Installation installation;

    /** The heap is what stays; the others are the most that any request has seen so far. */
    private record Usage(long heapBytes, int threads, int driverObjects, long pinnedBytes) {}

    @ParameterizedTest
    @ValueSource(strings = {"backend:native", "backend:shared"})
    void tenTimesTheRequestsTakeNoMore(String settings) {
        sim = simulator(model -> model.capacity(48L * MIB));
        openEmpty(options -> options.settings(settings));
        installation = port.install(sim.provider("0"));
        device = port.device("sim:0");
        device.memory().history().track(entry -> tracked.incrementAndGet());
        device.memory().setSpillHandler((bytes, attempt) -> spill());

        Usage shorter = serveUntil(REQUESTS);
        Usage longer = serveUntil(10 * REQUESTS);
        System.out.printf(
                "%s: %s, then %s, with %s spills, %s cancellations and %s swaps%n",
                settings, shorter, longer, spills, cancellations, swaps);

        assertThat(served).hasValueGreaterThan(9 * REQUESTS);
        assertThat(spills).hasValueGreaterThan(REQUESTS / 50);
        assertThat(cancellations).hasValueGreaterThan(REQUESTS / 2);
        assertThat(swaps).hasValue(10 * REQUESTS / REQUESTS_PER_SWAP);
        assertThat(tracked).hasPositiveValue();
        // Each margin is for the threads' timing, and is the same for any length.
        assertThat(longer.heapBytes).isLessThanOrEqualTo(shorter.heapBytes + MIB / 2);
        assertThat(longer.threads).isLessThanOrEqualTo(shorter.threads + 64);
        assertThat(longer.driverObjects).isLessThanOrEqualTo(shorter.driverObjects + 96);
        assertThat(longer.pinnedBytes).isLessThanOrEqualTo(shorter.pinnedBytes + MIB / 2);
    }

    private Usage serveUntil(int end) {
        IntStream.range(0, THREADS)
                .mapToObj(thread -> onNewThread(() -> {
                    for (int number = take(end); number < end; number = take(end)) {
                        if (number % REQUESTS_PER_SWAP == 0) {
                            swap();
                        }
                        try {
                            serve(new Random(SEED * 1_000_003 + number));
                            served.incrementAndGet();
                        } catch (OutOfDeviceMemoryException othersTookTheSpilledMemory) {
                            // A server sheds this request, which must leave nothing behind either.
                        }
                    }
                }))
                .toList()
                .forEach(CompletableFuture::join);
        while (spill()) {
            // Until no result is left.
        }
        device.synchronize();
        DeviceMonitor monitor = port.monitors().get(0);
        Eventually.holds(() -> monitor.pendingFutures() + monitor.queuedCallbacks() + monitor.runningCallbacks() == 0);
        assertThat(monitor.hostStagingBytes()).isZero();
        assertThat(port.openHandles()).isEmpty();
        // The simulator keeps the device's bytes, and the allocator its blocks, for as long as they are cached.
        device.memory().emptyCache();
        System.gc();
        long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        return new Usage(heap, mostThreads.get(), mostDriverObjects.get(), mostPinnedBytes.get());
    }

    private int take(int end) {
        return next.getAndUpdate(number -> Math.min(end, number + 1));
    }

    private void swap() {
        swapping.lock();
        try {
            installation = installation.replaceWith(sim.provider(Integer.toString(swaps.incrementAndGet())));
        } finally {
            swapping.unlock();
        }
    }

    private boolean spill() {
        int count = 0;
        for (DeviceBuffer result; count < 16 && (result = results.poll()) != null; count++) {
            result.close();
        }
        spills.addAndGet(count > 0 ? 1 : 0);
        return count > 0;
    }

    private void serve(Random random) {
        byte[] input = bytes(1 + random.nextInt(8192), random.nextLong());
        try (DeviceStream stream = device.newStream();
                DeviceStream side = device.newStream();
                HostBuffer host = device.allocateHost(input.length);
                DeviceBuffer buffer = stream.allocate(input.length)) {
            host.write(ByteBuffer.wrap(input));
            if (random.nextBoolean()) {
                stream.copy(input, buffer);
            } else {
                stream.copy(host.asByteBuffer(), buffer);
            }
            if (random.nextInt(8) == 0) {
                DeviceBuffer result = stream.allocate(2 * MIB);
                side.copy(buffer, result);
                if (!results.offer(result)) {
                    result.close();
                }
            }
            if (random.nextInt(4) == 0) {
                cancelBehindStalledWork(stream, buffer, host);
                return;
            }
            side.waitFor(stream);
            side.copy(buffer, host);
            await(side, random);
            assertThat(host.asByteBuffer()).isEqualTo(ByteBuffer.wrap(input));
            mostThreads.accumulateAndGet(ManagementFactory.getThreadMXBean().getThreadCount(), Math::max);
            mostDriverObjects.accumulateAndGet(sim.liveEvents() + sim.liveStreams(), Math::max);
            mostPinnedBytes.accumulateAndGet(sim.pinnedBytesHeld(), Math::max);
        }
    }

    private void cancelBehindStalledWork(DeviceStream stream, DeviceBuffer buffer, HostBuffer host) {
        long handle = stream.nativeHandle();
        sim.pause(0, handle);
        try {
            stream.copy(buffer, host);
            cancellations.addAndGet(stream.completion().cancel(false) ? 1 : 0);
        } finally {
            sim.resume(0, handle);
        }
    }

    private static void await(DeviceStream stream, Random random) {
        switch (random.nextInt(4)) {
            case 0 -> stream.synchronize();
            case 1 -> stream.completion().join();
            case 2 -> stream.completion().thenRun(() -> {}).join();
            default -> {
                try (DeviceEvent event = stream.record()) {
                    while (!event.isFinished()) {
                        LockSupport.parkNanos(10_000);
                    }
                }
            }
        }
    }
}
