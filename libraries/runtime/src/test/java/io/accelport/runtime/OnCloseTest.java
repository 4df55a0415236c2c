package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.plugin.sim.Simulator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class OnCloseTest {
    @Test
    void actionsRunOnceWhileDevicesStillWorkAndWhatTheyCloseIsNoLeak() {
        List<String> seen = new CopyOnWriteArrayList<>();
        Accelport port = Accelport.open(options -> options.onlyGivenProviders()
                .provider(Simulator.builder().build().provider())
                .onLeak(leak -> seen.add("leak")));
        DeviceStream stream = port.device("sim:0").defaultStream();
        DeviceBuffer buffer = stream.allocate(1);
        port.onClose(() -> {
            throw new IllegalStateException("harms no other action");
        });
        port.onClose(() -> seen.add("withdrawn")).close();
        port.onClose(() -> {
            stream.fill(buffer, (byte) 1);
            buffer.close();
            seen.add("first");
        });

        port.close();
        port.close();
        port.onClose(() -> seen.add("late"));

        assertThat(seen).containsExactly("first", "late");
    }
}
