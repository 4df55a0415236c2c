package io.accelport.plugin.hip;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.doubles.HsaStandIn;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.Handover;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.kernel.Graphs;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the streams and events of AMD's runtime need help, for {@link AmdRuntimeTest}. */
class AmdStreamCases {
    private static final int THREADS = 6;
    private static final int BYTES = 4096;

    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    private final Backend backend = open(Map.of());
    private final StreamProvider streams = backend.streams();
    private final long token = backend.devices().bind(0);
    private final long address = backend.memory().allocate(0, BYTES);
    private final long stream = streams.createStream(0, StreamPriority.NORMAL);
    private final long event = streams.createEvent(0, false);

    @AfterEach
    void close() throws InterruptedException {
        HsaStandIn.holdKernels(false);
        threads.shutdown();
        assertThat(threads.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        streams.synchronizeDevice(0);
        streams.destroyEvent(0, event);
        streams.destroyStream(0, stream);
        backend.memory().free(0, address, BYTES);
        backend.devices().restore(token);
        backend.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"event", "stream", "device"})
    void aThreadThatWaitsHoldsUpNoOtherThreadsCalls(String awaited) throws Exception {
        long other = streams.createStream(0, StreamPriority.NORMAL);
        HsaStandIn.holdKernels(true);
        fill(stream);
        streams.record(0, event, stream);
        Future<?> waiter = threads.submit(() -> await(awaited));
        assertThatThrownBy(() -> waiter.get(200, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);

        Future<Boolean> finished = threads.submit(() -> {
            backend.devices().bind(0);
            streams.waitFor(0, other, event);
            fill(stream);
            return streams.isFinished(0, event) || streams.isIdle(0, stream);
        });

        assertThat(finished.get(20, TimeUnit.SECONDS)).isFalse();
        HsaStandIn.holdKernels(false);
        waiter.get();
        streams.synchronizeStream(0, other);
        streams.destroyStream(0, other);
    }

    @ParameterizedTest
    @ValueSource(strings = {"event", "stream", "device", "poll"})
    @SuppressWarnings("ThreadPriorityCheck") // Yielding lets a late thread queue its marker between two queries.
    void aFinishedStreamStaysIdleWhileOtherThreadsStillAsk(String awaited) throws Exception {
        AtomicInteger rounds = new AtomicInteger();
        CyclicBarrier queued = new CyclicBarrier(THREADS, () -> {
            fill(stream);
            // The runtime decides on a marker in another way after a record.
            if (rounds.incrementAndGet() % 2 == 0 || awaited.equals("event")) {
                streams.record(0, event, stream);
            }
        });
        Set<Integer> busyRounds = ConcurrentHashMap.newKeySet();
        Callable<Object> asking = () -> {
            for (int round = 0; round < 1000; round++) {
                queued.await();
                await(awaited);
                for (int query = 0; query < 10; query++) {
                    if (!streams.isIdle(0, stream)) {
                        busyRounds.add(round);
                    }
                    Thread.yield();
                }
            }
            return busyRounds;
        };

        for (Future<Object> asked : threads.invokeAll(Collections.nCopies(THREADS, asking))) {
            asked.get();
        }
        // A thread may lose its core for longer than its turn. Without turns, one or two rounds in a hundred are busy.
        assertThat(busyRounds).hasSizeLessThan(5);
    }

    @Test
    void aStreamsEndIsForgottenIfAnEarlierReleaseMayHaveRecordedItsEventAgain() {
        Backend first = open(Map.of());
        Handover handover = first.capability(Handover.class).orElseThrow();
        long ended = first.streams().createStream(0, StreamPriority.NORMAL);
        first.streams().record(0, event, ended);
        first.streams().destroyStream(0, ended);
        Map<String, Map<String, Object>> state = Map.of(handover.domain(), handover.state());
        handover.detach();
        // This backend shares nothing with the others, and so records as an earlier release would.
        HsaStandIn.holdKernels(true);
        fill(stream);
        streams.record(0, event, stream);

        try (Backend later = open(state)) {
            boolean finished = later.streams().isFinished(0, event);
            HsaStandIn.holdKernels(false);
            assertThat(finished).isFalse();
        }
    }

    /** The runtime looks at whatever now lies where the event's stream was. A capture there makes that visible. */
    @Test
    void anEventOfADestroyedStreamIsFinishedAndLeavesLaterStreamsAlone() {
        Graphs graphs = backend.capability(Graphs.class).orElseThrow();
        List<Long> ended = new ArrayList<>();
        List<Long> events = new ArrayList<>();
        long later = streams.createStream(0, StreamPriority.NORMAL);
        while (!ended.contains(later)) {
            assertThat(ended).as("streams before an address comes again").hasSizeLessThan(500);
            fill(later);
            events.add(streams.record(0, streams.createEvent(0, false), later));
            streams.synchronizeStream(0, later);
            streams.destroyStream(0, later);
            ended.add(later);
            later = streams.createStream(0, StreamPriority.NORMAL);
        }

        graphs.beginCapture(0, later);
        fill(later);
        for (long old : events) {
            assertThat(streams.isFinished(0, old)).isTrue();
            streams.synchronizeEvent(0, old);
            streams.waitFor(0, stream, old);
            streams.signalWhenFinished(0, old, () -> {});
        }
        graphs.destroyGraph(0, graphs.endCapture(0, later));

        streams.destroyStream(0, later);
        long reused = events.get(0);
        HsaStandIn.holdKernels(true);
        fill(stream);
        assertThat(streams.isFinished(0, streams.record(0, reused, stream))).isFalse();
        events.forEach(old -> streams.destroyEvent(0, old));
    }

    private static Backend open(Map<String, Map<String, Object>> predecessors) {
        return new HipProvider().open(new BackendContext() {
            @Override
            public Optional<String> option(String name) {
                return name.equals("library") ? Optional.of(System.getenv("ACCELPORT_HIP_LIBRARY")) : Optional.empty();
            }

            @Override
            public Optional<Map<String, Object>> predecessorState(String domain) {
                return Optional.ofNullable(predecessors.get(domain));
            }
        });
    }

    private void fill(long on) {
        backend.memory().fill(0, on, address, BYTES, (byte) 1);
    }

    private void await(String awaited) {
        backend.devices().bind(0);
        switch (awaited) {
            case "event" -> streams.synchronizeEvent(0, event);
            case "stream" -> streams.synchronizeStream(0, stream);
            case "device" -> streams.synchronizeDevice(0);
            default -> {
                while (!streams.isIdle(0, stream)) {
                    LockSupport.parkNanos(1000);
                }
            }
        }
    }
}
