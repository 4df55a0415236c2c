package io.accelport.plugin.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Futures that host functions complete, on the fake driver. */
@Tag("jdk25")
class SignalTest {
    private final DriverDouble driver = DriverDouble.of(Vendor.CUDA);

    static Stream<String> bindings() {
        return Runtime.version().feature() >= 22 ? Stream.of("jna", "foreign") : Stream.of("jna");
    }

    @AfterEach
    void close() {
        driver.close();
    }

    private Accelport open(String signals) {
        return Accelport.open(options -> options.onlyGivenProviders()
                .provider(new CudaProvider())
                .onLeak(leak -> {})
                .backendOption("cuda", "host_functions", signals)
                .backendOption("cuda", "library", driver.library().toString()));
    }

    private CompletableFuture<Void> pausedWork(Accelport port) {
        DeviceStream stream = port.device("cuda:0").newStream();
        driver.pauseStream(stream.nativeHandle());
        stream.fill(stream.allocate(8), (byte) 1);
        return stream.completion();
    }

    @ParameterizedTest
    @MethodSource("bindings")
    void aSignalWaitsForItsOwnEventAndNoOther(String binding) {
        Map<String, String> options = Map.of("library", driver.library().toString(), "binding", binding);
        try (Backend backend = new CudaProvider().open(BackendContext.of(options))) {
            long token = backend.devices().bind(0);
            StreamProvider streams = backend.streams();
            long event = streams.createEvent(0, false);
            List<Long> paused = new ArrayList<>();
            List<CompletableFuture<Boolean>> signals = new ArrayList<>();
            for (int i = 0; i < 2; i++) {
                long stream = streams.createStream(0, StreamPriority.NORMAL);
                driver.pauseStream(stream);
                CompletableFuture<Boolean> signal = new CompletableFuture<>();
                assertThat(streams.signalWhenFinished(0, streams.record(0, event, stream), () -> signal.complete(true)))
                        .isTrue();
                paused.add(stream);
                signals.add(signal);
            }

            driver.resumeStream(paused.get(1));
            signals.get(1).join();
            assertThat(signals.get(0)).isNotDone();
            driver.resume();
            signals.get(0).join();

            streams.synchronizeDevice(0);
            paused.forEach(stream -> streams.destroyStream(0, stream));
            streams.destroyEvent(0, event);
            backend.devices().restore(token);
        }
        driver.assertClean();
    }

    @Test
    void futuresBeyondTheSideStreamsArePolledAndAllOutlastASwap() {
        try (Accelport port = open("true")) {
            List<CompletableFuture<Void>> futures =
                    Stream.generate(() -> pausedWork(port)).limit(10).toList();
            assertThat(driver.calls("cuLaunchHostFunc")).isEqualTo(4);
            assertThat(driver.calls("cuStreamCreateWithPriority")).isEqualTo(14);

            port.promote(port.install(new CudaProvider()).status());
            driver.resume();
            futures.forEach(CompletableFuture::join);
        }
        driver.assertClean();
    }

    @Test
    void aFutureFailsWhenItsDeviceIsLostAndNeverSignals() {
        try (Accelport port = open("true")) {
            CompletableFuture<Void> future = pausedWork(port);
            driver.loseDevice(0);
            driver.resume();

            assertThatThrownBy(future::join).hasCauseInstanceOf(DeviceLostException.class);
        }
    }

    @Test
    void aFutureIsPolledIfTheDriverRefusesTheHostFunction() {
        driver.failAlways("cuLaunchHostFunc", 801);
        try (Accelport port = open("true")) {
            CompletableFuture<Void> future = pausedWork(port);
            driver.resume();
            future.join();
        }
        assertThat(driver.calls("cuLaunchHostFunc")).isEqualTo(1);
        driver.assertClean();
    }

    @Test
    void theOptionTurnsSignalsOff() {
        try (Accelport port = open("false")) {
            CompletableFuture<Void> future = pausedWork(port);
            driver.resume();
            future.join();
        }
        assertThat(driver.calls("cuLaunchHostFunc")).isZero();
    }
}
