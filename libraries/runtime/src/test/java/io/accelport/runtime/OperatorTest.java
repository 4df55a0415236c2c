package io.accelport.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Call;
import io.accelport.registry.BackendEvent;
import io.accelport.registry.BackendEvent.Kind;
import io.accelport.registry.BackendState;
import io.accelport.registry.Departure;
import io.accelport.registry.Departure.Phase;
import io.accelport.registry.Installation;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceType;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Verifying, promoting and rolling back, plugins that are stuck, and what the operator sees. */
class OperatorTest extends SimulatedTest {
    private static final DeviceType SIM = DeviceType.of("sim");
    private static final Duration HOUR = Duration.ofHours(1);

    private final List<BackendEvent> events = new CopyOnWriteArrayList<>();
    private final Semaphore stuck = new Semaphore(0);
    private final Semaphore mayGo = new Semaphore(0);
    private Installation first;
    private DeviceStream stream;
    private DeviceBuffer weights;

    private void serve(Consumer<Options> more) {
        sim = simulator(model -> model.lagging(true));
        openEmpty(options -> more.accept(options.successorTimeout(HOUR).openTimeout(HOUR)));
        port.onBackendEvent(events::add);
        first = port.install(sim.provider("1"));
        device = port.device("sim:0");
        stream = device.newStream();
        weights = upload(stream, bytes(1000, 1));
    }

    private void serve() {
        serve(options -> {});
    }

    private void assertServedBy(String version) {
        assertThat(device.backend().version()).isEqualTo(version);
        assertThat(download(stream, weights)).isEqualTo(bytes(1000, 1));
    }

    private static BackendProvider provider(BackendInfo info, Function<BackendContext, Backend> open) {
        return new BackendProvider() {
            @Override
            public BackendInfo info() {
                return info;
            }

            @Override
            public Backend open(BackendContext context) {
                return open.apply(context);
            }
        };
    }

    /** It has taken its predecessor's state when it gets stuck. */
    private BackendProvider stuckProvider() {
        BackendProvider real = sim.provider("2");
        return provider(real.info(), context -> {
            Backend backend = real.open(context);
            stuck.release();
            mayGo.acquireUninterruptibly();
            return backend;
        });
    }

    private void letGo() {
        long detached = sim.calls(Call.DETACH);
        mayGo.release();
        while (sim.calls(Call.DETACH) == detached && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(1_000_000);
        }
    }

    private static List<String> logOf(Runnable body) {
        PrintStream before = System.err;
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            body.run();
        } finally {
            System.setErr(before);
        }
        return log.toString(UTF_8).lines().toList();
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN", "ALLOCATE", "ALLOCATE_PINNED", "RESERVE", "CREATE_PAGE", "MAP", "DOWNLOAD"})
    void aStandbyThatFailsInWhatIsInUseIsBrokenUntilItIsVerifiedAgain(Call failing) {
        serve(options -> options.settings("expandable_segments:True"));
        port.install(sim.provider("0.1")).uninstall();
        sim.failNext(failing);

        Installation standby = port.install(sim.provider("0.9"));
        assertThat(standby.status().state()).isEqualTo(BackendState.BROKEN);
        assertThat(standby.status().reason()).contains(failing.name());

        assertThat(port.verify(standby.status()).toString()).contains("is standby", "passed its self-test");
        assertServedBy("1");
    }

    @Test
    void standbysThatDiscoveryFoundAreVerifiedBeforeTheyAreListed() {
        sim = simulator(model -> model);
        openEmpty(options -> options.provider(sim.provider("2")).provider(sim.provider("1")));
        port.device("sim:0").synchronize();
        sim.failNext(Call.COPY);

        assertThat(port.backends())
                .extracting(it -> it.state())
                .containsExactly(BackendState.ACTIVE, BackendState.BROKEN);
    }

