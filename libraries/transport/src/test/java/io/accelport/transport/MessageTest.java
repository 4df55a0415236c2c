package io.accelport.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.runtime.DeviceBuffer;
import io.accelport.spi.ElementType;
import org.junit.jupiter.api.Test;

class MessageTest {
    @Test
    void closingClosesTheBuffersUnlessTheyAreBorrowed() throws Exception {
        try (Node node = new Node();
                DeviceBuffer weights = node.port.device("sim:0").defaultStream().allocate(8)) {
            Message.Builder builder = Message.builder("layer").tensor(Tensor.of(weights, ElementType.FLOAT32, 2));
            Message owning = builder.build();

            builder.borrowTensors().build().close();
            assertThat(weights.isClosed()).isFalse();

            owning.close();
            assertThat(weights.isClosed()).isTrue();
        }
    }
}
