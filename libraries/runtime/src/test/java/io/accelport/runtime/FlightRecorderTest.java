package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.sim.Simulator;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlightRecorderTest extends SimulatedTest {
    @TempDir
    Path folder;

    private List<RecordedEvent> events = List.of();

    private void record(Runnable work) throws IOException {
        Path file = folder.resolve("recording.jfr");
        try (Recording recording = new Recording()) {
            recording.start();
            work.run();
            recording.stop();
            recording.dump(file);
        }
        events = RecordingFile.readAllEvents(file);
    }

    private List<String> recorded(String name, String... fields) {
        return events.stream()
                .filter(event -> event.getEventType().getName().equals("io.accelport." + name))
                .map(event -> List.of(fields).stream()
                        .map(event::<Object>getValue)
                        .toList()
                        .toString())
                .toList();
    }

    @Test
    void onlyCallsThatReachTheDriverAreRecordedAlsoOnADeviceThatWasOpenBefore() throws IOException {
        open();
        DeviceStream stream = device.defaultStream();
        record(() -> {
            for (int i = 0; i < 100; i++) {
                stream.allocate(100).close();
                device.allocateHost(1000).close();
            }
            port.close();
        });

        assertThat(recorded("DriverAllocation", "device", "kind", "bytes"))
                .containsExactly("[sim:0, segment, 2097152]", "[sim:0, host, 1024]");
        assertThat(recorded("DriverFree", "kind", "address", "bytes"))
                .containsExactlyInAnyOrderElementsOf(recorded("DriverAllocation", "kind", "address", "bytes"));
    }

    @Test
    void mappedPagesAreRecordedOneByOne() throws IOException {
        open(model -> model, options -> options.settings("expandable_segments:True"));
        record(() -> {
            device.defaultStream().allocate(40 * MIB).close();
            device.memory().emptyCache();
        });

        assertThat(recorded("DriverAllocation", "kind", "bytes"))
                .containsExactly("[page, 20971520]", "[page, 20971520]");
        assertThat(recorded("DriverFree", "kind")).hasSize(2);
    }

    @Test
    void aFullDeviceASwapAndALossAreEachRecordedOnce() throws IOException {
        sim = simulator(model -> model.capacity(100 * MIB));
        openEmpty(options -> {});
        port.install(sim.provider("1"));
        DeviceStream stream = port.device("sim:0").defaultStream();
        stream.allocate(80 * MIB);
        record(() -> {
            assertThatThrownBy(() -> stream.allocate(40 * MIB)).isInstanceOf(OutOfDeviceMemoryException.class);
            port.install(sim.provider("2"));
            sim.injectIllegalAccess(0);
            assertThatThrownBy(stream::synchronize).isInstanceOf(DeviceLostException.class);
            assertThatThrownBy(stream::synchronize).isInstanceOf(DeviceLostException.class);
        });

        assertThat(recorded("OutOfMemory", "device", "requested", "allocated", "limit"))
                .containsExactly(List.of("sim:0", 40 * MIB, 80 * MIB, 100 * MIB).toString());
        assertThat(recorded("BackendChange", "kind", "deviceType", "version")).containsExactly("[handed_over, sim, 2]");
        assertThat(recorded("DeviceLost", "device")).containsExactly("[sim:0]");
    }

    @Test
    void withoutARecordingTheRecorderIsNotStarted() throws Exception {
        assertThat(runChild("-Xlog:class+load").lines().filter(line -> line.contains(" jdk.jfr.")))
                .singleElement()
                .asString()
                .contains("jdk.jfr.FlightRecorder ");
    }

    @Test
    void itRunsOnAJavaThatLacksTheRecorder() throws Exception {
        assertThat(runChild("--limit-modules=java.base,jdk.unsupported")).isEqualTo("allocated 100");
    }

    private static String runChild(String option) throws Exception {
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        option,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Child.class.getName())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        String output = new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(child.waitFor()).isZero();
        return output;
    }

    static final class Child {
        private Child() {}

        public static void main(String[] args) {
            try (Accelport port = Accelport.open(options -> options.onlyGivenProviders()
                            .provider(Simulator.builder().build().provider()));
                    DeviceBuffer buffer = port.device("sim:0").defaultStream().allocate(100)) {
                System.out.print("allocated " + buffer.size());
            }
        }
    }
}
