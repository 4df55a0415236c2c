package io.accelport.transport.codec;

import static io.accelport.transport.Node.bytesOf;
import static io.accelport.transport.Node.messageOf;
import static io.accelport.transport.Node.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ElementType;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.transport.Chunk;
import io.accelport.transport.DeviceMap;
import io.accelport.transport.IncomingMessage;
import io.accelport.transport.Limits;
import io.accelport.transport.Message;
import io.accelport.transport.Node;
import io.accelport.transport.OutgoingMessage;
import io.accelport.transport.Tensor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MessageCodecTest {
    @AutoClose
    private final Node sender = new Node();

    @AutoClose
    private final Node receiver =
            new Node(Simulator.builder().devices(2).capacity(64 << 20).build());

    private final MessageCodec out = MessageCodec.of(sender.port);
    private final MessageCodec in = MessageCodec.of(receiver.port);

    /** What an RPC library would do between the three steps. */
    private Message carry(OutgoingMessage outgoing, MessageCodec codec, DeviceStream... streams) {
        try (outgoing;
                IncomingMessage incoming = codec.allocate(outgoing.descriptor(), streams)) {
            for (long left = outgoing.chunkCount(); left > 0; left--) {
                try (Chunk from = outgoing.nextChunk();
                        Chunk to = incoming.nextChunk()) {
                    to.ready().join().put(from.ready().join());
                    to.land();
                }
            }
            return receiver.own(incoming.deserialize());
        }
    }

    @Test
    void everyPartOfAMessageSurvivesTheThreeSteps() {
        byte[] large = randomBytes(3 * Chunk.MOST_BYTES + 8);
        Message sent = Message.builder("größe")
                .id(-7)
                .payload(randomBytes(100))
                .metadata("z", "")
                .metadata("a", "日本")
                .tensor(Tensor.of(sender.tensor("sim:1", large).data(), ElementType.FLOAT32, 2, large.length / 8))
                .tensor(Tensor.of(sender.tensor("sim:0", new byte[0]).data(), ElementType.INT64, 5, 0))
                .tensor(Tensor.of(sender.tensor("host:0", randomBytes(2)).data(), ElementType.BFLOAT16))
                .build();

        Message got = carry(out.serialize(sent), in);

        assertThat(got).hasToString(sent.toString());
        assertThat(got.payload()).isEqualTo(sent.payload());
        assertThat(got.metadata()).containsExactlyEntriesOf(sent.metadata());
        assertThat(got.tensors().stream().map(Node::bytesOf)).containsExactly(large, new byte[0], randomBytes(2));
    }

    @Test
    void onlyTheBytesOfASliceAreSent() {
        byte[] bytes = randomBytes(2 * Chunk.MOST_BYTES);
        OutgoingMessage outgoing = out.serialize(
                messageOf(Tensor.ofBytes(sender.tensor("sim:0", bytes).data().slice(1001, 50))));

        assertThat(outgoing.chunkCount()).isOne();
        assertThat(bytesOf(carry(outgoing, in).tensors().get(0))).isEqualTo(Arrays.copyOfRange(bytes, 1001, 1051));
        assertThat(receiver.allocatedBytes("sim:0")).isEqualTo(512);
    }

    @Test
    void theSendersMapAppliesFirstAndThenTheReceivers() {
        Message sent = messageOf(
                sender.tensor("sim:0", randomBytes(1)),
                sender.tensor("sim:1", randomBytes(2)),
                sender.tensor("host:0", randomBytes(3)));

        Message got = carry(
                out.withSendMap(DeviceMap.of("sim:0", "other:3").with("SIM:1", "host"))
                        .serialize(sent),
                in.withReceiveMap(DeviceMap.of("other:3", "sim:1")));

        assertThat(got.tensors().stream().map(it -> it.device().toString()))
                .containsExactly("sim:1", "host:0", "host:0");
    }

    @Test
    void aChunkWaitsForEarlierWorkOnTheGivenStreamAndOnTheBuffersOwn() {
        DeviceStream home = sender.stream("sim:0");
        DeviceStream given = sender.stream("sim:0");
        DeviceBuffer buffer = sender.own(home.allocate(2));
        given.recordUse(buffer);
        // The second round finds a pooled stream that has used the buffer before.
        for (DeviceStream writer : new DeviceStream[] {given, home}) {
            byte value = (byte) (writer == home ? 5 : 6);
            sender.sim.pause(0, writer.nativeHandle());
            writer.fill(buffer, value);
            try (OutgoingMessage outgoing = out.serialize(messageOf(Tensor.ofBytes(buffer)), given)) {
                CompletableFuture<ByteBuffer> ready = outgoing.nextChunk().ready();
                assertThat(ready).isNotDone();
                sender.sim.resumeAll();
                assertThat(ready.join()).isEqualTo(ByteBuffer.wrap(new byte[] {value, value}));
            }
        }
    }

    @Test
    void workQueuedAfterSerialisingDoesNotHoldTheMessageUp() {
        DeviceStream stream = sender.device("sim:0").defaultStream();
        OutgoingMessage outgoing = out.serialize(messageOf(sender.tensor("sim:0", randomBytes(9))), stream);
        sender.sim.pause(0, stream.nativeHandle());
        stream.fill(sender.own(stream.allocate(1)), (byte) 1);

        assertThat(bytesOf(carry(outgoing, in).tensors().get(0))).isEqualTo(randomBytes(9));
        assertThat(sender.sim.queuedWork(0, stream.nativeHandle())).isPositive();
    }

    @Test
    void aBufferClosedAfterSerialisingIsNotReusedUntilTheMessageCloses() {
        Message sent = messageOf(sender.tensor("sim:0", randomBytes(4096)));
        OutgoingMessage outgoing = out.serialize(sent);
        sent.close();
        sender.tensor("sim:0", new byte[4096]);

        assertThat(bytesOf(carry(outgoing, in).tensors().get(0))).isEqualTo(randomBytes(4096));
        assertThat(sender.allocatedBytes("sim:0")).isEqualTo(4096);
    }

    @Test
    void borrowedMemoryIsCopiedSoThatItsLenderGetsItBackBeforeThePeerReads() {
        DeviceStream stream = sender.device("sim:0").defaultStream();
        Tensor foreign = sender.tensor("sim:0", randomBytes(64));
        CompletableFuture<Boolean> returned = new CompletableFuture<>();
        OutgoingMessage outgoing;
        try (DeviceBuffer borrowed = stream.borrow(foreign.data().address(), 64, () -> returned.complete(true))) {
            outgoing = out.serialize(messageOf(Tensor.ofBytes(borrowed)));
        }
        returned.join();
        stream.fill(foreign.data(), (byte) 0);

        assertThat(bytesOf(carry(outgoing, in).tensors().get(0))).isEqualTo(randomBytes(64));
    }

    @Test
    void tensorsLandOnTheGivenStreamAndOtherStreamsWaitForThat() {
        DeviceStream stream = receiver.stream("sim:0");
        receiver.sim.pause(0, stream.nativeHandle());

        Message got = carry(out.serialize(messageOf(sender.tensor("sim:0", randomBytes(10)))), in, stream);

        assertThat(receiver.sim.queuedWork(0, stream.nativeHandle())).isPositive();
        assertThat(bytesOf(got.tensors().get(0))).isEqualTo(randomBytes(10));
    }

    @Test
    void aStreamThatLagsHoldsBackChunksInsteadOfPinningTheWholeTensor() {
        DeviceStream stream = receiver.stream("sim:0");
        receiver.sim.pause(0, stream.nativeHandle());
        try (OutgoingMessage outgoing = out.serialize(messageOf(sender.tensor("sim:0", new byte[32 << 20])));
                IncomingMessage incoming = in.allocate(outgoing.descriptor(), stream)) {
            for (Chunk chunk = incoming.nextChunk(); chunk.ready().isDone(); chunk = incoming.nextChunk()) {
                chunk.land();
            }
            assertThat(receiver.sim.pinnedBytesHeld()).isBetween(2L << 20, 10L << 20);
        }
    }

    @Test
    void aMessageCannotBeDeserialisedWhileAChunkIsMissing() {
        try (OutgoingMessage outgoing = out.serialize(messageOf(sender.tensor("sim:0", randomBytes(10))));
                IncomingMessage incoming = in.allocate(outgoing.descriptor())) {
            incoming.nextChunk().close();
            assertThatThrownBy(incoming::deserialize).hasMessageContaining("0 of its 1 chunks");
            assertThatThrownBy(incoming::nextChunk).isInstanceOf(BadArgumentException.class);
            assertThatThrownBy(outgoing.nextChunk()::land).isInstanceOf(BadArgumentException.class);
        }
        assertThat(receiver.allocatedBytes("sim:0")).isZero();
    }

    @Test
    void aTensorThatDoesNotFitFreesTheOnesBeforeIt() {
        Tensor huge = Tensor.ofBytes(sender.own(sender.stream("sim:0").allocate(100 << 20)));
        try (OutgoingMessage outgoing = out.serialize(messageOf(sender.tensor("sim:0", randomBytes(9)), huge))) {
            assertThatThrownBy(() -> in.allocate(outgoing.descriptor())).isInstanceOf(OutOfDeviceMemoryException.class);
        }
        assertThat(receiver.allocatedBytes("sim:0")).isZero();
    }

    @Test
    void aSenderRefusesWhatAReceiverWould() {
        Tensor tensor = sender.tensor("sim:0", randomBytes(10));
        MessageCodec strict = out.withLimits(
                Limits.defaults().withTensors(2).withTensorBytes(15).withDescriptorBytes(200));

        assertThatThrownBy(() -> strict.serialize(messageOf(tensor, tensor, tensor)))
                .hasMessageContaining("3 tensors, past the limit of 2");
        assertThatThrownBy(() -> strict.serialize(messageOf(tensor, tensor))).hasMessageContaining("limit of 15 B");
        assertThatThrownBy(() -> strict.serialize(
                        Message.builder("").payload(new byte[200]).build()))
                .hasMessageContaining("limit of 200 B");
        assertThatThrownBy(() -> strict.serialize(Message.builder("\uD800").build()))
                .hasMessageContaining("surrogate");
        assertThat(sender.sim.calls(Call.DOWNLOAD)).isZero();
    }

    @Test
    void aShapeMustCoverItsMemoryExactly() {
        Tensor tensor = sender.tensor("sim:0", new byte[8]);

        assertThatThrownBy(() -> Tensor.of(tensor.data(), ElementType.FLOAT32, 3))
                .hasMessageContaining("FLOAT32[3] takes 12 bytes");
        assertThatThrownBy(() -> Tensor.of(tensor.data(), ElementType.INT8, -2, -4))
                .hasMessageContaining("negative");
        assertThatThrownBy(() -> Tensor.of(tensor.data(), ElementType.INT64, (1L << 61) + 1))
                .hasMessageContaining("too large");
    }
}