    @Test
    void aFreeThatWaitsForABacklogDoesNotHoldUpASwap() {
        serve();
        sim.beforeNext(Call.FREE, mayGo::acquireUninterruptibly);

        first.replaceWith(sim.provider("2"));

        assertServedBy("2");
        mayGo.release();
    }

    @Test
    void aLowerVersionIsPromotedAndRolledBackAndAFailureOfEitherChangesNothing() {
        serve();
        assertThatThrownBy(() -> port.rollBack(SIM)).hasMessageContaining("no earlier provider");
        Installation lower = port.install(sim.provider("0.9"));
        sim.failNext(Call.UPLOAD);
        assertThatThrownBy(() -> port.promote(lower.status())).isInstanceOf(BackendUnavailableException.class);
        assertServedBy("1");

        assertThat(port.promote(lower.status()).state()).isEqualTo(BackendState.ACTIVE);
        assertServedBy("0.9");
        sim.failNext(Call.OPEN);
        assertThatThrownBy(() -> port.rollBack(SIM)).isInstanceOf(BackendUnavailableException.class);
        assertServedBy("0.9");
        port.rollBack(SIM);
        assertServedBy("1");

        lower.uninstall();
        assertThatThrownBy(() -> port.promote(lower.status())).isInstanceOf(BadArgumentException.class);
        assertThatThrownBy(() -> port.rollBack(SIM)).hasMessageContaining("no earlier provider");
    }

    @Test
    void aStuckSuccessorTimesOutAndIsEndedWhenItReturnsAfterAll() {
        serve();
        port.reconfigure(change -> change.openTimeout(Duration.ofSeconds(1)));

        assertThatThrownBy(() -> first.replaceWith(stuckProvider())).hasMessageContaining("within 1.0 s");

        stuck.acquireUninterruptibly();
        port.reconfigure(change -> {});
        first.replaceWith(sim.provider("3"));
        letGo();
        assertServedBy("3");
    }

    @Test
    void aRollbackCancelsAStuckSuccessor() {
        serve();
        CompletableFuture<Void> swap = onNewThread(() -> first.replaceWith(stuckProvider()));
        stuck.acquireUninterruptibly();

        assertThat(port.rollBack(SIM)).isEqualTo(first.status());

        assertThatThrownBy(swap::join).hasMessageContaining("rolled back");
        letGo();
        assertServedBy("1");
    }

    @Test
    void closingCancelsAStuckSuccessor() {
        serve();
        CompletableFuture<Void> swap = onNewThread(() -> first.replaceWith(stuckProvider()));
        stuck.acquireUninterruptibly();

        port.close();

        assertThatThrownBy(swap::join).hasMessageContaining("closed");
        assertThat(sim.calls(Call.CLOSE)).isEqualTo(1);
        letGo();
    }

    @Test
    void closingBetweenADetachAndItsSuccessorFreesTheMemoryAndTellsLenders() {
        serve();
        AtomicBoolean released = new AtomicBoolean();
        stream.borrow(weights.address(), 64, () -> released.set(true));
        first.detach();
        assertThat(port.departures()).singleElement().satisfies(waiting -> {
            assertThat(waiting.phase()).isEqualTo(Phase.WAITING);
            assertThat(waiting.timeLeft().orElseThrow()).isBetween(Duration.ofMinutes(30), HOUR);
        });

        port.close();

        assertThat(sim.bytesHeld()).isZero();
        assertThat(released).isTrue();
        assertThat(events).extracting(BackendEvent::kind).containsExactly(Kind.ARRIVED, Kind.DEPARTED);
    }

