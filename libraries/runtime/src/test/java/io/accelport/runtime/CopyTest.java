package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.spi.BadArgumentException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("jdk25")
class CopyTest extends SimulatedTest {
    @Test
    void everyPrimitiveTypeTravelsInNativeOrder() {
        open(model -> model.lagging(true));
        DeviceStream stream = device.newStream();
        byte[] bytes = bytes(64, 1);
        ByteBuffer expected = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
        DeviceBuffer buffer = upload(stream, bytes);
        short[] shorts = new short[32];
        int[] ints = new int[16];
        long[] longs = new long[8];
        float[] floats = new float[16];
        double[] doubles = new double[8];
        CharBuffer chars = CharBuffer.allocate(32);

        stream.copy(buffer, shorts);
        stream.fill(buffer, (byte) 0);
        stream.copy(shorts, buffer);
        stream.copy(buffer, ints);
        stream.fill(buffer, (byte) 0);
        stream.copy(ints, buffer);
        stream.copy(buffer, longs);
        stream.fill(buffer, (byte) 0);
        stream.copy(longs, buffer);
        stream.copy(buffer, floats);
        stream.fill(buffer, (byte) 0);
        stream.copy(floats, buffer);
        stream.copy(buffer, doubles);
        stream.fill(buffer, (byte) 0);
        stream.copy(doubles, buffer);
        stream.copy(buffer, chars);
        stream.fill(buffer, (byte) 0);
        stream.copy(chars, buffer);

        assertThat(download(stream, buffer)).isEqualTo(bytes);
        assertThat(shorts[3]).isEqualTo(expected.getShort(6));
        assertThat(ints[3]).isEqualTo(expected.getInt(12));
        assertThat(longs[3]).isEqualTo(expected.getLong(24));
        assertThat(floats[3]).isEqualTo(expected.getFloat(12));
        assertThat(doubles[3]).isEqualTo(expected.getDouble(24));
    }

    @Test
    void aBufferIsCopiedFromItsPositionWhichDoesNotMove() {
        open();
        DeviceStream stream = device.defaultStream();
        DeviceBuffer buffer = stream.allocate(8);
        FloatBuffer source = FloatBuffer.wrap(new float[] {1, 2, 3, 4}, 1, 2);
        float[] target = {9, 9, 9, 9};

        stream.copy(source.asReadOnlyBuffer(), buffer);
        stream.copy(buffer, FloatBuffer.wrap(target, 1, 3));

        assertThat(target).containsExactly(9, 2, 3, 9);
        assertThat(source.position()).isEqualTo(1);
    }

    @Test
    void anUploadFromTheHeapCapturesItsDataWithoutWaiting() {
        open();
        DeviceStream stream = pausedStream();
        byte[] bytes = bytes(9 * MIB + 1, 1);
        DeviceBuffer buffer = upload(stream, bytes);
        Arrays.fill(bytes, (byte) 0);
        upload(stream, bytes);

        assertThat(stream.isIdle()).isFalse();
        assertThat(download(stream, buffer)).isEqualTo(bytes(9 * MIB + 1, 1));
    }

    @Test
    void aLargeUploadPinsABoundedAmount() {
        open(model -> model.lagging(true).backed(false));
        upload(device.newStream(), new byte[200 * MIB]);
        assertThat(sim.pinnedBytesHeld()).isLessThanOrEqualTo(64 * MIB);
    }

    @Test
    void aDirectBufferIsKeptAliveUntilItsDownloadHasRun() {
        open();
        DeviceStream stream = pausedStream();
        DeviceBuffer buffer = upload(stream, bytes(MIB, 1));
        ByteBuffer target = ByteBuffer.allocateDirect(MIB);
        WeakReference<ByteBuffer> reference = new WeakReference<>(target);
        stream.copy(buffer, target);
        target = null;

        System.gc();
        assertThat(reference.get()).isNotNull();
        assertThat(download(stream, buffer)).isEqualTo(bytes(MIB, 1));
        while (reference.get() != null) {
            System.gc();
        }
    }

    @Test
    void aHostBufferClosedWithACopyQueuedIsNotReusedBeforeIt() {
        open();
        DeviceStream stream = pausedStream();
        DeviceBuffer buffer = stream.allocate(100);
        HostBuffer host = device.allocateHost(1000);
        long address = host.address();
        assertThat(host.isPinned()).isTrue();
        host.write(ByteBuffer.wrap(bytes(1000, 1)));
        stream.copy(host.slice(10, 100), buffer);
        host.close();

        HostBuffer meanwhile = device.allocateHost(1000);
        meanwhile.asByteBuffer().put(new byte[1000]);
        device.memory().emptyHostCache();
        assertThat(meanwhile.address()).isNotEqualTo(address);

        sim.resumeAll();
        assertThat(device.allocateHost(900).address()).isEqualTo(address);
        assertThat(download(stream, buffer)).isEqualTo(Arrays.copyOfRange(bytes(1000, 1), 10, 110));
    }

