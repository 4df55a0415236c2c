package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Call;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostMemory;
import io.accelport.spi.HostRegion;
import io.accelport.spi.UnsupportedFeatureException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The simulator lags, so a copy that was left with the user's memory would run after that is gone. */
@Tag("jdk25")
class HostMemorySafetyTest extends SimulatedTest {
    private static final int SIZE = 20_000;
    private static final byte[] DATA = bytes(SIZE, 1);

    @TempDir
    Path folder;

    private DeviceStream stream;
    private DeviceBuffer buffer;

    @BeforeEach
    void openLagging() {
        open(model -> model.lagging(true));
        stream = device.newStream();
        buffer = stream.allocate(SIZE);
    }

    @Test
    void aDirectBufferMayBeReusedAsSoonAsItsUploadIsQueued() {
        ByteBuffer pooled = ByteBuffer.allocateDirect(SIZE).put(0, DATA);
        stream.copy(pooled, buffer);
        pooled.put(0, new byte[SIZE]);

        assertThat(stream.isIdle()).isFalse();
        assertThat(download(stream, buffer)).isEqualTo(DATA);
    }

    @ParameterizedTest
    @ValueSource(strings = {"floats", "segment", "segment's buffer"})
    void anUploadThroughAnyViewComesAfterAQueuedDownloadToItsMemory(String view) {
        if (!view.equals("floats")) {
            Java22.assume();
        }
        DeviceBuffer source = upload(stream, DATA);
        try (HostBuffer host = device.allocateHost(SIZE)) {
            for (ByteBuffer relay : List.of(ByteBuffer.allocateDirect(SIZE), host.asByteBuffer())) {
                relay.order(ByteOrder.nativeOrder()).put(0, new byte[SIZE]);
                stream.fill(buffer, (byte) 0);
                stream.copy(source, relay);
                switch (view) {
                    case "floats" -> stream.copy(relay.asFloatBuffer(), buffer);
                    case "segment" -> stream.copyFromSegment(Java22.ofBuffer(relay), buffer);
                    default -> stream.copy(Java22.asByteBuffer(Java22.ofBuffer(relay)), buffer);
                }
                assertThat(download(stream, buffer)).isEqualTo(DATA);
            }
        }
    }

    @Test
    void aSegmentThatShowsAClosedHostBufferIsRefused() {
        Java22.assume();
        Object segment;
        try (HostBuffer host = device.allocateHost(SIZE)) {
            segment = Java22.ofBuffer(host.asByteBuffer());
        }

        assertThatThrownBy(() -> stream.copyToSegment(buffer, segment))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContaining("closed");
        assertThatThrownBy(() -> stream.copyFromSegment(segment, buffer))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContaining("closed");
    }

    @Test
    void anUploadStillComesAfterAQueuedDownloadToItsSource() {
        ByteBuffer relay = ByteBuffer.allocateDirect(SIZE);
        DeviceBuffer other = stream.allocate(100);
        stream.copy(DATA, buffer);
        stream.copy(buffer, relay);
        stream.copy(relay.slice(500, 100), other);

        assertThat(sim.calls(Call.SYNCHRONIZE_STREAM)).isZero();
        assertThat(download(stream, other)).isEqualTo(Arrays.copyOfRange(DATA, 500, 600));
    }

    @Test
    void memoryThatIsOnlyAnAddressIsNotLeftToQueuedWork() {
        long address = HostMemory.allocate(SIZE, 8);
        ByteBuffer window = HostRegion.at(address, SIZE).window(0, SIZE);
        stream.copy(DATA, buffer);
        stream.copy(buffer, window);
        assertThat(window).isEqualTo(ByteBuffer.wrap(DATA));

        stream.copy(window.put(0, bytes(SIZE, 2)), buffer);
        HostMemory.free(address);
        assertThat(download(stream, buffer)).isEqualTo(bytes(SIZE, 2));
    }

