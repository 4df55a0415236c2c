package io.accelport.transport.pipe;

import static io.accelport.transport.Node.bytesOf;
import static io.accelport.transport.Node.messageOf;
import static io.accelport.transport.Node.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceSlice;
import io.accelport.runtime.DeviceStream;
import io.accelport.transport.Message;
import io.accelport.transport.Node;
import io.accelport.transport.Tensor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a send waits for on the device, and what it costs while it waits. */
class SendOrderTest {
    @AutoClose
    private final Node left = new Node();

    @AutoClose
    private final Node right = new Node();

    private final Link link = Link.between(left, right);

    private byte[] received() {
        try (Message got = link.server().receive().join()) {
            return bytesOf(got.tensors().get(0));
        }
    }

    @Test
    void pendingSendsHoldNoStreamEach() {
        Message message = messageOf(left.tensor("sim:0", randomBytes(32 << 10)));
        List<CompletableFuture<?>> sends = new ArrayList<>();
        for (int i = 0; i < 600; i++) {
            sends.add(link.client().send(message));
        }
        assertThat(sends.get(599)).isNotDone();
        assertThat(left.sim.liveStreams()).isLessThan(8);

        sends.forEach(sent -> link.server().receive().join().close());
        assertThat(left.sim.liveStreams()).isLessThan(8);
        assertThat(right.sim.liveStreams()).isLessThan(8);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void withNoStreamNamedASendComesAfterEveryStreamsWorkOnItsBuffer(boolean borrowed) {
        DeviceSlice owned = left.tensor("sim:0", new byte[100]).data();
        DeviceStream home = left.device("sim:0").defaultStream();
        DeviceSlice data = borrowed ? left.own(home.borrow(owned.address(), 100, () -> {})) : owned;
        home.synchronize();
        DeviceStream writer = left.stream("sim:0");
        left.sim.pause(0, writer.nativeHandle());
        writer.copy(randomBytes(100), data);

        CompletableFuture<?> sent = link.client().send(messageOf(Tensor.ofBytes(data)));
        assertThat(sent.copy()).failsWithin(Duration.ofMillis(100));
        left.sim.resumeAll();

        assertThat(received()).isEqualTo(randomBytes(100));
    }

    @Test
    void workQueuedAfterASendDoesNotHoldItUpThoughItWaitsInTheQueue() {
        CompletableFuture<?> ahead = link.client().send(messageOf(left.tensor("host:0", new byte[24 << 20])));
        DeviceStream stream = left.stream("sim:0");
        DeviceBuffer buffer = left.own(stream.allocate(100));
        stream.copy(randomBytes(100), buffer);
        CompletableFuture<?> sent = link.client().send(messageOf(Tensor.ofBytes(buffer)), stream);
        left.sim.pause(0, stream.nativeHandle());
        stream.fill(left.own(stream.allocate(1)), (byte) 1);

        link.server().receive().join().close();
        assertThat(received()).isEqualTo(randomBytes(100));
        CompletableFuture.allOf(ahead, sent).join();
    }
}
