package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.OutOfDeviceMemoryException;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class WorkspaceTest extends SimulatedTest {
    @Test
    void itIsTakenOnFirstUseCutWithAlignmentAndPaddingAndGivenBackWithItsStream() {
        open(model -> model.padding(32), options -> options.workspaceBytes(4096));
        DeviceStream stream = device.newStream();
        Workspace workspace = stream.workspace();
        assertThat(sim.bytesHeld()).isZero();

        long first = workspace.allocate(500).address();
        assertThat(workspace.allocate(1).address()).isEqualTo(first + 1024);
        workspace.reset();
        assertThat(workspace.used()).isZero();
        assertThat(workspace.allocate(4096).address()).isEqualTo(first);

        stream.close();
        device.memory().emptyCache();
        assertThat(sim.bytesHeld()).isZero();
        assertThatThrownBy(() -> workspace.allocate(1)).hasMessageContaining("has been closed");
    }

    @Test
    void overflowIsAClearErrorThatResizingCures() {
        open(model -> model, options -> options.workspaceBytes(1024));
        Workspace workspace = device.defaultStream().workspace();
        workspace.allocate(1000);

        assertThatThrownBy(() -> workspace.allocate(1))
                .isInstanceOf(OutOfDeviceMemoryException.class)
                .hasMessageContainingAll("workspace", "1000 B of 1.00 KiB", "resize");
        assertThatThrownBy(() -> workspace.allocate(Long.MAX_VALUE)).isInstanceOf(OutOfDeviceMemoryException.class);
        workspace.resize(MIB);
        assertThat(workspace.allocate(MIB).size()).isEqualTo(MIB);

        port.close();
        assertThat(leaks).isEmpty();
    }

    @Test
    void aResetRangeIsRefusedAndItsReuseWaitsForOtherStreams() {
        open();
        DeviceStream stream = device.newStream();
        DeviceStream reader = pausedStream();
        DeviceSlice range = stream.workspace().allocate(64);
        ByteBuffer seen = ByteBuffer.allocateDirect(64);
        stream.copy(bytes(64, 1), range);
        reader.copy(range, seen);

        stream.workspace().reset();
        stream.fill(stream.workspace().allocate(64), (byte) 0);
        stream.synchronize();

        assertThat(seen).isEqualTo(ByteBuffer.wrap(bytes(64, 1)));
        assertThatThrownBy(() -> stream.fill(range, (byte) 0)).hasMessageContaining("has been closed");
    }

    @Test
    void aRangeThatAChannelHasYetToReadIsNotCutAgain() {
        open(model -> model, options -> options.workspaceBytes(4096));
        DeviceStream stream = device.newStream();
        DeviceSlice range = stream.workspace().allocate(64);
        stream.copy(bytes(64, 1), range);

        try (Lease lease = Lease.of(List.of(range), List.of())) {
            stream.workspace().reset();
            stream.fill(stream.workspace().allocate(64), (byte) 0);
            try (Transfer sent = lease.prepareToSend(0, 0, 64)) {
                sent.awaitReady();
                assertThat(sent.region().window(0, 64)).isEqualTo(ByteBuffer.wrap(bytes(64, 1)));
            }
        }
        assertThat(device.memory().stats().allocatedBytes().current()).isEqualTo(4096);
    }
}
