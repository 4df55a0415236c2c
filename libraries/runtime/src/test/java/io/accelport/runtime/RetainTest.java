package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.BadArgumentException;
import org.junit.jupiter.api.Test;

class RetainTest extends SimulatedTest {
    @Test
    void retainedMemoryGoesBackWithItsLastRegistration() {
        open();
        DeviceBuffer buffer = device.defaultStream().allocate(512);
        Registration first = buffer.retain();
        Registration second = buffer.retain();
        buffer.close();
        first.close();
        first.close();

        assertThat(device.memory().stats().allocatedBytes().current()).isEqualTo(512);
        assertThatThrownBy(buffer::retain).isInstanceOf(BadArgumentException.class);
        second.close();
        assertThat(device.memory().stats().allocatedBytes().current()).isZero();
    }
}
