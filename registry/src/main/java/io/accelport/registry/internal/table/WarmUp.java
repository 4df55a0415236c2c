package io.accelport.registry.internal.table;

import io.accelport.registry.internal.discovery.Pacing;
import io.accelport.spi.AccelportException;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamProvider;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Repeats the calls of a request on a successor that has passed its self-test, while its predecessor still serves. The JVM
 * then links and compiles the new code for this thread. A request that set the compiler off would often lose its core to it.
 */
final class WarmUp {
    /** HotSpot first compiles a method at its 256th call. */
    private static final int ROUNDS = 300;

    private static final int BYTES = 64;
    private static final Duration LONGEST = Duration.ofMillis(50);

    /** A warm-up counts towards the open timeout, so it takes at most this part of it. */
    private static final int TIMEOUT_DIVISOR = 10;

    private final OpenBackend backend;
    private final int device;
    private final long stream;
    private final List<Runnable> work = new ArrayList<>();

    WarmUp(OpenBackend backend, int device, long stream) {
        this.backend = backend;
        this.device = device;
        this.stream = stream;
    }

    void addCopies(HostRegion host, long address) {
        AllocatorHooks memory = backend.memory();
        add(() -> {
            memory.upload(device, stream, host.slice(0, BYTES), address);
            memory.copy(device, stream, address, address + BYTES, BYTES);
            memory.download(device, stream, address + BYTES, host.slice(BYTES, BYTES));
        });
    }

    /** Adds work that queues on the stream. */
    void add(Runnable queue) {
        work.add(queue);
    }

    /** Makes at least one round. */
    void run(Duration openTimeout, BooleanSupplier givenUp) {
        long limit = Math.min(LONGEST.toNanos(), openTimeout.toNanos() / TIMEOUT_DIVISOR);
        long start = System.nanoTime();
        for (int i = 0; i < ROUNDS && (i == 0 || System.nanoTime() - start < limit) && !givenUp.getAsBoolean(); i++) {
            Pacing.restIfDue();
            long token = backend.devices().bind(device);
            try {
                round(backend.streams());
            } finally {
                backend.devices().restore(token);
            }
        }
    }

    private void askForSignal(StreamProvider streams, long event) {
        try {
            streams.signalWhenFinished(device, event, () -> {});
        } catch (AccelportException refused) {
            // The core polls then, so this is no reason to refuse the plugin.
        }
    }

    private void round(StreamProvider streams) {
        work.forEach(Runnable::run);
        long event = streams.createEvent(device, false);
        try {
            event = streams.record(device, event, stream);
            streams.synchronizeEvent(device, event);
            streams.isFinished(device, event);
            askForSignal(streams, event);
            streams.waitFor(device, stream, event);
            streams.synchronizeStream(device, stream);
            streams.isIdle(device, stream);
        } finally {
            streams.destroyEvent(device, event);
        }
    }
}
