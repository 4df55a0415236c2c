package io.accelport.prove;

import io.accelport.registry.Installation;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Options;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Replaces the plugin, beside itself and in place by turns, while threads use memory that it allocated. */
final class SwapStep {
    private static final int SWAPS = 100;
    private static final int THREADS = 4;
    private static final int BYTES = 1 << 20;

    private final Semaphore served = new Semaphore(0);
    private volatile boolean swapping = true;

    private SwapStep() {}

    static Outcome run(String type) throws InterruptedException, ExecutionException {
        return new SwapStep().swap(type);
    }

    private Outcome swap(String type) throws InterruptedException, ExecutionException {
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try (Accelport port = Accelport.open(Options::onlyGivenProviders)) {
            Installation plugin = port.install(DeviceStep.provider(type));
            Device device = port.device(type + ":0");
            List<Future<Integer>> callers = new ArrayList<>();
            for (int i = 0; i < THREADS; i++) {
                Random random = new Random(i);
                callers.add(threads.submit(() -> serve(device, random)));
            }
            for (int swap = 0; swap < SWAPS; swap++) {
                awaitRequests(callers);
                if (swap % 2 == 0) {
                    plugin = plugin.replaceWith(DeviceStep.provider(type));
                } else {
                    plugin.detach();
                    plugin = port.install(DeviceStep.provider(type));
                }
                Expect.that(
                        port.drains().isEmpty(), "The successor in swap " + (swap + 1) + " did not adopt the handles.");
            }
            swapping = false;
            int requests = 0;
            for (Future<Integer> caller : callers) {
                requests += caller.get();
            }
            return Outcome.passed(SWAPS + " swaps, during which " + THREADS + " threads served " + requests
                    + " verified requests without a failure.");
        } finally {
            swapping = false;
            threads.shutdown();
        }
    }

    /** Makes sure that there is load between any two swaps, and throws what a caller has failed with. */
    private void awaitRequests(List<Future<Integer>> callers) throws InterruptedException, ExecutionException {
        served.drainPermits();
        while (!served.tryAcquire(THREADS, 100, TimeUnit.MILLISECONDS)) {
            for (Future<Integer> caller : callers) {
                if (caller.isDone()) {
                    caller.get();
                }
            }
        }
    }

    private int serve(Device device, Random random) {
        byte[] expected = new byte[BYTES];
        byte[] seen = new byte[BYTES];
        random.nextBytes(expected);
        int requests = 0;
        try (DeviceStream stream = device.newStream();
                DeviceBuffer weights = stream.allocate(BYTES)) {
            stream.copy(expected, weights);
            boolean last;
            do {
                last = !swapping;
                try (DeviceBuffer copy = stream.allocate(BYTES)) {
                    stream.fill(copy, (byte) 0);
                    stream.copy(weights, copy);
                    stream.copy(copy, seen);
                }
                Expect.same("A request during the swaps", expected, seen);
                // Successors must also free what their predecessors allocated.
                if (++requests % 16 == 0) {
                    device.memory().emptyCache();
                }
                served.release();
            } while (!last);
        }
        return requests;
    }
}