    @Test
    void aCopyHoldsTheHostBufferBehindAView() {
        long pinnedCalls;
        try (HostBuffer host = device.allocateHost(2 * SIZE)) {
            ByteBuffer view = host.slice(8, SIZE + 8).asByteBuffer().put(8, DATA);
            pinnedCalls = sim.calls(Call.ALLOCATE_PINNED);
            stream.copy(view.duplicate().position(8).asReadOnlyBuffer(), buffer);
            assertThat(sim.calls(Call.ALLOCATE_PINNED)).as("nothing was staged").isEqualTo(pinnedCalls);
            stream.copy(buffer, host.asByteBuffer());
        }
        HostBuffer next = device.allocateHost(2 * SIZE);
        next.write(ByteBuffer.allocate(2 * SIZE));

        assertThat(download(stream, buffer)).isEqualTo(DATA);
        assertThat(next.asByteBuffer()).isEqualTo(ByteBuffer.allocate(2 * SIZE));
    }

    @Test
    void aViewOfAClosedHostBufferIsRefusedEverywhere() {
        HostBuffer open = device.allocateHost(SIZE);
        HostBuffer host = device.allocateHost(SIZE);
        ByteBuffer view = host.asByteBuffer();
        host.close();
        device.memory().emptyHostCache();

        for (Runnable use : List.<Runnable>of(
                () -> stream.copy(view, buffer),
                () -> stream.copy(buffer, view.slice()),
                () -> stream.copy(view.asFloatBuffer(), buffer),
                () -> stream.copy(buffer, view.asLongBuffer()),
                () -> open.write(view),
                () -> open.read(view.asIntBuffer()))) {
            assertThatThrownBy(use::run)
                    .isInstanceOf(BadArgumentException.class)
                    .hasMessageContaining("closed");
        }
    }

    @Test
    void aMappedFileMayShrinkOnceTheCallHasReturned() throws IOException {
        Path path = Files.write(folder.resolve("weights"), DATA);
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            ByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            stream.copy(mapped, buffer);
            stream.copy(buffer, mapped.slice());
            assertThat(stream.isIdle()).isTrue();
            file.truncate(0);
        }
        assertThat(download(stream, buffer)).isEqualTo(DATA);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ofConfined", "ofShared"})
    void anArenaMayCloseAfterTheCallAndIsRefusedFromThenOn(String kind) throws Exception {
        Java22.assume();
        AutoCloseable arena = Java22.arena(kind);
        Object segment = Java22.allocate(arena, SIZE);
        ByteBuffer view = Java22.asByteBuffer(segment);
        stream.copy(DATA, buffer);
        stream.copy(buffer, view);
        assertThat(view).isEqualTo(ByteBuffer.wrap(DATA));
        stream.fill(buffer, (byte) 0);
        stream.copy(view, buffer);
        arena.close();

        for (Runnable use : List.<Runnable>of(
                () -> stream.copy(view, buffer),
                () -> stream.copy(buffer, view),
                () -> stream.copy(view.asFloatBuffer(), buffer),
                () -> stream.copyFromSegment(segment, buffer),
                () -> stream.copyToSegment(buffer, segment),
                () -> device.allocateHost(SIZE).write(view))) {
            assertThatThrownBy(use::run)
                    .isInstanceOf(BadArgumentException.class)
                    .hasMessageContaining("freed");
        }
        assertThat(download(stream, buffer)).isEqualTo(DATA);
        assertThat(port.monitors().get(0).hostStagingBytes()).isZero();
    }

    @Test
    void anArenaThatClosesUnderACopyFailsThatCallAndNothingElse() {
        Java22.assume();
        DeviceBuffer large = stream.allocate(1 << 20);
        for (int round = 0; round < 40; round++) {
            AutoCloseable arena = Java22.arena("ofShared");
            Object segment = Java22.allocate(arena, large.size());
            ByteBuffer view = Java22.asByteBuffer(segment);
            Runnable copy = List.<Runnable>of(
                            () -> stream.copy(view, large),
                            () -> stream.copy(large, view),
                            () -> stream.copyFromSegment(segment, large),
                            () -> stream.copyToSegment(large, segment))
                    .get(round % 4);
            FutureTask<Void> closing = new FutureTask<>(() -> {
                arena.close();
                return null;
            });
            new Thread(closing).start();

            assertThatThrownBy(() -> {
                        while (!closing.isDone()) {
                            copy.run();
                        }
                        copy.run();
                    })
                    .isInstanceOf(BadArgumentException.class);
            assertThat(Thread.interrupted()).isFalse();
        }
        stream.synchronize();
        assertThat(device.isLost()).isFalse();
        assertThat(port.monitors().get(0).hostStagingBytes()).isZero();
    }

