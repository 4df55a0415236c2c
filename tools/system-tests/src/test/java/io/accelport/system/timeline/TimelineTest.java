package io.accelport.system.timeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceGraph;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.MemoryPool;
import io.accelport.runtime.NamedRange;
import io.accelport.runtime.Registration;
import io.accelport.runtime.Timeline;
import io.accelport.spi.BadArgumentException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The timeline on the simulator, whose clock the tests move. */
class TimelineTest {
    private static final String SIM = "sim:0";
    private static final long SECOND = 1_000_000_000;

    private final AtomicLong clock = new AtomicLong(-7 * SECOND);
    private final Simulator sim =
            Simulator.builder().version("1.0").clock(clock::get).build();
    private final Accelport port = Accelport.open(
            options -> options.onlyGivenProviders().provider(sim.provider()).onLeak(leak -> {}));
    private final Device device = port.device(SIM);
    private final DeviceStream stream = device.newStream();
    private final DeviceBuffer buffer = stream.allocate(64);

    @AfterEach
    void nothingIsMisusedOrLeft() {
        sim.resumeAll();
        port.close();
        assertThat(sim.violations()).isEmpty();
        assertThat(sim.liveEvents()).isZero();
    }

    private void fill(DeviceStream on, DeviceBuffer target, long nanos) {
        on.synchronize();
        sim.beforeNext(Call.FILL, () -> {
            // The start event has been queued, and gets its time now.
            while (sim.step(0, handleOf(on))) {}
            clock.addAndGet(nanos);
        });
        on.fill(target, (byte) 1);
        on.synchronize();
    }

    private static long handleOf(DeviceStream on) {
        return Long.decode(on.toString().split(" ", -1)[1]);
    }

    @Test
    void workHasTheDevicesTimesOnOneClockAndATrackForEachStream() throws IOException {
        DeviceStream other = device.newStream();
        DeviceBuffer second = other.allocate(8);
        Timeline timeline = port.recordTimeline();
        try (NamedRange range = stream.range("step")) {
            fill(stream, buffer, 3 * SECOND);
            clock.addAndGet(500);
            fill(other, second, 1234);
        }

        Trace trace = Trace.of(timeline);
        List<JsonNode> work = trace.in(SIM);
        assertThat(work).extracting(Trace::name).containsExactly("step", "fill", "fill");
        assertThat(work).extracting(Trace::nanos).containsExactly(3 * SECOND + 1734, 3 * SECOND, 1234L);
        assertThat(Trace.start(work.get(2)) - Trace.end(work.get(1))).isEqualTo(500);
        assertThat(work.get(1).get("tid"))
                .isEqualTo(work.get(0).get("tid"))
                .isNotEqualTo(work.get(2).get("tid"));
        assertThat(work.get(1).at("/args/bytes").asLong()).isEqualTo(64);
        assertThat(Trace.start(work.get(1))).isGreaterThanOrEqualTo(Trace.start(trace.first("JVM threads", "fill")));
        assertThat(trace.fact("version")).isEqualTo(1);
        assertThat(trace.fact("untimed")).isZero();
    }

    @Test
    void memoryAndEventsAreBoundedAndAStalledStreamHoldsNobodyUp() throws IOException {
        sim.pause(0, stream.nativeHandle());
        Timeline timeline = port.recordTimeline(5000);
        for (int i = 0; i < 6000; i++) {
            stream.fill(buffer, (byte) 1);
        }
        assertThat(sim.liveEvents()).isEqualTo(2 * 4096);
        timeline.close();
        assertThat(sim.liveEvents()).as("the pool's idle events").isEqualTo(512);

        Trace trace = Trace.of(timeline);
        assertThat(trace.calls()).hasSize(5000);
        assertThat(trace.fact("untimed")).isEqualTo(5000);
        assertThat(trace.fact("dropped")).isEqualTo(timeline.dropped()).isEqualTo(1000);
    }

    @Test
    void workThatKeepsUpReusesAFewEvents() throws IOException {
        Timeline timeline = port.recordTimeline();
        for (int i = 0; i < 200; i++) {
            stream.fill(buffer, (byte) 1);
            stream.synchronize();
        }
        assertThat(sim.liveEvents()).isLessThanOrEqualTo(4);
        assertThat(Trace.of(timeline).in(SIM)).hasSize(200);
    }

    @Test
    void aClosedTimelineCostsNoDriverCallAndAnotherCanStart() throws IOException {
        Timeline first = port.recordTimeline();
        assertThatThrownBy(port::recordTimeline).hasMessageContaining("already");
        NamedRange open = stream.range("outlives its timeline");
        first.close();
        long records = sim.calls(Call.RECORD);
        open.close();
        stream.range("unseen").close();
        stream.fill(buffer, (byte) 1);
        assertThat(sim.calls(Call.RECORD)).isEqualTo(records);
        assertThat(Trace.of(first).calls()).isEmpty();

        assertThatThrownBy(() -> port.recordTimeline(0)).isInstanceOf(BadArgumentException.class);
        Timeline second = port.recordTimeline();
        first.close();
        stream.fill(buffer, (byte) 1);
        assertThat(Trace.of(second).in(SIM)).hasSize(1);
    }

