package io.accelport.doubles;

import static io.accelport.doubles.Calls.OUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.opentest4j.TestAbortedException;

class HarnessTest {
    @Test
    void twoCopiesShareNothing() {
        try (DriverDouble first = DriverDouble.builder(Vendor.CUDA).devices(4).build();
                DriverDouble second = DriverDouble.of(Vendor.CUDA);
                Calls one = new Calls(first.library());
                Calls two = new Calls(second.library())) {
            one.ok("cuInit", 0);

            assertThat(one.ok("cuDeviceGetCount", OUT)).isEqualTo(4);
            assertThat(two.status("cuDeviceGetCount", OUT)).isEqualTo(3);
            assertThat(List.of(first.calls("cuInit"), second.calls("cuInit"))).containsExactly(1L, 0L);
        }
    }

    @Test
    void aSymbolCanBeLeftOut() {
        try (DriverDouble driver = DriverDouble.builder(Vendor.CUDA)
                        .without("cuMemAlloc_v2")
                        .build();
                Calls cuda = new Calls(driver.library())) {
            cuda.ok("cuInit", 0);

            assertThatThrownBy(() -> cuda.status("cuMemAlloc_v2", OUT, 1L))
                    .isInstanceOf(UnsatisfiedLinkError.class)
                    .hasMessageContaining("cuMemAlloc_v2");
        }
    }

    @Test
    void aLibraryWhoseDependencyIsMissingDoesNotLoad() {
        try (DriverDouble driver =
                DriverDouble.builder(Vendor.CUDA).withMissingDependency().build()) {
            assertThat(driver.library()).exists();
            assertThatThrownBy(() -> new Calls(driver.library()))
                    .isInstanceOf(UnsatisfiedLinkError.class)
                    .hasMessageContaining(DriverDouble.MISSING_DEPENDENCY);
        }
    }

    @Test
    void countsOutliveTheLibraryAndClosingUnmapsTheCore() throws IOException {
        String folder;
        try (DriverDouble driver = DriverDouble.of(Vendor.CUDA)) {
            folder = driver.library().getParent().toString();
            try (Calls cuda = new Calls(driver.library())) {
                cuda.ok("cuInit", 0);
                cuda.ok("cuCtxSetCurrent", cuda.ok("cuDevicePrimaryCtxRetain", OUT, 0));
                cuda.ok("cuMemsetD8Async", cuda.ok("cuMemAlloc_v2", OUT, 8L), 1, 8L, 0L);
            }

            assertThat(driver.unloads()).isOne();
            assertThat(driver.leaks()).isEqualTo(Map.of("context", 1L, "memory", 1L));
            assertThatThrownBy(driver::assertClean).hasMessageContaining("memory=1");
        }
        assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain(folder);
    }

    @Test
    void closingEndsTheThreadsOfALibraryThatStaysLoaded() throws Exception {
        try (Rig rig = new Rig(Vendor.HIP)) {
            Set<Path> before = streamThreads();
            rig.fill(rig.newStream(), rig.allocate(8L), 0, 8);
            Set<Path> started = streamThreads();
            started.removeAll(before);
            assertThat(started).hasSize(1);

            rig.driver.close();

            while (started.stream().anyMatch(Files::exists)) {
                Thread.sleep(1); // The kernel lists a thread for a moment after it has been joined.
            }
        }
    }

    private static Set<Path> streamThreads() throws IOException {
        try (Stream<Path> threads = Files.list(Path.of("/proc/self/task"))) {
            return threads.filter(HarnessTest::isStreamThread).collect(Collectors.toCollection(HashSet::new));
        }
    }

    private static boolean isStreamThread(Path thread) {
        try {
            return Files.readString(thread.resolve("comm")).startsWith("double-stream");
        } catch (IOException endedMeanwhile) {
            return false;
        }
    }

    @Test
    void theProbeReadsTheRealHeaders() {
        assertThat(HeaderProbe.cuda().values(List.of("CUDA_ERROR_NOT_READY", "offsetof(CUmemAccessDesc, flags)")))
                .containsValues(600L, 8L);
        assertThat(HeaderProbe.cuda().expansions(List.of("cuMemAlloc"))).containsValue("cuMemAlloc_v2");
        assertThat(HeaderProbe.hip().values(List.of("HIP_LAUNCH_PARAM_END"))).containsValue(3L);
    }

    @Test
    void aMissingToolSkipsATestWithTheReasonButFailsItInCi() {
        assertThatThrownBy(() -> Prerequisites.require(Optional.empty(), "a lathe", false))
                .isInstanceOf(TestAbortedException.class)
                .hasMessageContaining("a lathe");
        assertThatThrownBy(() -> Prerequisites.require(Optional.empty(), "a lathe", true))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("a lathe");
    }
}
