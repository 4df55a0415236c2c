package io.accelport.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.SharedMemory;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.UnsupportedFeatureException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A second Accelport on the same simulated driver stands for the other process. */
class SharedMemoryTest extends SimulatedMemory {
    private final Accelport otherProcess = open(simulator);
    private final Device importer = otherProcess.device("sim:0");

    @AfterEach
    void closeTheOtherProcess() {
        otherProcess.close();
    }

    private DeviceBuffer holding(int... values) {
        DeviceBuffer buffer = stream.allocate(values.length);
        for (int i = 0; i < values.length; i++) {
            stream.fill(buffer.slice(i, 1), (byte) values[i]);
        }
        return buffer;
    }

    @Test
    void rangesOfOneSegmentTakeOneExportAndOneMapping() throws InterruptedException {
        byte[] first = memory.share(holding(1, 2)).handle();
        byte[] second = memory.share(holding(3, 4, 5).slice(1, 2)).handle();

        DeviceBuffer one = importer.memory().openShared(first);
        DeviceBuffer two = importer.memory().openShared(second);
        assertThat(read(importer.defaultStream(), one)).containsExactly(1, 2);
        one.close();

        assertThat(read(importer.defaultStream(), two)).containsExactly(4, 5);
        assertThat(simulator.calls(Call.EXPORT)).isEqualTo(1);
        assertThat(simulator.calls(Call.OPEN_IMPORT)).isEqualTo(1);
        CountDownLatch unmapping = new CountDownLatch(1);
        simulator.beforeNext(Call.CLOSE_IMPORT, unmapping::countDown);
        two.close();
        unmapping.await();
    }

    @Test
    void sharedMemoryIsNeitherReusedNorReleasedUntilTheShareIsClosed() {
        DeviceBuffer buffer = holding(7);
        SharedMemory share = memory.share(buffer);
        DeviceBuffer imported = importer.memory().openShared(share.handle());
        buffer.close();

        close(holding(8));
        memory.emptyCache();
        assertThat(read(importer.defaultStream(), imported)).containsExactly(7);

        otherProcess.close();
        share.close();
        memory.emptyCache();
        assertThat(simulator.bytesHeld()).isZero();
        assertThat(simulator.calls(Call.WITHDRAW)).isEqualTo(1);
    }

    @Test
    void aFailedExportHoldsNothing() {
        DeviceBuffer buffer = holding(7);
        simulator.failNext(Call.EXPORT);

        assertThatThrownBy(() -> memory.share(buffer)).hasMessageContaining("injected");
        buffer.close();

        assertThat(memory.stats().activeBytes().current()).isZero();
    }

    @Test
    void aDamagedHandleIsRefused() {
        byte[] handle = memory.share(holding(7)).handle();
        importer.memory().openShared(handle);

        for (int length = 0; length <= handle.length + 1; length++) {
            byte[] resized = Arrays.copyOf(handle, length);
            if (length != handle.length) {
                assertThatThrownBy(() -> importer.memory().openShared(resized))
                        .isInstanceOf(BadArgumentException.class);
            }
        }
        for (int field = 0; field < 5; field++) {
            for (long value : new long[] {-1, Long.MAX_VALUE, Long.MIN_VALUE}) {
                byte[] altered = ByteBuffer.wrap(handle.clone())
                        .putLong(8 * field, value)
                        .array();
                assertThatThrownBy(() -> importer.memory().openShared(altered))
                        .isInstanceOf(BadArgumentException.class);
            }
        }
    }

    @Test
    void whatCannotBeSharedOrOpenedSaysWhy() {
        DeviceBuffer buffer = holding(7);
        byte[] handle = memory.share(buffer).handle();
        assertThatThrownBy(() -> memory.share(stream.borrow(buffer.address(), 1, () -> {})))
                .isInstanceOf(UnsupportedFeatureException.class);

        try (Accelport plain = open(Simulator.builder().type("acme").ipc(false).build())) {
            Device acme = plain.device("acme:0");
            assertThatThrownBy(() -> acme.memory().share(acme.defaultStream().allocate(1)))
                    .hasMessage("acme:0 cannot share memory with other processes.");
            assertThatThrownBy(() -> acme.memory().openShared(handle)).hasMessageContaining("shared by a sim device");
        }
    }
}
