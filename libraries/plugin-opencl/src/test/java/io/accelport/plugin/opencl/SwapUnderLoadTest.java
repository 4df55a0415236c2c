package io.accelport.plugin.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.registry.Installation;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SwapUnderLoadTest {
    private static final int SWAPS = Integer.getInteger("accelport.swaps", 20);
    private static final int THREADS = 4;

    @ParameterizedTest
    @MethodSource(Pocl.BINDINGS)
    void callersNoticeNoSwapBesideOrInPlace(String binding) throws Exception {
        Pocl.require();
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        AtomicBoolean swapping = new AtomicBoolean(true);
        try (Accelport port =
                Accelport.open(options -> options.onlyGivenProviders().backendOption("opencl", "binding", binding))) {
            Installation plugin = port.install(new OpenClProvider());
            CountDownLatch ready = new CountDownLatch(THREADS);
            List<Future<?>> callers = new ArrayList<>();
            for (int i = 0; i < THREADS; i++) {
                Device device = port.devices().get(i % port.devices().size());
                Random random = new Random(i);
                callers.add(threads.submit(() -> serve(device, random, ready, swapping)));
            }
            ready.await();
            for (int swap = 0; swap < SWAPS; swap++) {
                if (swap % 2 == 0) {
                    plugin = plugin.replaceWith(new OpenClProvider());
                } else {
                    plugin.detach();
                    plugin = port.install(new OpenClProvider());
                }
                assertThat(port.drains()).as("backends that were not adopted").isEmpty();
            }
            swapping.set(false);
            for (Future<?> caller : callers) {
                caller.get();
            }
        } finally {
            swapping.set(false);
            threads.shutdown();
        }
    }

    private static void serve(Device device, Random random, CountDownLatch ready, AtomicBoolean swapping) {
        byte[] expected = new byte[1 << 16];
        byte[] found = new byte[expected.length];
        random.nextBytes(expected);
        try (DeviceStream home = device.newStream();
                DeviceBuffer weights = home.allocate(expected.length)) {
            home.copy(expected, weights);
            home.synchronize();
            ready.countDown();
            boolean last;
            do {
                last = !swapping.get();
                try (DeviceStream stream = device.newStream();
                        DeviceBuffer copy = stream.allocate(expected.length)) {
                    stream.fill(copy, (byte) 0);
                    stream.copy(weights, copy);
                    stream.copy(copy, found);
                }
                assertThat(found).isEqualTo(expected);
                device.memory().emptyCache();
            } while (!last);
        }
    }
}
