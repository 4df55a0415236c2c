package io.accelport.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.plugin.sim.Simulator;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceMemory;
import io.accelport.runtime.DeviceStream;
import org.junit.jupiter.api.AfterEach;

/** Two simulated devices of 1000 MiB. After each test, the driver must hold nothing and have seen no misuse. */
abstract class SimulatedMemory {
    static final long MIB = 1 << 20;

    final Simulator simulator =
            Simulator.builder().devices(2).capacity(1000 * MIB).build();
    final Accelport port = open(simulator);
    final Device device = port.device("sim:0");
    final DeviceMemory memory = device.memory();
    final DeviceStream stream = device.defaultStream();

    /** Tests leave buffers open, since closing Accelport has to release them. */
    static Accelport open(Simulator simulator) {
        return Accelport.open(options ->
                options.onlyGivenProviders().provider(simulator.provider()).onLeak(leak -> {}));
    }

    /** Returns the address that it had. */
    static long close(DeviceBuffer buffer) {
        try (buffer) {
            return buffer.address();
        }
    }

    static byte[] read(DeviceStream on, DeviceBuffer buffer) {
        byte[] bytes = new byte[(int) buffer.size()];
        on.copy(buffer, bytes);
        return bytes;
    }

    @AfterEach
    void nothingIsLeftAndTheDriverWasNotMisused() {
        port.close();
        assertThat(simulator.violations()).isEmpty();
        assertThat(simulator.bytesHeld()).isZero();
        assertThat(simulator.liveReservations()).isZero();
        assertThat(simulator.liveImports()).isZero();
    }
}
