package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.BadArgumentException;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScopedFormsTest extends SimulatedTest {
    @Test
    void anUploadedArrayComesBackAsItWasAtTheCall() {
        open(model -> model.lagging(true));
        Scopes.useStream(device, stream -> {
            float[] floats = {1, 2, 3};
            try (DeviceBuffer buffer = stream.upload(floats)) {
                floats[0] = 9;
                assertThat(stream.downloadFloats(buffer)).containsExactly(1, 2, 3);
            }
            assertThat(stream.downloadBytes(stream.upload(new byte[] {4}))).containsExactly(4);
            assertThat(stream.downloadShorts(stream.upload(new short[] {5}))).containsExactly((short) 5);
            assertThat(stream.downloadInts(stream.upload(new int[] {6}))).containsExactly(6);
            assertThat(stream.downloadLongs(stream.upload(new long[] {7}))).containsExactly(7);
            assertThat(stream.downloadDoubles(stream.upload(new double[] {8}))).containsExactly(8);
            assertThat(stream.downloadInts(stream.upload(new int[0]))).isEmpty();
        });
    }

    @Test
    void aDownloadWaitsWhateverKindOfBufferItFills() {
        open(model -> model.lagging(true));
        DeviceStream stream = device.newStream();
        DeviceBuffer buffer = stream.allocate(4);
        for (ByteBuffer target : List.of(ByteBuffer.allocateDirect(4), ByteBuffer.allocate(4))) {
            stream.fill(buffer, (byte) 7);

            stream.download(buffer, target);

            assertThat(target.getInt(0)).isEqualTo(0x07070707);
        }
    }

    @Test
    void aRangeThatIsNotWholeElementsIsRefused() {
        open();
        DeviceStream stream = device.newStream();

        assertThatThrownBy(() -> stream.downloadFloats(stream.allocate(6)))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContaining("4-byte elements");
    }

    @Test
    void aScopeClosesItsHandleWhenItsBodyThrows() {
        open();

        assertThatThrownBy(() -> Scopes.useStream(
                        device,
                        stream -> Scopes.useGuard(stream, () -> {
                            assertThat(device.currentStream()).isSameAs(stream);
                            throw new IllegalStateException("from the body");
                        })))
                .hasMessage("from the body");

        assertThat(port.openHandles()).isEmpty();
        assertThat(port.currentDevice()).isEmpty();
        assertThat(Scopes.withGuard(device, port::currentDevice)).contains(device);
    }

    @Test
    @SuppressWarnings("deprecation")
    void thePoolsFormerMethodsStillRoute() {
        open();
        DeviceStream stream = device.newStream();
        try (MemoryPool pool = device.memory().newPool()) {
            try (Registration routing = pool.use()) {
                stream.allocate(1);
            }
            try (Registration routing = pool.use(stream)) {
                stream.allocate(1);
            }
            try (Registration routing = pool.use(handle -> true)) {
                stream.allocate(1);
            }
            assertThat(pool.liveAddresses()).hasSize(3);
        }
    }
}