    @Test
    void anotherThreadsArenaFailsOnlyThatCall() throws Exception {
        Java22.assume();
        try (AutoCloseable arena = Java22.arena("ofConfined")) {
            ByteBuffer view = Java22.asByteBuffer(Java22.allocate(arena, SIZE));
            assertThatThrownBy(onNewThread(() -> stream.copy(view, buffer))::join)
                    .hasCauseInstanceOf(BadArgumentException.class);
        }
        assertThat(device.isLost()).isFalse();
    }

    @Test
    void aSegmentOnTheHeapIsCopiedAndAnyOtherObjectIsRefused() {
        if (Runtime.version().feature() < 22) {
            assertThatThrownBy(() -> stream.copyFromSegment(DATA, buffer))
                    .isInstanceOf(UnsupportedFeatureException.class);
            return;
        }
        float[] back = new float[3];
        stream.copyFromSegment(Java22.ofArray(new float[] {1, 2}), buffer);
        stream.copyToSegment(buffer.slice(0, 8), Java22.ofArray(back));

        assertThat(back).containsExactly(1, 2, 0);
        assertThatThrownBy(() -> stream.copyFromSegment(DATA, buffer)).hasMessageContaining("got a byte[]");
        assertThatThrownBy(() -> stream.copyToSegment(buffer, Java22.ofArray(back)))
                .isInstanceOf(BadArgumentException.class);
    }

    @Test
    void aFileIsCopiedWholeOrFromAPosition() throws IOException {
        Path path = Files.write(folder.resolve("weights"), DATA);
        stream.copyFromFile(path, buffer);
        assertThat(download(stream, buffer)).isEqualTo(DATA);

        try (FileChannel file = FileChannel.open(path)) {
            stream.copyFromFile(file, 7, buffer.slice(0, 100));
            assertThat(file.position()).isZero();
            assertThatThrownBy(() -> stream.copyFromFile(file, 1, buffer)).hasMessageContaining("outside a file");
        }
        assertThat(download(stream, buffer.slice(0, 100))).isEqualTo(Arrays.copyOfRange(DATA, 7, 107));
        assertThatThrownBy(() -> stream.copyFromFile(path, buffer.slice(0, 1)))
                .isInstanceOf(BadArgumentException.class);
        assertThatThrownBy(() -> stream.copyFromFile(folder, buffer)).hasMessageContaining("not a regular file");
        assertThatThrownBy(() -> stream.copyFromFile(folder.resolve("missing"), buffer))
                .isInstanceOf(NoSuchFileException.class);
    }

    @Test
    @Tag("slow")
    void aFileAndASegmentOverTwoGibibytesTravelThroughBoundedStaging() throws Exception {
        long size = (2L << 30) + SIZE;
        Path path = folder.resolve("weights");
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.seek(size - SIZE);
            file.write(DATA);
        }
        try (Accelport real = Accelport.open();
                DeviceStream own = real.device("host:0").newStream();
                DeviceBuffer weights = own.allocate(size)) {
            DeviceSlice tail = weights.slice(size - SIZE, SIZE);
            own.copyFromFile(path, weights);
            assertThat(download(own, tail)).isEqualTo(DATA);
            if (Runtime.version().feature() >= 22) {
                try (AutoCloseable arena = Java22.arena("ofConfined")) {
                    Object segment = Java22.allocate(arena, size);
                    own.copyToSegment(weights, segment);
                    assertThat(Java22.asByteBuffer(Java22.slice(segment, size - SIZE)))
                            .isEqualTo(ByteBuffer.wrap(DATA));
                    own.fill(tail, (byte) 0);
                    own.copyFromSegment(segment, weights);
                }
                assertThat(download(own, tail)).isEqualTo(DATA);
            }
            assertThat(own.device().memory().hostReservedBytes()).isLessThan(70L * MIB);
        }
    }
}
