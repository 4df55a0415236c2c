package io.accelport.dlpack;

import static io.accelport.dlpack.DataType.INT32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jna.CallbackReference;
import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import io.accelport.plugin.sim.Simulator;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BadArgumentException;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class OwnershipTest {
    private static final TensorLayout PAIR = TensorLayout.of(INT32, 2);

    private final Simulator sim = Simulator.builder().devices(2).build();
    private final Accelport port = Accelport.open(
            options -> options.onlyGivenProviders().provider(sim.provider()).onLeak(leak -> {}));
    private final DeviceStream stream = port.device("sim:0").newStream();
    private final DeviceBuffer buffer = stream.allocate(8);
    private final Semaphore deletions = new Semaphore(0);
    private final Exports.Deleter deleter = struct -> deletions.release();
    private final Memory foreign = new Memory(128);

    @AfterEach
    void nothingIsMisused() {
        port.close();
        assertThat(sim.violations()).isEmpty();
    }

    private ManagedTensor foreignTensor(Form form) {
        foreign.clear();
        foreign.setInt(Form.MAJOR, 1);
        foreign.setPointer(form.deleter, CallbackReference.getFunctionPointer(deleter));
        new TensorStruct(Pointer.nativeValue(foreign) + form.tensor)
                .write(buffer.address(), DevicePlace.of(buffer.device().id()), PAIR, foreign.share(form.size));
        return new ManagedTensor(form, Pointer.nativeValue(foreign));
    }

    private long allocated() {
        return stream.device().memory().stats().allocations().current();
    }

    @ParameterizedTest
    @EnumSource
    void anImportIsDeletedOnceAndOnlyAfterItsWork(Form form) throws InterruptedException {
        sim.pause(0, stream.nativeHandle());
        try (ManagedTensor tensor = foreignTensor(form);
                DeviceBuffer imported = tensor.toBuffer(stream)) {
            stream.fill(imported, (byte) 1);
            assertThatThrownBy(() -> tensor.toBuffer(stream)).hasMessageContaining("given away");
            assertThatThrownBy(tensor::handOver).hasMessageContaining("given away");
        }
        assertThat(deletions.availablePermits()).isZero();

        sim.resumeAll();
        deletions.acquire();
        port.close();
        assertThat(deletions.availablePermits()).isZero();
    }

    @Test
    void anImportThatIsNeverClosedIsDeletedWithAccelport() {
        foreignTensor(Form.VERSIONED).toBuffer(stream);
        port.close();
        assertThat(deletions.availablePermits()).isOne();
    }

    @ParameterizedTest
    @CsvSource({
        "0, 4, 2, of DLPack 2",
        "24, 8, 1, read-only",
        "32, 8, 0, data pointer is null",
        "40, 4, 2, 'on cuda:0, but the stream is on sim:0'",
        "44, 4, 1, device 1",
        "48, 4, -1, 0 to 64 dimensions",
        "48, 4, 2000000000, 0 to 64 dimensions",
        "53, 1, 4, not whole bytes",
        "53, 1, 0, no element type",
        "56, 8, 0, shape is null",
        "80, 8, -2, negative extent",
        "88, 8, 9223372036854775807, more bytes than"
    })
    void aRefusedTensorIsStillDeletedOnce(int offset, int width, long value, String message) {
        ManagedTensor tensor = foreignTensor(Form.VERSIONED);
        for (int i = 0; i < width; i++) {
            foreign.setByte(offset + i, (byte) (value >> (8 * i)));
        }
        assertThatThrownBy(() -> tensor.toBuffer(stream))
                .isInstanceOf(AccelportException.class)
                .hasMessageContaining(message);
        tensor.close();
        tensor.close();
        port.close();
        assertThat(deletions.availablePermits()).isOne();
    }

    @Test
    void anOffsetMissingStridesAndAMissingDeleterAreUnderstood() {
        try (ManagedTensor tensor = foreignTensor(Form.LEGACY)) {
            foreign.setLong(Form.LEGACY.deleter, 0);
            foreign.setLong(TensorStruct.STRIDES, 0);
            foreign.setLong(TensorStruct.DATA, buffer.address() - 256);
            foreign.setLong(TensorStruct.BYTE_OFFSET, 256);
            assertThat(tensor.layout()).isEqualTo(PAIR);
            assertThat(tensor.toBuffer(stream).address()).isEqualTo(buffer.address());
        }
    }

    @Test
    void aSecondCallOfOurDeleterDoesNotReleaseAnotherExport() {
        ManagedTensor other = TensorExport.of(buffer, PAIR).orderedOn(stream);
        long struct = TensorExport.of(buffer, PAIR).orderedOn(stream).handOver();
        Function delete = Function.getFunction(new Pointer(struct).getPointer(Form.VERSIONED.deleter));
        buffer.close();
        delete.invokeVoid(new Object[] {struct});
        delete.invokeVoid(new Object[] {struct});
        assertThat(allocated()).isOne();

        other.close();
        assertThat(allocated()).isZero();
    }

    @Test
    void onlyTheSynchronizingExportWaits() {
        sim.pause(0, stream.nativeHandle());
        stream.fill(buffer, (byte) 1);
        TensorExport.of(buffer, PAIR).orderedOn(stream).close();
        assertThat(stream.isIdle()).isFalse();
        TensorExport.of(buffer, PAIR).afterSynchronizing(stream).close();
        assertThat(stream.isIdle()).isTrue();
    }

    @Test
    void anExportMayBeDeletedAfterAccelportHasClosed() {
        ManagedTensor tensor = TensorExport.of(buffer, PAIR).orderedOn(stream);
        buffer.close();
        port.close();
        tensor.close();
        assertThat(sim.bytesHeld()).isZero();
    }

    @Test
    void anImpossibleExportIsRefusedAndKeepsNothing() {
        assertThatThrownBy(() -> TensorExport.of(buffer, TensorLayout.of(INT32, 3)))
                .hasMessageContaining("needs 12 bytes, but got 8");
        TensorExport export = TensorExport.of(buffer, PAIR);
        assertThatThrownBy(() -> export.readOnly().legacy()).hasMessageContaining("read-only");
        assertThatThrownBy(() -> export.orderedOn(port.device("sim:1").defaultStream()))
                .hasMessageContaining("another device");
        buffer.close();
        assertThatThrownBy(() -> export.orderedOn(stream)).isInstanceOf(BadArgumentException.class);
        assertThat(allocated()).isZero();
    }
}
