package io.accelport.cli.replay;

import static io.accelport.cli.CommandRun.accelport;
import static io.accelport.cli.replay.MadeUpDevice.frame;
import static io.accelport.cli.replay.Samples.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.accelport.cli.CommandRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutOfMemoryTest {
    private static final Object[] IN_ATTENTION = {
        frame("??", 0, "c10::cuda::CUDACachingAllocator::Native::DeviceCachingAllocator::malloc"),
        frame("/venv/site-packages/torch/nn/functional.py", 2140, "softmax"),
        frame("/home/job/model.py", 41, "attend"),
        frame("/home/job/train.py", 7, "step")
    };
    private static final Object[] IN_BACKWARD = {
        frame("??", 0, "at::detail::empty_cuda"), frame("??", 0, "torch::autograd::generated::MmBackward0::apply")
    };

    @TempDir
    Path folder;

    /** 1,000 MiB are live, the driver has 50 more, and the request is for 300. The program then lets go of 600. */
    private static MadeUpDevice fullDevice() {
        MadeUpDevice device = new MadeUpDevice(0);
        long largest = device.allocate(600 * MIB, IN_ATTENTION);
        device.allocate(400 * MIB, IN_BACKWARD);
        device.runOut(300 * MIB, 50 * MIB, frame("/home/job/model.py", 58, "project"));
        device.free(largest);
        return device;
    }

    /** Each of ten segments of 100 MiB keeps 12 live, and the request is for 200. */
    private static MadeUpDevice fragmentedDevice() {
        MadeUpDevice device = new MadeUpDevice(0);
        List<Long> fillers = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            device.free(device.allocate(100 * MIB));
            device.allocate(12 * MIB);
            fillers.add(device.allocate(88 * MIB));
        }
        fillers.forEach(device::free);
        device.runOut(200 * MIB, 100 * MIB);
        return device;
    }

    @Test
    void theDeviceThatFailedIsTheHeadlineEvenIfAnotherHasALongerHistory() throws IOException {
        MadeUpDevice busy = new MadeUpDevice(0);
        for (int i = 0; i < 20; i++) {
            busy.allocate(512);
        }
        Path file = Samples.pickle(folder.resolve("two"), MadeUpDevice.snapshotOf(busy, fullDevice()));

        CommandRun run = accelport("replay", file);

        assertThat(run.status()).isZero();
        assertThat(run.out())
                .startsWith("Device 1 ran out of memory: it asked for 300.00 MiB, and the driver had 50.00 MiB free.")
                .contains("came from project (/home/job/model.py:58)", "1000.00 MiB live and 0 B cached")
                .contains("No setting can help", "at least 250.00 MiB more")
                .containsPattern("600.00 MiB +1 +attend \\(/home/job/model.py:41\\)\\s+400.00 MiB +1 +.*MmBackward0");
        assertThat(run.err()).contains("devices [0, 1]", "--device");
        CommandRun other = accelport("replay", file, "--device", 0, "--json");
        assertThat(other.err()).contains("Memory ran out on [1]");
        assertThat(other.json().get("failed_requests")).singleElement().satisfies(failure -> {
            assertThat(failure.get("device").asInt()).isEqualTo(1);
            assertThat(failure.get("bytes").asLong()).isEqualTo(300 * MIB);
        });
    }

    @Test
    void whenNothingFitsThereIsNoBestAndTheNeededMemoryIsEnough() throws IOException {
        Path file = fullDevice().save(folder);

        CommandRun run = accelport("replay", file, "--compare", "--json");

        JsonNode result = run.json();
        assertThat(run.status()).isEqualTo(1);
        assertThat(result.get("best").isNull()).isTrue();
        assertThat(result.get("capacity").asLong()).isEqualTo(1050 * MIB);
        long needed = result.get("needed_capacity").asLong();
        assertThat(needed).isEqualTo(1300 * MIB);
        String settings = result.get("needed_settings").asText();
        assertThat(accelport("replay", file, "--settings", settings, "--capacity", needed)
                        .status())
                .isZero();
        assertThat(accelport("replay", file, "--compare").out()).contains("no setting can help", "MiB more memory");
    }

    @Test
    void everyWhatIfHasTheFailedRequestUnlessItIsLeftOut() throws IOException {
        Path file = fullDevice().save(folder);

        assertThat(accelport("replay", file, "--passes", 1).status()).isEqualTo(1);
        assertThat(accelport("replay", file, "--capacity", "2GiB", "--json")
                        .json()
                        .get("peak_requested")
                        .asLong())
                .isEqualTo(1300 * MIB);
        assertThat(accelport("replay", file, "--passes", 1, "--without-failed-requests")
                        .status())
                .isZero();
    }

    @Test
    void fragmentationIsNamedAndASettingThatCuresItIsRecommended() throws IOException {
        Path file = fragmentedDevice().save(folder);

        CommandRun run = accelport("replay", file, "--compare");

        assertThat(run.status()).isZero();
        assertThat(run.out())
                .contains("120.00 MiB live and 880.00 MiB cached", "880.00 MiB was stuck", "cause is fragmentation")
                .containsPattern("default .* out of memory")
                .contains("where the default runs out", "This rests on 30 allocations");
    }

    @Test
    void theSettingThatFailedIsNeverRecommendedWhenItsFragmentsAreOlderThanTheHistory() throws IOException {
        MadeUpDevice device = fragmentedDevice();
        device.history.clear();
        for (int i = 0; i < 120; i++) {
            device.free(device.allocate(2 * MIB));
        }
        device.runOut(200 * MIB, 100 * MIB);

        JsonNode result =
                accelport("replay", device.save(folder), "--compare", "--json").json();

        assertThat(result.get("best").asText()).isIn("expandable_segments:True", "backend:stitched");
        assertThat(result.get("caveat").asText()).contains("not in the history");
    }

    @Test
    void aFailureWithRoomInTheDriverPointsAtALimit() throws IOException {
        MadeUpDevice device = new MadeUpDevice(0);
        device.allocate(600 * MIB);
        device.runOut(300 * MIB, 9000 * MIB);
        Path file = device.save(folder);

        assertThat(accelport("replay", file).out()).contains("memory fraction");
        assertThat(accelport("replay", file, "--compare").status()).isEqualTo(1);
    }

    @Test
    void theReportShowsTheFailureAndTheOwnersAndNamesStayText() throws IOException {
        MadeUpDevice device = fullDevice();
        device.allocate(500 * MIB, frame("<script>x</script>.py", 1, "\033[2J<b>"));
        device.runOut(900 * MIB, 50 * MIB);
        Path report = folder.resolve("report.html");

        CommandRun run = accelport("replay", device.save(folder), "--report", report);

        assertThat(run.out())
                .contains("the last of 2 requests", "\\u001b[2J<b>")
                .doesNotContain("\033");
        assertThat(report)
                .content()
                .contains("it asked for 900.00 MiB", "at the failure</h2>", "&#60;script&#62;x", ". Out of memory</h3>")
                .doesNotContain("<script>x", "\033");
    }

    @Test
    void aSnapshotWithNoHistoryShowsItsStateAndOwnersInEachFormThatPyTorchWrites() throws IOException {
        MadeUpDevice device = new MadeUpDevice(0);
        device.allocate(4 * MIB, IN_ATTENTION);
        device.free(device.allocate(40 * MIB));
        device.history.clear();
        Map<String, Object> whole = MadeUpDevice.snapshotOf(device);
        Path report = folder.resolve("report.html");

        for (Object form : List.of(whole, Map.of("segments", whole.get("segments")), whole.get("segments"))) {
            Path file = Samples.pickle(folder.resolve("state"), form);
            CommandRun run = accelport("replay", file, "--json", "--report", report);

            assertThat(run.status()).isZero();
            assertThat(run.json().get("final_reserved").asLong()).isEqualTo(60 * MIB);
            assertThat(run.json().get("final_inactive_split").asLong()).isEqualTo(16 * MIB);
            assertThat(run.json().at("/owners/0/site").asText()).isEqualTo("attend (/home/job/model.py:41)");
            assertThat(accelport("replay", file).out()).containsPattern("Stuck in fragments +16.00 MiB");
            assertThat(report).content().contains("Stuck in fragments", "attend (/home/job/model.py:41)");
            assertThat(accelport("replay", file, "--compare").refusal()).contains("_record_memory_history");
            Files.delete(report);
        }
    }

    @Test
    void aDumpWhoseOnlyEntryIsTheFailureStillExplainsIt() throws IOException {
        MadeUpDevice device = fragmentedDevice();
        device.history.subList(0, device.history.size() - 1).clear();

        CommandRun run = accelport("replay", device.save(folder));

        assertThat(run.status()).isZero();
        assertThat(run.out()).contains("asked for 200.00 MiB", "880.00 MiB was stuck");
    }

    @Test
    void aHistoryWithTooFewAllocationsGivesACaveatAndNoRecommendation() throws IOException {
        MadeUpDevice device = new MadeUpDevice(0);
        long first = device.allocate(100 * MIB);
        device.allocate(100 * MIB);
        device.history.clear();
        device.free(first);
        for (int allocations = 0; allocations < 3; allocations++) {
            Path file = device.save(folder);

            CommandRun run = accelport("replay", file, "--compare");

            assertThat(run.status()).isZero();
            assertThat(run.out()).contains("cannot judge").doesNotContain("Least memory");
            assertThat(accelport("replay", file, "--compare", "--json")
                            .json()
                            .get("best")
                            .isNull())
                    .isTrue();
            device.allocate(2 * MIB);
        }
    }
}
