package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Call;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.StreamPriority;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BorrowingTest extends SimulatedTest {
    private final BlockingQueue<String> released = new LinkedBlockingQueue<>();

    /** Other code in the process, which uses the same driver. */
    private Backend lender;

    @BeforeEach
    void openBoth() {
        open();
        lender = sim.provider().open(BackendContext.of(Map.of()));
    }

    private <T> T asLender(Supplier<T> call) {
        long token = lender.devices().bind(0);
        try {
            return call.get();
        } finally {
            lender.devices().restore(token);
        }
    }

    private Runnable freeing(long address, Supplier<String> note) {
        return () -> released.add(asLender(() -> {
            String seen = note.get();
            lender.memory().free(0, address, 64);
            return seen;
        }));
    }

    @Test
    void borrowedMemoryIsReleasedOnceAfterItsCopyAndNeverCachedOrFreed() throws InterruptedException {
        long address = asLender(() -> lender.memory().allocate(0, 64));
        DeviceStream reader = pausedStream();
        ByteBuffer seen = ByteBuffer.allocateDirect(64);
        DeviceBuffer borrowed =
                device.defaultStream().borrow(address, 64, freeing(address, () -> "saw " + seen.get(63)));
        device.defaultStream().fill(borrowed, (byte) 4);
        reader.copy(borrowed, seen);

        borrowed.close();
        borrowed.close();
        device.defaultStream().completion().join();
        assertThat(device.defaultStream().allocate(64).address()).isNotEqualTo(address);
        device.memory().emptyCache();
        assertThat(sim.calls(Call.FREE)).isZero();

        sim.resumeAll();
        assertThat(released.take()).isEqualTo("saw 4");
        port.close();
        assertThat(released).isEmpty();
    }

    @Test
    void closingAccelportReleasesWhatIsStillBorrowed() {
        long address = asLender(() -> lender.memory().allocate(0, 64));
        DeviceBuffer borrowed = device.defaultStream().borrow(address, 64, freeing(address, () -> "released"));

        port.close();
        borrowed.close();

        assertThat(released).containsExactly("released");
        assertThat(leaks).extracting(OpenHandle::kind).containsExactly("borrowed buffer");
    }

    @Test
    void aBorrowedStreamIsDrainedAndForgottenBeforeItsRelease() throws InterruptedException {
        long handle = asLender(() -> lender.streams().createStream(0, StreamPriority.NORMAL));
        sim.pause(0, handle);
        DeviceStream borrowed = device.borrowStream(
                handle,
                () -> released.add(asLender(() -> {
                    String state = lender.streams().isIdle(0, handle) ? "idle" : "busy";
                    lender.streams().destroyStream(0, handle);
                    return state;
                })));
        assertThatThrownBy(() -> device.borrowStream(handle, () -> {})).isInstanceOf(BadArgumentException.class);
        DeviceBuffer madeThere = upload(borrowed, bytes(64, 1));
        DeviceBuffer usedThere = device.defaultStream().allocate(64);
        borrowed.copy(madeThere, usedThere);

        borrowed.close();
        assertThat(released.take()).isEqualTo("idle");

        for (DeviceBuffer buffer : List.of(madeThere, usedThere)) {
            assertThat(download(device.defaultStream(), buffer)).isEqualTo(bytes(64, 1));
            buffer.close();
        }
        device.memory().emptyCache();
        assertThat(sim.bytesHeld()).isZero();
    }

    /** AMD's runtime reads an event's stream when the event is queried, even if the lender has destroyed that stream. */
    @Test
    void noEventOfABorrowedStreamIsQueriedOnceTheLenderHasItBack() throws InterruptedException {
        long handle = asLender(() -> lender.streams().createStream(0, StreamPriority.NORMAL));
        sim.pause(0, handle);
        DeviceStream borrowed = device.borrowStream(handle, () -> released.add("back"));
        try (DeviceBuffer target = borrowed.allocate(64);
                HostBuffer source = device.allocateHost(64)) {
            borrowed.copy(source, target);
        }
        borrowed.close();
        assertThat(released.take()).isEqualTo("back");
        long queries = sim.calls(Call.IS_FINISHED);

        device.allocateHost(4096).close();

        assertThat(sim.calls(Call.IS_FINISHED)).isEqualTo(queries);
        asLender(() -> {
            lender.streams().destroyStream(0, handle);
            return handle;
        });
    }
}
