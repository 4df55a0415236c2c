package io.accelport.transport.collective;

import static io.accelport.transport.Node.assertFails;
import static io.accelport.transport.Node.bytesOf;
import static io.accelport.transport.Node.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.runtime.DeviceSlice;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Reduction;
import io.accelport.transport.Node;
import io.accelport.transport.Tensor;
import io.accelport.transport.TransportException.Reason;
import io.accelport.transport.internal.wire.Futures;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranks are threads here, on streams that run as late as they may. The system tests use processes. */
class CommunicatorTest {
    @TempDir
    Path folder;

    private interface Rank {
        void run(Node node, DeviceStream stream, Communicator ranks) throws Exception;
    }

    private static void together(int size, IntConsumer rank) {
        List<CompletableFuture<Void>> all = IntStream.range(0, size)
                .mapToObj(it -> CompletableFuture.runAsync(() -> rank.accept(it), task -> new Thread(task).start()))
                .toList();
        // A rank that fails may leave the others waiting for it for good.
        CompletableFuture<Void> outcome = CompletableFuture.allOf(all.toArray(CompletableFuture<?>[]::new));
        all.forEach(one -> one.exceptionally(failure -> {
            outcome.completeExceptionally(failure);
            return null;
        }));
        Futures.join(outcome);
    }

    private void onRanks(int size, Rank body) {
        onRanks(size, Rendezvous.inFolder(folder), Duration.ofMinutes(2), body);
    }

    private static void onRanks(int size, Rendezvous rendezvous, Duration patience, Rank body) {
        onRanks(size, rendezvous, o -> o.operationTimeout(patience), body);
    }

    private static void onRanks(int size, Rendezvous rendezvous, Consumer<CommunicatorOptions> options, Rank body) {
        together(size, rank -> {
            try (Node node = new Node(Simulator.builder().lagging(true).build());
                    Communicator ranks = Communicator.join(
                            node.port, node.device("sim:0"), "a/job", size, rank, rendezvous, options)) {
                body.run(node, node.device("sim:0").defaultStream(), ranks);
            } catch (Exception e) {
                throw new AssertionError("rank " + rank, e);
            }
        });
    }

