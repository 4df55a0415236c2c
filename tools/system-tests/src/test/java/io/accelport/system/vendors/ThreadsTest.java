package io.accelport.system.vendors;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.doubles.DriverDouble;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.Guard;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every driver keeps the current device for each OS thread, and the fake drivers log a call that reaches a wrong one. */
@Tag("jdk25")
class ThreadsTest {
    private static final int DEVICES = 4;
    private static final int TASKS = 1000;

    @ParameterizedTest
    @MethodSource(Plugin.ALL)
    void aBufferIsMadeUsedClosedAndReleasedByThreadsThatNeverChoseADevice(Plugin plugin) throws Exception {
        try (DriverDouble driver = DriverDouble.of(plugin.vendor())) {
            try (Accelport port = plugin.open(driver)) {
                Device device = plugin.device(port, 1);
                DeviceBuffer buffer = onNewThread(() -> device.defaultStream().allocate(12));
                assertThat(driver.deviceOf(buffer.address())).isOne();

                int[] copied = onNewThread(() -> {
                    try (buffer) {
                        return roundTrip(device.defaultStream(), buffer, 1, 2, 3);
                    }
                });
                onNewThread(Executors.callable(() -> device.memory().emptyCache()));

                assertThat(copied).containsExactly(1, 2, 3);
                assertThat(driver.usedBytes(1)).isZero();
                assertThat(driver.isOpen(0)).isFalse();
            }
            driver.assertClean();
        }
    }

    @ParameterizedTest
    @MethodSource(Plugin.ALL)
    @EnabledForJreRange(minVersion = 21, disabledReason = "Virtual threads need Java 21.")
    void virtualThreadsThatSleepInsideTheirGuardsNeverReachAWrongDevice(Plugin plugin) throws Exception {
        sleepInsideGuards(plugin, (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null));
    }

    @ParameterizedTest
    @MethodSource(Plugin.ALL)
    void poolThreadsThatServeEveryDeviceInTurnNeverReachAWrongOne(Plugin plugin) throws Exception {
        sleepInsideGuards(plugin, Executors.newFixedThreadPool(7));
    }

    private static void sleepInsideGuards(Plugin plugin, ExecutorService threads) throws Exception {
        try (DriverDouble driver =
                DriverDouble.builder(plugin.vendor()).devices(DEVICES).build()) {
            try (Accelport port = plugin.open(driver)) {
                List<Callable<Object>> tasks = IntStream.range(0, TASKS)
                        .<Callable<Object>>mapToObj(
                                task -> () -> work(port, plugin.device(port, task % DEVICES), driver, task))
                        .toList();
                for (Future<Object> result : threads.invokeAll(tasks)) {
                    result.get();
                }
            }
            driver.assertClean();
        } finally {
            threads.shutdown();
        }
    }

    private static Object work(Accelport port, Device device, DriverDouble driver, int task)
            throws InterruptedException {
        try (Guard guard = device.guard()) {
            Thread.sleep(1); // Lets the thread move to another carrier; no verdict rests on it.
            DeviceStream stream = port.currentDevice().orElseThrow().currentStream();
            try (DeviceBuffer buffer = stream.allocate(4)) {
                Thread.sleep(1);
                assertThat(roundTrip(stream, buffer, task)).containsExactly(task);
                return assertThat(driver.deviceOf(buffer.address())).isEqualTo(task % DEVICES);
            }
        }
    }

    private static int[] roundTrip(DeviceStream stream, DeviceBuffer buffer, int... values) {
        int[] result = new int[values.length];
        stream.copy(values, buffer);
        stream.copy(buffer, result);
        return result;
    }

    private static <T> T onNewThread(Callable<T> work) throws Exception {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task.get();
    }
}
