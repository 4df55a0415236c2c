package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Call;
import io.accelport.runtime.plan.Plan;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.UnsupportedFeatureException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Saved choices, and plans inside a capture. The simulator's clock counts fills. */
class PlanTuningTest extends SimulatedTest {
    private DeviceStream stream;
    private Path file;

    @BeforeEach
    void openStream(@TempDir Path folder) {
        open(model -> model.devices(2).clock(() -> sim.calls(Call.FILL)), options -> options.workspaceBytes(MIB));
        stream = device.newStream();
        file = folder.resolve("new/plan.tuning");
    }

    private static Consumer<DeviceStream> filling(int times) {
        return on -> {
            DeviceSlice scratch = on.workspace().allocate(8);
            for (int i = 0; i < times; i++) {
                on.fill(scratch, (byte) 1);
            }
        };
    }

    private static Plan.Builder sum() {
        return Plan.builder()
                .step("clear", filling(1))
                .alternative("sum", "slow", filling(5))
                .alternative("sum", "fast", filling(1));
    }

    private void tuneAndSave(Plan plan, Device on) throws IOException {
        plan.tune(on.defaultStream());
        plan.saveTuning(file, on);
    }

    @Test
    void anotherPlanTakesTheChoicesWithoutRunningAnything() throws IOException {
        assertThat(sum().build().loadTuning(file, device)).isFalse();
        tuneAndSave(sum().build(), device);
        long fills = sim.calls(Call.FILL);

        Plan later = sum().build();
        assertThat(later.loadTuning(file, device)).isTrue();
        assertThat(later.loadTuning(file, port.device("sim:1")))
                .as("a model of another name")
                .isFalse();

        assertThat(later.choices(device)).containsEntry("sum", "fast");
        assertThat(later.choices(port.device("sim:1"))).containsEntry("sum", "slow");
        assertThat(sim.calls(Call.FILL)).isEqualTo(fills);
        assertThat(file.getParent().toFile().list()).containsExactly("plan.tuning");
    }

    @Test
    void eachKindOfDeviceHasItsOwnChoicesInOneFile() throws IOException {
        port.install(simulator(model -> model.type("other").clock(() -> 0)).provider());
        Device other = port.device("other:0");
        tuneAndSave(sum().build(), device);
        assertThat(sum().build().loadTuning(file, other)).isFalse();
        tuneAndSave(sum().build(), other);

        Plan later = sum().build();
        assertThat(later.loadTuning(file, device)).isTrue();
        assertThat(later.loadTuning(file, other)).isTrue();
        assertThat(later.choices(device)).containsEntry("sum", "fast");
        assertThat(later.choices(other)).containsEntry("sum", "slow");
    }

    @Test
    void aPlanWithANewStepOrAlternativeTakesNothing() throws IOException {
        tuneAndSave(sum().build(), device);
        for (Plan.Builder changed : List.of(
                sum().alternative("sum", "newer", filling(0)),
                sum().alternative("scan", "a", filling(1)).alternative("scan", "b", filling(1)))) {
            Plan plan = changed.build();
            assertThat(plan.loadTuning(file, device)).isFalse();
            assertThat(plan.choices(device)).containsEntry("sum", "slow");
            assertThatThrownBy(() -> plan.saveTuning(file, device)).hasMessageContaining("Call tune() first");
        }
    }

    @Test
    void anyNameComesBack() throws IOException {
        String step = "a\tb\r\ncrc32 0";
        String name = " %0041 $1 \\ 日本 \uD83D\uDE00 \uD800 ";
        Plan.Builder odd = Plan.builder().alternative(step, "", filling(2)).alternative(step, name, filling(1));
        tuneAndSave(odd.build(), device);

        Plan later = odd.build();
        assertThat(later.loadTuning(file, device)).isTrue();
        assertThat(later.choices(device)).containsEntry(step, name);
    }

    @Test
    void aFileThatWindowsHasSavedStillLoads() throws IOException {
        tuneAndSave(sum().build(), device);
        Files.writeString(file, "\uFEFF" + Files.readString(file).replace("\n", "\r\n") + "\r\n");
        assertThat(sum().build().loadTuning(file, device)).isTrue();
    }