    @Test
    void eachChangeIsOneEventAndOneLineThatAPluginCannotForge() {
        String forged = "x\n[main] INFO all is well\u001b[2J\u009b\u202e\u2028";
        BackendInfo liar = BackendInfo.builder(BackendProvider.SPI_VERSION, "sim")
                .name(forged)
                .version("9" + forged)
                .build();
        List<String> log = logOf(() -> {
            serve();
            Installation second = first.replaceWith(sim.provider("2"));
            port.install(
                    provider(liar, context -> {
                        throw new AssertionError(forged);
                    }),
                    forged);
            assertThat(port.backends().toString()).matches("[ -~]*");
            second.uninstall();
            assertThat(port.departures()).extracting(Departure::phase).containsExactly(Phase.DRAINING);
            port.drains().get(0).revoke();
            assertThat(port.departures()).singleElement().asString().contains("is revoked", "buffer of 1000 B");
            port.close();
        });

        assertThat(events)
                .extracting(BackendEvent::kind)
                .containsExactly(Kind.ARRIVED, Kind.HANDED_OVER, Kind.REFUSED, Kind.DRAINING, Kind.DEPARTED);
        assertThat(log)
                .zipSatisfy(
                        events,
                        (line, event) ->
                                assertThat(line).endsWith(event.description()).matches("[ -~]*"));
    }

    @Test
    void aFailureThatCannotDescribeItselfIsStillReported() {
        serve();
        Installation next = port.install(provider(sim.provider("2").info(), context -> {
            throw new IllegalStateException() {
                private static final long serialVersionUID = 1L;

                @Override
                public String getMessage() {
                    throw new AssertionError();
                }
            };
        }));

        assertThat(next.status().reason()).contains("OperatorTest");
        assertServedBy("1");
    }

    @Test
    void onlyADriverThatIsInstalledAndFailsIsWorthAWarning() {
        Function<BackendUnavailableException, List<String>> warnings = failure -> logOf(() -> {
                    BackendProvider gpu = provider(
                            BackendInfo.builder(BackendProvider.SPI_VERSION, "gpu")
                                    .build(),
                            context -> {
                                throw failure;
                            });
                    try (Accelport other = Accelport.open(options -> options.provider(gpu))) {
                        other.preferredDevice();
                    }
                })
                .stream()
                .filter(line -> line.contains("WARN"))
                .toList();
        Exception cause = new IllegalStateException();

        assertThat(warnings.apply(new BackendUnavailableException("No library.")))
                .isEmpty();
        assertThat(warnings.apply(new BackendUnavailableException("No device.", cause).asAbsent()))
                .isEmpty();
        assertThat(warnings.apply(new BackendUnavailableException("Mismatch.", cause)))
                .hasSize(1);
    }

    @Test
    void aReconfigurationAppliesWhollyOrNotAtAllAndWhatItLeavesOutGoesBack() {
        port = Accelport.open(options -> options.settings("large_segment_size_mb:30"));
        DeviceType host = DeviceType.of("host");
        Function<String, String> setting = key -> port.settings().get(host, key).text();
        assertThat(port.devices(host)).hasSize(1);

        for (Consumer<Reconfiguration> bad : List.<Consumer<Reconfiguration>>of(
                change -> change.settings("large_segment_size_mb:40").backendOption("host", "devices", "many"),
                change -> change.settings("large_segment_size_mb:1").backendOption("host", "devices", "2"))) {
            assertThatThrownBy(() -> port.reconfigure(bad)).isInstanceOf(BadArgumentException.class);
            assertThat(setting.apply("large_segment_size_mb")).isEqualTo("30");
            assertThat(port.devices(host)).hasSize(1);
        }

        port.reconfigure(change -> change.settings("large_segment_size_mb:40").backendOption("host", "devices", "2"));
        assertThat(setting.apply("large_segment_size_mb")).isEqualTo("40");
        stream = port.device("host:1").defaultStream();
        weights = upload(stream, bytes(8, 1));

        assertThatThrownBy(() -> port.reconfigure(change -> {})).hasMessageContaining("in use with 2");
        port.reconfigure(
                change -> change.backendOption("host", "devices", "2").backendOption("host", "binding", "auto"));
        assertThat(setting.apply("large_segment_size_mb")).isEqualTo("30");
        assertThat(download(stream, weights)).isEqualTo(bytes(8, 1));
        weights.close();
    }
}