    @ParameterizedTest
    @CsvSource({
        "sim:1, true, true",
        "sim:1, true, false",
        "sim:1, false, true",
        "sim:1, false, false",
        "other:0, true, true",
        "other:0, true, false"
    })
    void aCopyBetweenDevicesFollowsBothStreamsAndOutlivesItsSource(String far, boolean peers, boolean onSourceStream) {
        Simulator other = simulator(model -> model.type("other").lagging(true).pinnedMemory(false));
        open(model -> model.devices(2).lagging(true).peerAccess(peers), options -> options.provider(other.provider()));
        DeviceStream here = device.newStream();
        DeviceStream there = port.device(far).newStream();
        int size = 5 * MIB + 3;
        DeviceBuffer source = upload(here, bytes(size, 1));
        DeviceBuffer target = there.allocate(size + 1L);
        there.fill(target, (byte) 7);

        (onSourceStream ? here : there).copy(source, target.slice(1, size));
        source.close();
        here.fill(here.allocate(size), (byte) 0);
        here.synchronize();

        assertThat(download(there, target.slice(1, size))).isEqualTo(bytes(size, 1));
        assertThat(download(there, target.slice(0, 1))).containsExactly(7);
        assertThat(sim.calls(Call.COPY_PEER)).isEqualTo(peers && far.equals("sim:1") ? 1 : 0);
    }

    @Test
    void aHostBufferOfAnotherBackendIsStaged() {
        Simulator other = simulator(model -> model.type("other"));
        open(model -> model.lagging(true), options -> options.provider(other.provider()));
        HostBuffer host = port.device("other").allocateHost(200);
        host.write(ByteBuffer.wrap(bytes(100, 1)));
        DeviceStream stream = device.newStream();
        DeviceBuffer buffer = stream.allocate(100);

        stream.copy(host.slice(0, 100), buffer);
        stream.copy(buffer, host.slice(100, 100));

        assertThat(host.slice(100, 100).asByteBuffer()).isEqualTo(ByteBuffer.wrap(bytes(100, 1)));
    }

    @Test
    void aTransferKeepsItsRangeAliveAndLandsOnce() {
        open(model -> model.lagging(true));
        DeviceStream stream = device.newStream();
        DeviceBuffer source = upload(stream, bytes(300, 1));
        DeviceBuffer target = stream.allocate(100);
        try (Transfer out = stream.prepareToSend(source.slice(200, 100));
                Transfer in = stream.prepareToReceive(target)) {
            source.close();
            assertThat(out.ready()).isNotDone();
            out.awaitReady();
            in.ready().join();
            out.region().copyTo(in.region());
            in.land();
            assertThatThrownBy(in::land).isInstanceOf(BadArgumentException.class);
            assertThatThrownBy(out::land).isInstanceOf(BadArgumentException.class);
        }
        assertThat(download(stream, target)).isEqualTo(Arrays.copyOfRange(bytes(300, 1), 200, 300));
    }

    @Test
    void emptyBuffersNeedNoDriver() {
        open();
        DeviceStream stream = device.defaultStream();
        try (DeviceBuffer empty = stream.allocate(0);
                HostBuffer host = device.allocateHost(0)) {
            stream.copy(new int[0], empty);
            stream.copy(empty, empty);
            stream.copy(empty, host);
            stream.fill(empty, (byte) 1);
            assertThat(empty.address()).isZero();
        }
        assertThat(sim.calls(Call.ALLOCATE) + sim.calls(Call.UPLOAD) + sim.calls(Call.DOWNLOAD))
                .isZero();
    }

    @Test
    @Tag("slow")
    void aBufferOverTwoGibibytesWorksOnRealMemory() {
        long size = (2L << 30) + 4099;
        try (Accelport real = Accelport.open(options -> options.backendOption("host", "devices", "2"));
                DeviceStream stream = real.device("host:1").newStream();
                DeviceBuffer buffer = stream.allocate(size);
                HostBuffer host = stream.device().allocateHost(size)) {
            byte[] tail = new byte[8192];
            new Random(1).nextBytes(tail);
            stream.fill(buffer, (byte) 3);
            stream.copy(tail, buffer.slice(size - tail.length, tail.length));
            stream.copy(buffer, host);
            stream.completion().join();

            assertThat(host.slice(size - tail.length, tail.length).asByteBuffer())
                    .isEqualTo(ByteBuffer.wrap(tail));
            assertThat(host.slice(size - tail.length - 1, 1).asByteBuffer().get())
                    .isEqualTo((byte) 3);
            assertThatThrownBy(host::asByteBuffer).hasMessageContaining("Take slices");
        }
    }
}
