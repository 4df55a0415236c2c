package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Call;
import io.accelport.runtime.plan.Plan;
import io.accelport.runtime.plan.StepTime;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The simulator's clock counts fills, so these times do not depend on the machine. */
class PlanTest extends SimulatedTest {
    private final List<String> ran = new ArrayList<>();
    private DeviceStream stream;

    @BeforeEach
    void openStream() {
        open(model -> model.devices(2).clock(() -> sim.calls(Call.FILL)), options -> options.workspaceBytes(MIB));
        stream = device.newStream();
    }

    private Consumer<DeviceStream> filling(String name, int times, long bytes) {
        return on -> {
            DeviceSlice scratch = on.workspace().allocate(bytes);
            for (int i = 0; i < times; i++) {
                on.fill(scratch, (byte) 1);
            }
            ran.add(name);
        };
    }

    @Test
    void stepsAreQueuedInOrderAndEachHasTheWholeWorkspace() {
        sim.pause(0, stream.nativeHandle());
        Plan.builder()
                .step("a", filling("a", 1, MIB))
                .step("b", filling("b", 1, MIB))
                .build()
                .run(stream);
        assertThat(ran).containsExactly("a", "b");
        assertThat(stream.isIdle()).isFalse();
    }

    @Test
    void tuningRemembersTheFastestAlternativeThatFitsForThatDevice() {
        Plan plan = Plan.builder()
                .step("once", filling("once", 1, 8))
                .alternative("sum", "slow", filling("slow", 9, MIB))
                .alternative("sum", "fast", filling("fast", 1, MIB))
                .alternative("sum", "greedy", filling("greedy", 0, 2 * MIB))
                .build();

        assertThat(plan.tune(stream)).extracting(StepTime::alternative).containsExactly("once", "slow", "fast");
        assertThat(ran).containsOnlyOnce("once").endsWith("fast");
        ran.clear();
        plan.run(stream);

        assertThat(ran).containsExactly("once", "fast");
        assertThat(plan.choices(device)).isEqualTo(Map.of("once", "once", "sum", "fast"));
        assertThat(plan.choices(port.device("sim:1"))).containsEntry("sum", "slow");
    }

    @Test
    void tuningFailsIfNoAlternativeCanRun() {
        Plan plan = Plan.builder()
                .alternative("sum", "a", filling("a", 1, 2 * MIB))
                .alternative("sum", "b", filling("b", 1, 3 * MIB))
                .build();
        assertThatThrownBy(() -> plan.tune(stream)).isInstanceOf(OutOfDeviceMemoryException.class);
    }

    @Test
    void profilingGivesTheDevicesTimeForEachStep() {
        List<StepTime> times = Plan.builder()
                .step("long", filling("long", 8, MIB))
                .step("short", filling("short", 1, MIB))
                .build()
                .profile(stream);

        assertThat(times).extracting(StepTime::step).containsExactly("long", "short");
        assertThat(times).extracting(time -> time.time().toNanos()).containsExactly(8L, 1L);
        assertThat(port.openHandles()).extracting(OpenHandle::kind).containsExactly("stream");
    }

    @Test
    void aNameIsUsedOnce() {
        assertThatThrownBy(() -> Plan.builder().step("a", on -> {}).step("a", on -> {}))
                .isInstanceOf(BadArgumentException.class);
    }
}