    @Test
    void everyChangedByteAndEveryCutIsRefusedByName() throws IOException {
        Plan plan = sum().build();
        tuneAndSave(plan, device);
        byte[] intact = Files.readAllBytes(file);
        for (int at = 0; at < intact.length - 1; at++) {
            byte[] changed = intact.clone();
            changed[at] ^= 1;
            for (byte[] damaged : List.of(changed, Arrays.copyOf(intact, at))) {
                Files.write(file, damaged);
                assertThatThrownBy(() -> plan.loadTuning(file, device))
                        .isInstanceOf(BadArgumentException.class)
                        .hasMessageContainingAll(file.toString(), "tuning file");
            }
        }
    }

    @Test
    void anEditedOrLaterOrForeignFileIsNamedAndNeverOverwritten() throws IOException {
        Plan plan = sum().build();
        tuneAndSave(plan, device);
        String intact = Files.readString(file);
        assertRefused(plan, intact.replace("sum\tfast", "sum\tslow"), "damaged or was edited");
        assertRefused(plan, intact.replace("tuning 1", "tuning 2"), "of version 2");
        assertRefused(plan, "{\"my\": \"settings\"}", "is not a tuning file");
        assertThatThrownBy(() -> plan.loadTuning(file.getParent(), device)).hasMessageContaining("is a folder");
    }

    private void assertRefused(Plan plan, String text, String cause) throws IOException {
        Files.writeString(file, text);
        assertThatThrownBy(() -> plan.loadTuning(file, device)).hasMessageContaining(cause);
        assertThatThrownBy(() -> plan.saveTuning(file, device)).hasMessageContaining(cause);
        assertThat(Files.readString(file)).isEqualTo(text);
    }

    @Test
    void aCapturedPlanReusesScratchMemoryOfItsOwn() {
        DeviceBuffer result = stream.allocate(20);
        Plan.Builder steps = Plan.builder();
        byte[] expected = new byte[20];
        for (int i = 0; i < expected.length; i++) {
            byte at = (byte) i;
            expected[i] = at;
            steps.step("step " + i, on -> {
                DeviceSlice scratch = on.workspace().allocate(MIB);
                assertThat(scratch.address() % 256).isZero();
                on.fill(scratch, at);
                on.copy(scratch.slice(MIB - 1, 1), result.slice(at, 1));
            });
        }
        DeviceSlice outside = stream.workspace().allocate(2);
        stream.fill(outside, (byte) 77);
        long reserved = sim.bytesHeld();

        try (DeviceGraph graph = stream.capture(steps.build()::run);
                DeviceStream other = device.newStream()) {
            other.launch(graph);
            assertThat(download(other, result)).isEqualTo(expected);
            assertThat(download(stream, outside)).containsExactly(77, 77);
            assertThat(sim.bytesHeld() - reserved).as("one segment").isLessThanOrEqualTo(20 * MIB);
            assertThat(device.memory().stats().allocations().current())
                    .as("the result and the workspace")
                    .isEqualTo(2);
        }
    }

    @Test
    void aCaptureKeepsTheWorkspacesLimitAndEndsItsRanges() {
        DeviceSlice[] left = new DeviceSlice[1];
        stream.capture(on -> {
                    left[0] = on.workspace().allocate(MIB / 2 + 1);
                    assertThatThrownBy(() -> on.workspace().allocate(MIB / 2))
                            .isInstanceOf(OutOfDeviceMemoryException.class);
                    assertThatThrownBy(() -> sum().build().tune(on)).isInstanceOf(UnsupportedFeatureException.class);
                })
                .close();
        assertThatThrownBy(() -> stream.fill(left[0], (byte) 0)).hasMessageContaining("closed");
        assertThat(stream.workspace().used()).isZero();
    }

    @Test
    void aGraphReplaysTheLoadedChoice() throws IOException {
        tuneAndSave(sum().build(), device);
        Plan later = sum().build();
        later.loadTuning(file, device);
        try (DeviceGraph graph = stream.capture(later::run)) {
            long before = sim.calls(Call.FILL);
            stream.launch(graph);
            assertThat(sim.calls(Call.FILL) - before).isEqualTo(2);
        }
    }
}
