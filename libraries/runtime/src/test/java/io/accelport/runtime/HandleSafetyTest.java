package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.Handover;
import io.accelport.spi.memory.PeerAccess;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class HandleSafetyTest extends SimulatedTest {
    private void refused(String why, ThrowingCallable use) {
        long before = transfers();
        assertThatThrownBy(use).isInstanceOf(BadArgumentException.class).hasMessageContaining(why);
        assertThat(transfers()).isEqualTo(before);
    }

    private long transfers() {
        return sim.calls(Call.FILL) + sim.calls(Call.COPY) + sim.calls(Call.UPLOAD) + sim.calls(Call.DOWNLOAD);
    }

    @Test
    void aClosedHandleIsRefusedEvenAfterItsMemoryIsReused() {
        open();
        DeviceStream stream = device.defaultStream();
        DeviceBuffer buffer = stream.allocate(64);
        DeviceSlice slice = buffer.slice(0, 8);
        HostBuffer host = device.allocateHost(8);
        DeviceEvent event = stream.record();
        buffer.close();
        host.close();
        event.close();
        DeviceBuffer reused = stream.allocate(64);
        buffer.close();

        refused("has been closed", () -> stream.fill(slice, (byte) 0));
        refused("has been closed", slice::address);
        refused("has been closed", () -> stream.copy(reused, buffer));
        refused("has been closed", () -> stream.copy(host, reused));
        refused("has been closed", () -> host.read(ByteBuffer.allocate(8)));
        refused("has been closed", () -> stream.waitFor(event));
        assertThat(device.memory().stats().allocatedBytes().current()).isEqualTo(512);
    }

    @Test
    void rangesThatDoNotFitAreRefused() {
        open();
        DeviceStream stream = device.defaultStream();
        DeviceBuffer buffer = stream.allocate(64);

        refused("outside", () -> buffer.slice(60, 5));
        refused("outside", () -> buffer.slice(-1, 1));
        refused("outside", () -> buffer.slice(1, Long.MAX_VALUE));
        refused("outside", () -> buffer.slice(8, 8).slice(4, 5));
        refused("room for 64", () -> stream.copy(new long[9], buffer));
        refused("room for 63", () -> stream.copy(buffer, new byte[63]));
        refused("whole number", () -> stream.copy(buffer.slice(0, 6), new int[2]));
        refused(
                "read-only",
                () -> stream.copy(buffer, ByteBuffer.allocateDirect(64).asReadOnlyBuffer()));
        refused("overlap", () -> stream.copy(buffer.slice(0, 33), buffer.slice(31, 33)));
        refused("negative", () -> stream.allocate(-1));
        refused("no device sim:1", () -> port.device("sim:1"));
        refused("not a device id", () -> port.device("sim:one"));
        stream.copy(buffer.slice(0, 32), buffer.slice(32, 32));
    }

    @Test
    void foreignHandlesAreRefused() {
        open(model -> model.devices(2));
        DeviceStream stream = device.defaultStream();
        DeviceBuffer mine = stream.allocate(8);
        DeviceBuffer far = port.device("sim:1").defaultStream().allocate(16);
        refused("another device", () -> stream.fill(far, (byte) 0));
        refused("another device", () -> stream.copy(far.slice(0, 8), far.slice(8, 8)));

        Simulator second = simulator(model -> model);
        try (Accelport other =
                        Accelport.open(options -> options.onlyGivenProviders().provider(second.provider()));
                DeviceBuffer theirs = other.device("sim:0").defaultStream().allocate(8)) {
            refused("another Accelport", () -> stream.copy(theirs, mine));
            refused(
                    "another Accelport",
                    () -> stream.waitFor(other.device("sim:0").defaultStream()));
        }
    }

    @Test
    void aBufferClosedByAnotherThreadDuringACallIsFreedAfterIt() {
        open();
        DeviceStream stream = device.defaultStream();
        DeviceBuffer buffer = stream.allocate(64);
        sim.beforeNext(
                Call.FILL,
                () -> onNewThread(() -> {
                            buffer.close();
                            device.memory().emptyCache();
                            assertThat(sim.bytesHeld()).isPositive();
                        })
                        .join());

        stream.fill(buffer, (byte) 1);

        device.memory().emptyCache();
        assertThat(sim.bytesHeld()).isZero();
    }

    @Test
    void aUseThatAnotherThreadsCloseHasMissedIsRefused() {
        open();
        DeviceBuffer buffer = device.defaultStream().allocate(64);
        DeviceStream other = device.newStream();
        sim.beforeNext(Call.WAIT_FOR, () -> onNewThread(buffer::close).join());

        refused("has been closed", () -> other.recordUse(buffer));

        assertThat(device.memory().stats().activeBytes().current()).isZero();
    }

    @Test
    void closingAccelportReleasesEverythingAndNamesTheLeaks() {
        open(model -> model.lagging(true), Options::trackAllocationSites);
        DeviceStream stream = device.newStream();
        DeviceBuffer buffer = upload(stream, new byte[3000]);
        HostBuffer host = device.allocateHost(10);
        stream.allocate(1).close();
        CompletableFuture<Void> pending = stream.completion();

        port.close();

        assertThat(pending).isCompleted();
        assertThat(leaks).extracting(OpenHandle::kind).containsExactly("buffer", "stream", "host buffer");
        assertThat(leaks.get(0).bytes()).isEqualTo(3000);
        assertThat(leaks.get(0).site().get(0).getMethodName()).isEqualTo("upload");
        assertThat(LeakReport.text(leaks)).contains("3 handles", "buffer of 2.93 KiB on sim:0", "HandleSafetyTest");
        for (ThrowingCallable use : List.<ThrowingCallable>of(
                buffer::address,
                () -> stream.fill(buffer, (byte) 0),
                () -> stream.allocate(1),
                () -> host.read(ByteBuffer.allocate(10)),
                device::newStream,
                () -> port.device("sim:0"))) {
            assertThatThrownBy(use).isInstanceOf(BackendGoneException.class).hasMessageContaining("closed");
        }
        buffer.close();
        host.close();
        stream.close();
    }

    @Test
    void aLeakReportWithoutSitesNamesTheSwitch() {
        open();
        device.defaultStream().allocate(1);
        assertThat(LeakReport.text(port.openHandles())).contains("1 handle still", "ACCELPORT_TRACK_SITES=true");
    }

    @Test
    void aCapabilityIsLentInsideAScopeThatCannotCloseItsOwnBackend() {
        open(model -> model.devices(2));
        boolean reachable = device.withCapability(PeerAccess.class, peers -> {
            refused("inside withCapability", port::close);
            device.defaultStream().allocate(8).close();
            return peers.canAccess(0, 1);
        });

        assertThat(reachable).isTrue();
        refused("Only Accelport", () -> device.withCapability(Handover.class, Handover::domain));
    }
}