    @Test
    void aCaptureRecordsNoEventAndAReplayIsOneSpan() throws IOException {
        Timeline timeline = port.recordTimeline();
        DeviceGraph graph = stream.capture(on -> {
            try (NamedRange range = on.range("inside")) {
                on.fill(buffer, (byte) 1);
                on.fill(buffer, (byte) 2);
            }
        });
        assertThat(sim.calls(Call.RECORD)).isZero();
        stream.launch(graph);

        Trace trace = Trace.of(timeline);
        assertThat(trace.calls()).extracting(Trace::name).containsExactly("capture", "inside", "graph");
        assertThat(trace.in(SIM)).extracting(Trace::name).containsExactly("graph");
    }

    @Test
    void aStreamThatNativeCodeMayBeCapturingGetsNoEvent() throws IOException {
        stream.nativeHandle();
        Timeline timeline = port.recordTimeline();
        try (MemoryPool pool = device.memory().newPool();
                Registration routing = pool.route(stream)) {
            stream.fill(buffer, (byte) 1);
            assertThat(sim.calls(Call.RECORD)).isZero();
        }
        assertThat(Trace.of(timeline).fact("untimed")).isEqualTo(1);
    }

    @Test
    void namesStayText() throws IOException, InterruptedException {
        String name = "\"},{\"x\\\n\0\u001B[2J</script>&\u2028日本\uD83D\uDE00";
        Timeline timeline = port.recordTimeline();
        Thread thread = new Thread(() -> stream.range(name).close(), name);
        thread.start();
        thread.join();
        stream.range("half \uD800").close();
        stream.range("x".repeat(1 << 20)).close();

        Trace trace = Trace.of(timeline);
        assertThat(trace.text()).matches("[ -~\n]*").doesNotContain("<", "&");
        assertThat(trace.calls()).extracting(Trace::name).containsExactly(name, "half \uFFFD", "x".repeat(256) + "...");
        assertThat(trace.events())
                .anyMatch(event -> event.at("/args/name").asText().equals(name));
    }

    @Test
    void rangesThatOverlapKeepTheirTimesAndOneMayOutliveItsStream() throws IOException {
        Timeline timeline = port.recordTimeline();
        NamedRange first = stream.range("first");
        fill(stream, buffer, 10);
        NamedRange second = stream.range("second");
        fill(stream, buffer, 20);
        first.close();
        first.close();
        fill(stream, buffer, 40);
        second.close();
        NamedRange late = stream.range("late");
        stream.close();
        late.close();

        Trace trace = Trace.of(timeline);
        List<JsonNode> pair =
                trace.in(SIM).stream().filter(event -> event.has("id2")).toList();
        assertThat(pair)
                .extracting(event -> Trace.name(event) + event.get("ph").asText())
                .containsExactly("secondb", "seconde");
        assertThat(Trace.start(pair.get(1)) - Trace.start(pair.get(0))).isEqualTo(60);
        assertThat(Trace.nanos(trace.first(SIM, "first"))).isEqualTo(30);
        assertThat(trace.fact("untimed")).isEqualTo(1);
    }

    @Test
    void aFailedCallIsMarkedAndAFailedEventFailsNoCall() throws IOException {
        Timeline timeline = port.recordTimeline();
        assertThatThrownBy(() -> stream.copy(new byte[65], buffer)).isInstanceOf(BadArgumentException.class);
        sim.failNext(Call.RECORD);
        stream.fill(buffer, (byte) 3);
        assertThat(stream.downloadBytes(buffer)).containsOnly(3);

        Trace trace = Trace.of(timeline);
        assertThat(trace.calls())
                .extracting(call -> call.at("/args/failed").asBoolean())
                .containsExactly(true, false, false);
        assertThat(trace.in(SIM)).extracting(Trace::name).containsExactly("download");
    }

    @Test
    void aLostDeviceStillGivesItsTimeline() throws IOException {
        Timeline timeline = port.recordTimeline();
        stream.fill(buffer, (byte) 1);
        sim.injectIllegalAccess(0);
        assertThat(Trace.of(timeline).calls()).extracting(Trace::name).containsExactly("fill");
    }

    @Test
    void aTimelineHoldsUpNoDrainAndKeepsTheOldBackendsTimes() throws IOException {
        Timeline timeline = port.recordTimeline();
        stream.fill(buffer, (byte) 1);
        port.install(Simulator.builder().version("2.0").handover(false).build().provider());
        buffer.close();
        stream.close();
        assertThat(port.drains()).isEmpty();
        device.defaultStream().upload(new byte[3]).close();
        port.close();

        Trace trace = Trace.of(timeline);
        assertThat(trace.in(SIM)).extracting(Trace::name).containsExactly("fill", "upload");
        assertThat(trace.calls()).extracting(Trace::name).contains("sim replaced", "sim departed");
    }

    @Test
    void threadsRecordThroughHandoversAndLoseNothing() throws IOException {
        Timeline timeline = port.recordTimeline();
        List<CompletableFuture<Void>> workers = IntStream.range(0, 3)
                .mapToObj(
                        unused -> CompletableFuture.runAsync(this::fillOnNewStreams, task -> new Thread(task).start()))
                .toList();
        for (int version = 2; version < 12; version++) {
            port.install(sim.provider(version + ".0"));
            Trace.of(timeline);
        }
        workers.forEach(CompletableFuture::join);

        Trace trace = Trace.of(timeline);
        assertThat(trace.in(SIM)).hasSize(300);
        assertThat(trace.calls())
                .filteredOn(call -> Trace.name(call).equals("sim handed over"))
                .hasSize(10);
    }

    private void fillOnNewStreams() {
        for (int i = 0; i < 100; i++) {
            try (DeviceStream own = device.newStream();
                    DeviceBuffer target = own.allocate(8)) {
                own.fill(target, (byte) 1);
            }
        }
    }
}
