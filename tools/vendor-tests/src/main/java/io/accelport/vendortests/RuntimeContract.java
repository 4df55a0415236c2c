package io.accelport.vendortests;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.doubles.DriverDouble;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Guard;
import io.accelport.runtime.HostBuffer;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

/** Faults that other libraries have, tried through the public API. */
public interface RuntimeContract extends PluginUnderTest {
    private Accelport port(DriverDouble driver) {
        return Accelport.open(options -> options.onlyGivenProviders()
                .provider(provider())
                .backendOption(vendor().type(), "library", driver.library().toString()));
    }

    @Test
    default void aFreshThreadCopiesAndClosesWhatAnotherAllocated() {
        try (DriverDouble driver = DriverDouble.of(vendor())) {
            try (Accelport port = port(driver)) {
                Device device = port.device(vendor().type() + ":1");
                DeviceBuffer buffer = device.defaultStream().allocate(4);
                byte[] back = new byte[4];
                CompletableFuture.runAsync(
                                () -> {
                                    device.defaultStream().copy(new byte[] {1, 2, 3, 4}, buffer);
                                    device.defaultStream().copy(buffer, back);
                                    buffer.close();
                                    device.memory().emptyCache();
                                },
                                task -> new Thread(task).start())
                        .join();
                assertThat(back).containsExactly(1, 2, 3, 4);
                assertThat(driver.usedBytes(1)).isZero();
                assertThat(driver.isOpen(0)).isFalse();
            }
            driver.assertClean();
        }
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21, disabledReason = "Virtual threads need Java 21.")
    default void virtualThreadsThatSleepInTheirGuardsReachTheirOwnDevices() throws Exception {
        ExecutorService threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        try (DriverDouble driver = DriverDouble.builder(vendor()).devices(4).build()) {
            try (Accelport port = port(driver)) {
                List<Callable<Integer>> tasks = IntStream.range(0, 1000)
                        .<Callable<Integer>>mapToObj(
                                i -> () -> deviceReached(driver, port.device(vendor().type() + ":" + i % 4)))
                        .toList();
                List<Future<Integer>> reached = threads.invokeAll(tasks);
                for (int i = 0; i < reached.size(); i++) {
                    assertThat(reached.get(i).get()).isEqualTo(i % 4);
                }
            } finally {
                threads.shutdown();
            }
            driver.assertClean();
        }
    }

    private static int deviceReached(DriverDouble driver, Device device) throws InterruptedException {
        try (Guard guard = device.guard()) {
            Thread.sleep(1);
            try (DeviceBuffer buffer = device.defaultStream().allocate(1 << 20)) {
                Thread.sleep(1);
                device.defaultStream().fill(buffer.slice(0, 1), (byte) 1);
                return driver.deviceOf(buffer.address());
            }
        }
    }

    @Test
    default void emptyingTheCacheLetsAQueuedCopyFinishFirst() {
        try (DriverDouble driver = DriverDouble.of(vendor())) {
            try (Accelport port = port(driver)) {
                Device device = port.device(vendor().type() + ":0");
                try (DeviceStream stream = device.newStream();
                        HostBuffer host = device.allocateHost(3)) {
                    DeviceBuffer buffer = stream.allocate(3);
                    stream.copy(new byte[] {7, 8, 9}, buffer);
                    stream.synchronize();
                    driver.pauseStream(stream.nativeHandle());
                    stream.copy(buffer, host);
                    buffer.close();

                    CompletableFuture<Void> emptied = CompletableFuture.runAsync(device.memory()::emptyCache);
                    assertThat(driver.awaitBlockedCaller(60_000)).isTrue();
                    assertThat(driver.usedBytes(0)).isPositive();
                    driver.resume();
                    emptied.join();

                    assertThat(driver.usedBytes(0)).isZero();
                    byte[] copied = new byte[3];
                    host.asByteBuffer().get(copied);
                    assertThat(copied).containsExactly(7, 8, 9);
                }
            }
            driver.assertClean();
        }
    }
}
