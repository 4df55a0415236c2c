package io.accelport.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.registry.BackendEvent;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AccelportMetricsTest {
    private final Simulator sim =
            Simulator.builder().devices(2).capacity(100 << 20).build();
    private final Accelport port = Accelport.open(
            options -> options.onlyGivenProviders().provider(sim.provider("1")).onLeak(leak -> {}));
    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final AccelportMetrics metrics = new AccelportMetrics(port);
    private final BlockingQueue<BackendEvent> events = new LinkedBlockingQueue<>();

    @BeforeEach
    void bind() {
        metrics.bindTo(registry);
        metrics.bindTo(registry);
        // Listeners hear in order, so the binder has heard whatever this one has.
        port.onBackendEvent(events::add);
    }

    @AfterEach
    void close() {
        port.close();
    }

    private void await(BackendEvent.Kind kind) throws InterruptedException {
        BackendEvent event = events.take();
        while (event.kind() != kind) {
            event = events.take();
        }
    }

    private DeviceBuffer allocate(long bytes) {
        return port.device("sim:0").defaultStream().allocate(bytes);
    }

    private double value(String name) {
        return registry.get("accelport." + name)
                .tag("device", "sim:0")
                .meter()
                .measure()
                .iterator()
                .next()
                .getValue();
    }

    private double changes(String kind) {
        return registry.get("accelport.backend.changes")
                .tag("kind", kind)
                .counter()
                .count();
    }

    private void scrape() {
        registry.forEachMeter(meter ->
                meter.measure().forEach(sample -> assertThat(sample.getValue()).isNotNaN()));
    }

    private long driverCalls() {
        return Arrays.stream(Call.values()).mapToLong(sim::calls).sum();
    }

    @Test
    void scrapingLoadsNoDriverCallsNoneAndOpensNoDevice() throws InterruptedException {
        assertThat(registry.getMeters()).isEmpty();
        assertThat(driverCalls()).isZero();

        allocate(1000);
        await(BackendEvent.Kind.ARRIVED);
        long calls = driverCalls();
        scrape();

        assertThat(driverCalls()).isEqualTo(calls);
        assertThat(sim.openedDevices()).containsExactly(0);
        assertThat(registry.get("accelport.memory.reserved")
                        .tag("device", "sim:1")
                        .gauge()
                        .value())
                .isZero();
        assertThat(value("memory.requested")).isEqualTo(1000);
        assertThat(value("memory.allocated")).isEqualTo(1024);
        assertThat(value("memory.reserved")).isEqualTo((double) sim.bytesHeld(0));
    }

    @Test
    void showsWhatTheRuntimeBounds() throws InterruptedException {
        Device device = port.device("sim:0");
        await(BackendEvent.Kind.ARRIVED);
        device.memory().setBudget(8 << 20);
        DeviceStream stalled = device.newStream();
        DeviceStream finished = device.newStream();
        sim.pause(0, stalled.nativeHandle());
        stalled.copy(new byte[1024], stalled.allocate(1024));
        CompletableFuture<Void> future = stalled.completion();
        assertThat(finished.tryAllocate(64 << 20)).isEmpty();
        device.allocateHost(4096).close();
        finished.close();
        stalled.close();

        assertThat(value("memory.budget")).isEqualTo(8 << 20);
        assertThat(value("allocation.refusals")).isEqualTo(1);
        assertThat(value("streams")).isEqualTo(2);
        assertThat(value("streams.idle")).isEqualTo(1);
        assertThat(value("streams.draining")).isEqualTo(1);
        assertThat(value("events")).isEqualTo(sim.liveEvents()).isPositive();
        assertThat(value("futures.pending")).isEqualTo(1);
        assertThat(value("history.undelivered") + value("history.dropped")).isZero();
        assertThat(onlyGauge("host.staging")).isEqualTo(1024);
        assertThat(onlyGauge("host.cached")).isEqualTo(4096);
        assertThat(onlyGauge("host.reserved")).isEqualTo((double) sim.pinnedBytesHeld());
        assertThat(onlyGauge("host.budget")).isEqualTo((double) Long.MAX_VALUE);

        CompletableFuture<Double> inStage = future.thenApply(done -> onlyGauge("callbacks.running"));
        CountDownLatch ran = new CountDownLatch(1);
        var unused = inStage.thenRun(ran::countDown);
        sim.resumeAll();
        ran.await();
        assertThat(inStage.join()).isPositive();
        assertThat(onlyGauge("callbacks.queued")).isZero();
    }

    private double onlyGauge(String name) {
        assertThat(registry.get("accelport." + name).gauges()).hasSize(1);
        return registry.get("accelport." + name).gauge().value();
    }

    @Test
    void aHandoverCountsNothingTwice() throws InterruptedException {
        allocate(512);
        port.install(sim.provider("2"));
        await(BackendEvent.Kind.HANDED_OVER);

        assertThat(value("memory.allocated")).isEqualTo(512);
        assertThat(value("allocations")).isEqualTo(1);
        assertThat(changes("handed_over")).isEqualTo(1);
    }

    @Test
    void bothBackendsCountDuringADrainAndTotalsOutliveIt() throws InterruptedException {
        DeviceBuffer old = allocate(512);
        await(BackendEvent.Kind.ARRIVED);
        Simulator successor = Simulator.builder().version("2").handover(false).build();
        port.install(successor.provider());
        await(BackendEvent.Kind.REPLACED);
        long binds = successor.calls(Call.BIND);
        scrape();
        assertThat(successor.calls(Call.BIND)).isEqualTo(binds);

        allocate(1024);
        assertThat(value("memory.allocated")).isEqualTo(1536);
        assertThat(value("device.draining")).isEqualTo(1);

        old.close();
        await(BackendEvent.Kind.DEPARTED);
        assertThat(value("memory.allocated")).isEqualTo(1024);
        assertThat(value("device.draining")).isZero();
        assertThat(value("allocations")).isEqualTo(2);
        assertThat(value("driver.frees")).isEqualTo(1);
    }

    @Test
    void failuresShowAndSurviveAResetOfTheStatistics() throws InterruptedException {
        assertThatThrownBy(() -> allocate(200 << 20)).isInstanceOf(OutOfDeviceMemoryException.class);
        await(BackendEvent.Kind.ARRIVED);
        assertThat(value("allocation.failures")).isEqualTo(1);
        port.device("sim:0").memory().resetAccumulatedStats();
        assertThat(value("allocation.failures")).isEqualTo(1);

        assertThat(value("device.lost")).isZero();
        sim.injectIllegalAccess(0);
        assertThatThrownBy(port.device("sim:0")::synchronize).isInstanceOf(DeviceLostException.class);
        assertThat(value("device.lost")).isEqualTo(1);
        scrape();
    }

    @Test
    void aLateBindingSeesWhatIsThereAndClosingRemovesEveryMeter() {
        allocate(512);
        MeterRegistry late = new SimpleMeterRegistry();
        metrics.bindTo(late);
        assertThat(late.get("accelport.memory.allocated")
                        .tag("device", "sim:0")
                        .gauge()
                        .value())
                .isEqualTo(512);

        metrics.close();
        port.install(sim.provider("2"));
        port.close();
        assertThat(registry.getMeters()).isEmpty();
        assertThat(late.getMeters()).isEmpty();
    }
}
