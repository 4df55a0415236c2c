package io.accelport.transport.pipe;

import static io.accelport.transport.Node.failureOf;
import static io.accelport.transport.Node.messageOf;
import static io.accelport.transport.Node.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.spi.ElementType;
import io.accelport.transport.DeviceMap;
import io.accelport.transport.Message;
import io.accelport.transport.Node;
import io.accelport.transport.Tensor;
import io.accelport.transport.TransportException;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SharedMemoryTest {
    /** Two backends on one simulator share memory as two processes on one driver do. */
    private final Simulator driver = Simulator.builder().build();

    @AutoClose
    private final Node left = new Node(driver);

    @AutoClose
    private final Node right = new Node(driver);

    private Link sharing() {
        return Link.between(left, PipeOptions::shareMemory, right, PipeOptions::shareMemory);
    }

    /** Returns how many chunks were staged out of the simulator. */
    private long exchange(Link link, Node receiver) {
        byte[] bytes = randomBytes(5000);
        Message message = messageOf(
                Tensor.ofBytes(left.tensor("sim:0", bytes).data().slice(100, 900)),
                left.tensor("host:0", randomBytes(70)),
                left.tensor("sim:0", new byte[0]));
        long before = driver.calls(Call.DOWNLOAD);
        CompletableFuture<?> sent = link.client().send(message);
        message.close();
        try (Message got = link.server().receive().join()) {
            sent.join();
            long staged = driver.calls(Call.DOWNLOAD) - before;
            assertThat(got.tensors().stream().map(Node::bytesOf))
                    .containsExactly(Arrays.copyOfRange(bytes, 100, 1000), randomBytes(70), new byte[0]);
            Node.await(() -> receiver.sim.liveImports() == 0);
            return staged;
        }
    }

    @Test
    void withBothSidesAgreedATensorSkipsTheHostWhileOneThatCannotIsStaged() {
        assertThat(exchange(sharing(), right)).isZero();
        assertThat(driver.calls(Call.OPEN_IMPORT)).isOne();
    }

    @Test
    void theStorageOfSeveralViewsIsOpenedOnce() {
        Tensor whole = left.tensor("sim:0", randomBytes(12));
        Tensor reversed = Tensor.strided(whole.data(), ElementType.INT32, new long[] {3}, new long[] {-1});
        Link link = sharing();
        CompletableFuture<?> sent = link.client().send(messageOf(whole, reversed));

        Message got = right.own(link.server().receive().join());
        sent.join();
        assertThat(driver.calls(Call.DOWNLOAD)).isZero();
        assertThat(got.tensors().get(1).strides()).containsExactly(-1);
        assertThat(got.tensors().get(1).data().buffer())
                .isSameAs(got.tensors().get(0).data().buffer());
        assertThat(Node.bytesOf(got.tensors().get(1))).isEqualTo(randomBytes(12));
    }

    @Test
    void nothingIsExportedUnlessTheSenderOptsIn() {
        assertThat(exchange(Link.between(left, o -> {}, right, PipeOptions::shareMemory), right))
                .isOne();
        assertThat(driver.calls(Call.EXPORT)).isZero();
    }

    @Test
    void nothingIsOpenedUnlessTheReceiverOptsIn() {
        assertThat(exchange(Link.between(left, PipeOptions::shareMemory, right, o -> {}), right))
                .isOne();
        assertThat(driver.calls(Call.OPEN_IMPORT)).isZero();
    }

    @Test
    void aHandleThatDoesNotOpenFallsBackToStagingAndIsNotOfferedAgain() throws Exception {
        try (Node stranger = new Node()) {
            Link link = Link.between(left, PipeOptions::shareMemory, stranger, PipeOptions::shareMemory);

            assertThat(exchange(link, stranger)).isOne();
            assertThat(exchange(link, stranger)).isOne();
            assertThat(stranger.sim.calls(Call.OPEN_IMPORT)).isOne();
        }
    }

    @Test
    void aTensorMappedToAnotherBackendIsStaged() {
        Link link = Link.between(
                left, PipeOptions::shareMemory, right, o -> o.shareMemory().receiveMap(DeviceMap.allTo("host:0")));

        assertThat(exchange(link, right)).isOne();
    }

    @Test
    void anExportThatFailsIsStaged() {
        driver.failNext(Call.EXPORT);

        assertThat(exchange(sharing(), right)).isOne();
    }

    @Test
    void anAnswerGetsPastAMessageThatNobodyHasAskedFor() {
        Link link = sharing();
        CompletableFuture<?> there = link.client().send(messageOf(left.tensor("sim:0", randomBytes(1))));
        CompletableFuture<?> back = link.server().send(messageOf(right.tensor("sim:0", randomBytes(2))));
        there.join();
        back.join();

        assertThat(Node.bytesOf(
                        right.own(link.server().receive().join()).tensors().get(0)))
                .isEqualTo(randomBytes(1));
        assertThat(Node.bytesOf(
                        left.own(link.client().receive().join()).tensors().get(0)))
                .isEqualTo(randomBytes(2));
    }

    @Test
    void aCopyIsNotDeliveredIfTheSenderLetGoOfTheMemoryMeanwhile() {
        Link link = sharing();
        driver.beforeNext(Call.COPY, link.client()::close);
        CompletableFuture<?> sent = link.client().send(messageOf(left.tensor("sim:0", randomBytes(9))));

        assertThat(failureOf(link.server().receive())).isInstanceOf(TransportException.class);
        assertThat(failureOf(sent)).isInstanceOf(TransportException.class);
    }
}
