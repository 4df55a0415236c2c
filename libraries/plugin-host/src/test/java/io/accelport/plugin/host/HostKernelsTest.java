package io.accelport.plugin.host;

import static io.accelport.plugin.host.Rig.buffer;
import static io.accelport.plugin.host.Rig.int32;
import static io.accelport.plugin.host.Rig.int64;
import static io.accelport.spi.kernel.AssertionMemory.TEXT_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostKernelsTest {
    @AutoClose
    private final Rig rig = new Rig();

    private final AtomicInteger survivors = new AtomicInteger();
    private volatile int assertingLine;

    @Test
    void everyThreadOfEveryBlockRunsOnce() {
        Queue<List<Integer>> seen = new ConcurrentLinkedQueue<>();
        JavaKernel note = at ->
                seen.add(List.of(at.block(0), at.block(1), at.block(2), at.thread(0), at.thread(1), at.thread(2)));
        rig.launch(0, rig.load(note), LaunchShape.grid(7, 5, 3).withBlock(2, 3, 4));
        rig.streams.synchronizeStream(0, 0);
        assertThat(seen).hasSize(7 * 5 * 3 * 24).doesNotHaveDuplicates().contains(List.of(6, 4, 2, 1, 2, 3));
    }

    @Test
    void blocksRunOnSeveralCoresAtOnce() {
        assumeTrue(Runtime.getRuntime().availableProcessors() > 1, "needs two cores");
        Phaser both = new Phaser(2);
        rig.launch(0, rig.load(thread -> both.arriveAndAwaitAdvance()), LaunchShape.grid(2));
        rig.streams.synchronizeStream(0, 0);
        assertThat(both.getPhase()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "3, 5", "64, 256"})
    void theSelfTestKernelInvertsJustTheBytesAskedFor(int blocks, int threads) {
        long address = rig.zeros(1002);
        rig.launch(
                0, rig.loadSelfTest(), LaunchShape.grid(blocks).withBlock(threads), buffer(address, 1002), int64(1001));
        rig.streams.synchronizeStream(0, 0);
        ByteBuffer bytes = Rig.peek(address, 1002);
        assertThat(IntStream.range(0, 1001).map(bytes::get)).containsOnly(-1);
        assertThat(bytes.get(1001)).isZero();
    }

    @Test
    void whatTheHostLacksIsRefused() {
        assertThatThrownBy(() -> rig.kernels.loadModule(0, KernelImage.ofSource("")))
                .isInstanceOf(UnsupportedFeatureException.class);
        assertThatThrownBy(() ->
                        rig.launch(0, rig.loadSelfTest(), LaunchShape.grid(1).withSharedBytes(8)))
                .isInstanceOf(BadArgumentException.class);
    }

    @Test
    void anEscapingExceptionLosesThatDeviceOnlyAndItsMemoryCanStillBeFreed() {
        long address = rig.zeros(8);
        rig.launch(0, rig.load(thread -> thread.intArgument(0)), LaunchShape.grid(100), int64(1));
        assertThatThrownBy(() -> rig.streams.synchronizeStream(0, 0))
                .isInstanceOf(DeviceLostException.class)
                .hasMessageContainingAll("kernel 'test'", "read as INT32, but is INT64", "HostKernelsTest.java");
        assertThatThrownBy(() -> rig.memory.allocate(0, 1)).isInstanceOf(DeviceLostException.class);
        rig.memory.free(0, address, 8);
        assertThat(rig.memory.allocate(1, 1)).isNotZero();
    }

    private void belowThree(JavaKernel.Invocation at) {
        assertingLine = new Throwable().getStackTrace()[0].getLineNumber() + 1;
        at.check(at.thread(0) < 3, "é".repeat(300));
        survivors.incrementAndGet();
    }

    @Test
    void aFailedAssertionEndsItsThreadAndRecordsWhereItWas() {
        long memory = rig.capability(AssertionMemory.class).allocateAssertions(0);
        ByteBuffer records = Rig.peek(memory, AssertionMemory.BYTES).putInt(0, 0);
        rig.launch(0, rig.load(this::belowThree), LaunchShape.grid(1).withBlock(15), buffer(memory, 0), int32(42));
        rig.streams.synchronizeStream(0, 0);
        assertThat(survivors).hasValue(3);
        assertThat(records.getInt()).isEqualTo(12);
        assertThat(List.of(text(records), text(records), text(records)))
                .containsExactly("é".repeat(255), "HostKernelsTest.java", "belowThree");
        assertThat(IntStream.generate(records::getInt).limit(8)).containsExactly(assertingLine, 42, 0, 0, 0, 3, 0, 0);
    }

    @Test
    void withAssertionsOffAFailedOneOnlyEndsItsThread() {
        rig.launch(0, rig.load(this::belowThree), LaunchShape.grid(1).withBlock(15), buffer(0, 0), int32(0));
        rig.streams.synchronizeStream(0, 0);
        assertThat(survivors).hasValue(3);
    }

    @Test
    void aUsersBufferIsNeverMistakenForAssertionMemory() {
        long address = rig.zeros(8);
        rig.launch(0, rig.load(at -> at.check(false, "no")), LaunchShape.grid(1), buffer(address, 8), int32(8));
        assertThatThrownBy(() -> rig.streams.synchronizeStream(0, 0)).hasMessageContaining("assertion 'no' failed");
        assertThat(Rig.peek(address, 8).getLong()).isZero();
    }

    private static String text(ByteBuffer records) {
        byte[] bytes = new byte[TEXT_BYTES];
        records.get(bytes);
        String padded = new String(bytes, StandardCharsets.UTF_8);
        return padded.substring(0, padded.indexOf(0));
    }
}
