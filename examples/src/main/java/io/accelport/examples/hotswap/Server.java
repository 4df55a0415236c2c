package io.accelport.examples.hotswap;

import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Keeps weights on a device and answers requests from them, checking every byte. It knows nothing of swaps. */
final class Server implements AutoCloseable {
    private static final int LAYER_LONGS = (1 << 20) / Long.BYTES;
    private static final int REQUEST_LONGS = 512;

    private final Device device;
    private final long restNanos;
    private final List<Layer> layers = new ArrayList<>();
    private final List<Thread> workers = new ArrayList<>();
    private final AtomicLong requests = new AtomicLong();
    private final AtomicLong failures = new AtomicLong();
    private final AtomicLong slowestNanos = new AtomicLong();
    private final AtomicReference<@Nullable String> firstFailure = new AtomicReference<>();
    private volatile @Nullable Histogram timing;
    private volatile boolean stopping;

    private record Layer(int number, DeviceBuffer weights, long address) {
        long[] expected(int from, int count) {
            long[] values = new long[count];
            Arrays.setAll(values, i -> ((long) number * LAYER_LONGS + from + i + 1) * 0x9E3779B97F4A7C15L);
            return values;
        }
    }

    /** Loads the weights, a MiB to a layer. A worker rests for the given time after each request. */
    Server(Device device, int layerCount, long restNanos) {
        this.device = device;
        this.restNanos = restNanos;
        DeviceStream stream = device.defaultStream();
        for (int number = 0; number < layerCount; number++) {
            DeviceBuffer weights = stream.allocate((long) LAYER_LONGS * Long.BYTES);
            Layer layer = new Layer(number, weights, weights.address());
            layers.add(layer);
            stream.copy(layer.expected(0, LAYER_LONGS), weights);
            stream.synchronize();
        }
    }

    void start(int threads) {
        for (int i = 0; i < threads; i++) {
            SplittableRandom random = new SplittableRandom(i);
            Thread worker = new Thread(() -> serve(random), "server-" + i);
            workers.add(worker);
            worker.start();
        }
    }

    private void serve(SplittableRandom random) {
        while (!stopping) {
            Histogram times = timing;
            long start = System.nanoTime();
            attempt(() -> answer(random));
            long nanos = System.nanoTime() - start;
            slowestNanos.accumulateAndGet(nanos, Math::max);
            if (times != null) {
                times.add(nanos);
            }
            requests.incrementAndGet();
            LockSupport.parkNanos(restNanos);
        }
    }

    /** The reply is the request's own numbers and then some weights, both by way of new device memory. */
    private void answer(SplittableRandom random) {
        Layer layer = layers.get(random.nextInt(layers.size()));
        int from = random.nextInt(LAYER_LONGS - REQUEST_LONGS);
        int half = REQUEST_LONGS * Long.BYTES;
        long[] request = random.longs(REQUEST_LONGS).toArray();
        long[] reply = new long[2 * REQUEST_LONGS];
        try (DeviceStream stream = device.newStream();
                DeviceBuffer work = stream.allocate(2L * half)) {
            stream.copy(request, work);
            stream.copy(layer.weights().slice((long) from * Long.BYTES, half), work.slice(half, half));
            if (random.nextBoolean()) {
                // Futures must outlast a swap too, and keep no retired plugin loaded.
                stream.completion().join();
            }
            stream.copy(work, reply);
        }
        require(Arrays.equals(reply, 0, REQUEST_LONGS, request, 0, REQUEST_LONGS), "a request came back changed");
        require(
                Arrays.equals(
                        reply, REQUEST_LONGS, reply.length, layer.expected(from, REQUEST_LONGS), 0, REQUEST_LONGS),
                "a reply had wrong weights");
    }

    /** Counts the time of each request that starts from now on; null ends that. */
    void timeRequests(@Nullable Histogram times) {
        timing = times;
    }

    /** Waits until each worker could have finished the request that it was in, and returns the slowest since last time. */
    long slowestRequestNanos() {
        long enough = requests.get() + 2L * workers.size();
        while (requests.get() < enough) {
            LockSupport.parkNanos(100_000);
        }
        return slowestNanos.getAndSet(0);
    }

    /** Stops the workers, and reads all the weights back. */
    void stopAndVerify() throws InterruptedException {
        stopping = true;
        for (Thread worker : workers) {
            worker.join();
        }
        long[] seen = new long[LAYER_LONGS];
        for (Layer layer : layers) {
            attempt(() -> {
                device.defaultStream().copy(layer.weights(), seen);
                require(Arrays.equals(seen, layer.expected(0, LAYER_LONGS)), "the weights have changed");
                require(layer.weights().address() == layer.address(), "the weights have moved");
            });
        }
    }

    long requests() {
        return requests.get();
    }

    long failures() {
        return failures.get();
    }

    private void attempt(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | LinkageError e) {
            failures.incrementAndGet();
            if (firstFailure.compareAndSet(null, e.toString())) {
                System.err.println("The first failure: " + e);
            }
        }
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException(otherwise);
        }
    }

    @Override
    public void close() {
        stopping = true;
        layers.forEach(layer -> layer.weights().close());
    }
}