    private static float[] valuesOf(int rank, int count) {
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = (float) Math.sin(i * 7.0 + rank) * (1 << (rank * 4));
        }
        return values;
    }

    private static float[] sequentialSum(int size, int count) {
        float[] sum = valuesOf(0, count);
        for (int rank = 1; rank < size; rank++) {
            float[] next = valuesOf(rank, count);
            IntStream.range(0, count).forEach(i -> sum[i] += next[i]);
        }
        return sum;
    }

    private static Tensor floats(Node node, DeviceStream stream, float[] values) {
        DeviceSlice buffer = node.own(stream.allocate(4L * values.length));
        stream.copy(values, buffer);
        return Tensor.of(buffer, ElementType.FLOAT32, values.length);
    }

    private static boolean holds(DeviceStream stream, Tensor tensor, float[] expected) {
        float[] values = new float[expected.length];
        stream.copy(tensor.data(), values);
        return Arrays.equals(values, expected);
    }

    @Test
    void anAllReduceGivesTheBitsOfASequentialSumAtAnyLength() {
        onRanks(3, (node, stream, ranks) -> {
            for (int count : new int[] {0, 1, 2, 1000, 1_100_003}) {
                Tensor tensor = floats(node, stream, valuesOf(ranks.rank(), count));
                ranks.allReduce(stream, tensor, tensor, Reduction.SUM);
                assertThat(holds(stream, tensor, sequentialSum(3, count)))
                        .as("count %d", count)
                        .isTrue();
            }
        });
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void withoutRankOrderEveryRankAndEveryRunGetTheSameBits() {
        Map<Integer, Set<FloatBuffer>> results = new ConcurrentHashMap<>();
        onRanks(5, Rendezvous.inFolder(folder), CommunicatorOptions::withoutRankOrder, (node, stream, ranks) -> {
            for (int count : new int[] {0, 3, 1000, 1000, 1_100_003}) {
                Tensor tensor = floats(node, stream, valuesOf(ranks.rank(), count));
                ranks.allReduce(stream, tensor, tensor, Reduction.SUM);
                float[] got = new float[count];
                stream.copy(tensor.data(), got);
                results.computeIfAbsent(count, unused -> ConcurrentHashMap.newKeySet())
                        .add(FloatBuffer.wrap(got));
            }
        });

        results.forEach((count, distinct) -> {
            assertThat(distinct.size()).isOne();
            FloatBuffer got = distinct.iterator().next();
            float[] inOrder = sequentialSum(5, count);
            assertThat(IntStream.range(0, count).allMatch(i -> Math.abs(got.get(i) - inOrder[i]) < 0.02))
                    .isTrue();
        });
        assertThat(results.get(1000)).doesNotContain(FloatBuffer.wrap(sequentialSum(5, 1000)));
    }

    @Test
    void anAllToAllGivesEachRankItsPartOfEverySource() {
        onRanks(4, (node, stream, ranks) -> {
            for (int each : new int[] {0, 1, 300_001}) {
                Tensor source = floats(node, stream, valuesOf(ranks.rank(), 4 * each));
                Tensor target = floats(node, stream, new float[4 * each]);
                ranks.allToAll(stream, source, target);
                float[] expected = new float[4 * each];
                for (int from = 0; from < 4; from++) {
                    System.arraycopy(
                            valuesOf(from, (ranks.rank() + 1) * each),
                            ranks.rank() * each,
                            expected,
                            from * each,
                            each);
                }
                assertThat(holds(stream, target, expected)).isTrue();
            }
            Tensor four = floats(node, stream, new float[4]);
            Tensor five = floats(node, stream, new float[5]);
            Tensor reversed = Tensor.strided(five.data(), ElementType.FLOAT32, new long[] {4}, new long[] {-1});
            assertThatThrownBy(() -> ranks.allToAll(stream, four, four)).hasMessageContaining("overlaps");
            assertThatThrownBy(() -> ranks.allToAll(stream, five, five)).hasMessageContaining("4 ranks divide");
            assertThatThrownBy(() -> ranks.allToAll(stream, four, reversed)).hasMessageContaining("contiguous");
            ranks.broadcast(stream, four, 3);
            ranks.barrier(stream);
        });
    }

    @Test
    void ranksThatWouldWaitForDifferentPeersStillFindThatTheyDisagree() {
        Set<String> failures = ConcurrentHashMap.newKeySet();
        onRanks(4, (node, stream, ranks) -> {
            Tensor tensor = floats(node, stream, new float[1]);
            failures.add(catchThrowable(() -> {
                        ranks.broadcast(stream, tensor, (ranks.rank() + 1) % 4);
                        ranks.barrier(stream);
                    })
                    .getMessage());
        });
        assertThat(failures).anyMatch(message -> message.contains("disagree"));
    }

    @Test
    void anInterruptEndsACallThatWaitsForItsOwnStream() {
        onRanks(1, (node, stream, ranks) -> {
            Tensor tensor = floats(node, stream, new float[1]);
            CompletableFuture<Boolean> unblock = new CompletableFuture<>();
            node.sim.beforeNext(Call.SYNCHRONIZE_STREAM, unblock::join);
            Thread.currentThread().interrupt();
            Throwable failure = catchThrowable(() -> ranks.allReduce(stream, tensor, tensor, Reduction.SUM));
            assertThat(Thread.interrupted()).isTrue();
            unblock.complete(true);
            assertFails(failure, Reason.CLOSED, "Interrupted", "the work on");
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anInterruptOrClosingAccelportEndsARendezvous(boolean closing) throws Exception {
        Rendezvous overTcp = Rendezvous.atAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        CompletableFuture<Thread> meeting = new CompletableFuture<>();
        Rendezvous watched = (name, size, rank, card, timeout) -> {
            meeting.complete(Thread.currentThread());
            return overTcp.exchange(name, size, rank, card, timeout);
        };
        try (Node node = new Node()) {
            CompletableFuture<Throwable> failure = CompletableFuture.supplyAsync(
                    () -> catchThrowable(() -> Communicator.join(
                            node.port,
                            node.device("sim:0"),
                            "job",
                            2,
                            0,
                            watched,
                            o -> o.joinTimeout(Duration.ofHours(1)))),
                    task -> new Thread(task).start());
            Thread waiting = meeting.join();
            if (closing) {
                node.port.close();
            } else {
                waiting.interrupt();
            }
            assertThat(failure.join()).hasMessageContaining(closing ? "Accelport was closed" : "Interrupted");
        }
    }

    @Test
    void aReduceScatterAndAnAllGatherInPlaceMakeAnAllReduce() {
        int each = 600_001;
        onRanks(2, (node, stream, ranks) -> {
            Tensor all = floats(node, stream, valuesOf(ranks.rank(), 2 * each));
            Tensor own = Tensor.of(all.data().slice(4L * each * ranks.rank(), 4L * each), ElementType.FLOAT32, each);
            ranks.reduceScatter(stream, all, own, Reduction.SUM);
            ranks.allGather(stream, own, all);
            assertThat(holds(stream, all, sequentialSum(2, 2 * each))).isTrue();
        });
    }

    @Test
    void aBroadcastAndASendCarryMoreThanOnePieceAfterMeetingOverTcp() throws IOException {
        byte[] data = randomBytes(4_500_001);
        onRanks(3, Rendezvous.atAddress(freeAddress()), Duration.ofMinutes(2), (node, stream, ranks) -> {
            Tensor tensor = node.tensor("sim:0", ranks.rank() == 2 ? data : new byte[data.length]);
            if (ranks.rank() == 2) {
                ranks.send(stream, tensor, 1);
            } else if (ranks.rank() == 1) {
                ranks.receive(stream, tensor, 2);
            }
            ranks.broadcast(stream, tensor, 1);
            ranks.barrier(stream);
            assertThat(Arrays.mismatch(bytesOf(tensor), data)).isEqualTo(-1);
        });
    }

    @Test
    void twoOfThreeRanksExchangeTensorsOfAnyLengthThoughBothSendFirst() {
        int[][] counts = {{1_000_003, 0, 5}, {7, 400_001}};
        onRanks(3, (node, stream, ranks) -> {
            int rank = ranks.rank();
            if (rank < 2) {
                List<Tensor> targets = IntStream.of(counts[1 - rank])
                        .mapToObj(count -> floats(node, stream, new float[count]))
                        .toList();
                ranks.exchange(stream, pair -> {
                    IntStream.of(counts[rank])
                            .forEach(it -> pair.send(floats(node, stream, valuesOf(rank, it)), 1 - rank));
                    targets.forEach(target -> pair.receive(target, 1 - rank));
                });
                for (int i = 0; i < targets.size(); i++) {
                    assertThat(holds(stream, targets.get(i), valuesOf(1 - rank, counts[1 - rank][i])))
                            .isTrue();
                }
            }
            ranks.barrier(stream);
        });
    }

    @Test
    void anExchangeWithABadPartIsRefusedWholeAndTheCommunicatorGoesOn() {
        onRanks(2, (node, stream, ranks) -> {
            int peer = 1 - ranks.rank();
            Tensor four = floats(node, stream, new float[4]);
            Tensor last = Tensor.of(four.data().slice(12, 4), ElementType.FLOAT32, 1);

            assertThatThrownBy(() ->
                            ranks.exchange(stream, it -> it.send(four, peer).receive(last, peer)))
                    .hasMessageContaining("overlaps");
            assertThatThrownBy(() ->
                            ranks.exchange(stream, it -> it.send(last, peer).receive(four, peer)))
                    .hasMessageContaining("overlaps");
            assertThatThrownBy(() ->
                            ranks.exchange(stream, it -> it.send(four, peer).send(four, 2)))
                    .hasMessageContaining("no rank 2");
            ranks.exchange(stream, nothing -> {});
            ranks.barrier(stream);
        });
    }

    @Test
    void aBadArgumentIsRefusedAndTheCommunicatorGoesOn() {
        onRanks(1, (node, stream, ranks) -> {
            Tensor four = floats(node, stream, new float[] {1, 2, 3, 4});
            Tensor low = Tensor.of(four.data().slice(0, 8), ElementType.FLOAT32, 2);
            Tensor middle = Tensor.of(four.data().slice(4, 8), ElementType.FLOAT32, 2);
            Tensor crooked = Tensor.of(four.data().slice(1, 4), ElementType.FLOAT32);

            assertThatThrownBy(() -> ranks.allGather(stream, low, four)).hasMessageContaining("needs 2 elements");
            assertThatThrownBy(() -> ranks.allReduce(stream, low, middle, Reduction.SUM))
                    .hasMessageContaining("overlap");
            assertThatThrownBy(() -> ranks.broadcast(stream, crooked, 0)).hasMessageContaining("not aligned");
            assertThatThrownBy(() -> ranks.broadcast(stream, four, 1)).hasMessageContaining("no rank 1");
            assertThatThrownBy(() -> ranks.send(stream, four, 0)).hasMessageContaining("own peer");
            assertThatThrownBy(() -> ranks.barrier(node.stream("host:0"))).isInstanceOf(BadArgumentException.class);

            ranks.allReduce(stream, four, four, Reduction.AVERAGE);
            assertThat(holds(stream, four, new float[] {1, 2, 3, 4})).isTrue();
            ranks.close();
            assertThatThrownBy(() -> ranks.barrier(stream)).hasMessageContaining("has been closed");
        });
    }

    @Test
    void ranksThatDisagreeAboutAnOperationSaySo() {
        CompletableFuture<Throwable> mismatch = new CompletableFuture<>();
        onRanks(2, (node, stream, ranks) -> {
            Tensor tensor = floats(node, stream, new float[1 + ranks.rank()]);
            Throwable failure = catchThrowable(() -> ranks.allReduce(stream, tensor, tensor, Reduction.MAX));
            if (failure.getMessage().contains("disagree")) {
                mismatch.complete(failure);
            }
            assertThatThrownBy(() -> ranks.barrier(stream)).hasMessageContaining("has failed");
        });
        assertFails(mismatch.getNow(null), Reason.MISMATCH, "allReduce MAX of 1 FLOAT32", "allReduce MAX of 2 FLOAT32");
    }

    @Test
    void aRankThatLeavesFailsOneThatWaitsEvenWhileAThirdIsSlow() {
        CompletableFuture<Throwable> failure = new CompletableFuture<>();
        onRanks(3, (node, stream, ranks) -> {
            if (ranks.rank() == 0) {
                failure.complete(catchThrowable(() -> ranks.barrier(stream)));
            } else if (ranks.rank() == 1) {
                failure.join();
            }
        });
        assertFails(failure.join(), Reason.CONNECTION, "lost rank 2");
    }

    @Test
    void aRankThatNeverCallsIsNamedAtTheTimeout() {
        CompletableFuture<Throwable> failure = new CompletableFuture<>();
        onRanks(2, Rendezvous.inFolder(folder), Duration.ofMillis(50), (node, stream, ranks) -> {
            if (ranks.rank() == 0) {
                failure.complete(catchThrowable(() -> ranks.barrier(stream)));
            }
            failure.join();
        });
        assertFails(failure.join(), Reason.TIMEOUT, "ranks [1]", "barrier");
    }

    @Test
    void noRankClearsUpItsCardBeforeASlowOneHasThemAll() {
        Rendezvous real = Rendezvous.inFolder(folder);
        CompletableFuture<Boolean> someoneLeft = new CompletableFuture<>();
        List<String> steps = new CopyOnWriteArrayList<>();
        Rendezvous slowForRankZero = new Rendezvous() {
            @Override
            public List<String> exchange(String name, int worldSize, int rank, String card, Duration timeout) {
                List<String> cards = real.exchange(name, worldSize, rank, card, timeout);
                if (rank == 0) {
                    // Only gives a fault the time to show.
                    someoneLeft.completeOnTimeout(false, 1, TimeUnit.SECONDS).join();
                }
                steps.add("has the cards");
                return cards;
            }

            @Override
            public void leave(String name, int rank) {
                steps.add("leaves");
                someoneLeft.complete(true);
            }
        };

        onRanks(2, slowForRankZero, Duration.ofMinutes(2), (node, stream, ranks) -> {});

        assertThat(steps).containsExactly("has the cards", "has the cards", "leaves", "leaves");
    }

    @Test
    void aRendezvousNamesWhoDidNotCome() throws IOException {
        Duration brief = Duration.ofMillis(50);
        Rendezvous tcp = Rendezvous.atAddress(freeAddress());
        for (Rendezvous rendezvous : List.of(Rendezvous.inFolder(folder), tcp)) {
            assertFails(
                    catchThrowable(() -> rendezvous.exchange("job", 3, 0, "", brief)), Reason.TIMEOUT, "[1, 2]", "job");
        }
    }

    @Test
    void filesThatACrashedRunLeftAreNotTakenForRanks() throws IOException {
        Rendezvous rendezvous = Rendezvous.inFolder(folder);
        together(2, rank -> rendezvous.exchange("job", 2, rank, "old", Duration.ofMinutes(1)));
        assertThat(Files.readString(folder.resolve("job.rank1"))).endsWith("old");

        assertFails(
                catchThrowable(() -> rendezvous.exchange("job", 2, 0, "new", Duration.ofMillis(50))),
                Reason.TIMEOUT,
                "[1]");
        together(
                2,
                rank -> assertThat(rendezvous.exchange("job", 2, rank, "new " + rank, Duration.ofMinutes(1)))
                        .containsExactly("new 0", "new 1"));
    }

    private static InetSocketAddress freeAddress() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return (InetSocketAddress) socket.getLocalSocketAddress();
        }
    }
}
