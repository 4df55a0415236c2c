package io.accelport.plugin.opencl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.doubles.Prerequisites;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.kernel.AssertionMemory;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The drivers that PoCL cannot play are stand-ins here, which only describe their devices. */
class DeviceDiscoveryTest {
    private static final String STAND_IN = """
            #include <string.h>
            static const struct { const char *name; long type, svm; } devices[] = { %s };
            static int give(const void *value, size_t bytes, void *out, size_t *size) {
                if (out) memcpy(out, value, bytes);
                if (size) *size = bytes;
                return 0;
            }
            int clGetPlatformIDs(int room, long *out, int *count) { *out = 1; *count = 1; return 0; }
            int clGetPlatformInfo(long p, int name, size_t room, void *out, size_t *size) { return give("Stand-in", 9, out, size); }
            int clGetDeviceIDs(long p, long type, int room, long *out, int *count) {
                for (*count = 0; devices[*count].name; ++*count) out[*count] = *count;
                return *count ? 0 : -1;
            }
            int clGetDeviceInfo(long d, int name, size_t room, void *out, size_t *size) {
                int yes = 1;
                switch (name) {
                case 0x1000: return give(&devices[d].type, 8, out, size);
                case 0x1027: return give(&yes, 4, out, size);
                case 0x102B: return give(devices[d].name, strlen(devices[d].name) + 1, out, size);
                case 0x102F: return give("OpenCL 1.2", 11, out, size);
                case 0x1053: return devices[d].svm ? give(&devices[d].svm, 8, out, size) : -30;
                default: return -30;
                }
            }
            """;

    @TempDir
    Path folder;

    private Path standIn(String devices) throws Exception {
        StringBuilder source = new StringBuilder(STAND_IN.formatted(devices + "{0}"));
        for (Method method : OpenClApi.class.getMethods()) {
            if (!STAND_IN.contains(method.getName())) {
                source.append("void " + method.getName() + "(void) { __builtin_trap(); }\n");
            }
        }
        Files.writeString(folder.resolve("driver.c"), source);
        String compiler = Prerequisites.compiler().toString();
        ChildJvm.run(folder, Map.of(), List.of(compiler, "-shared", "-fPIC", "-o", "driver.so", "driver.c"));
        return folder.resolve("driver.so");
    }

    private static Backend open(Path library) {
        return new OpenClProvider().open(BackendContext.of(Map.of("library", library.toString())));
    }

    @Test
    void withoutTheIcdLoaderItSaysSo() {
        assertThatThrownBy(() -> open(folder.resolve("libOpenCL.so.1")))
                .isInstanceOf(BackendUnavailableException.class)
                .hasMessageContainingAll("Cannot find the OpenCL ICD loader", "ACCELPORT_OPENCL_LIBRARY");
    }

    static final class Open {
        public static void main(String[] args) {
            try (Backend backend = new OpenClProvider().open(BackendContext.of(Map.of()))) {
                System.out.println("opened " + backend.driver());
            } catch (BackendUnavailableException e) {
                System.out.println(e.getMessage());
            }
        }
    }

    @Test
    void theRealLoaderWithNoDriverReportsNoPlatform() throws Exception {
        Pocl.require();
        Path vendors = Files.createDirectory(folder.resolve("vendors"));
        assertThat(ChildJvm.runMain(folder, Open.class, Map.of("OCL_ICD_VENDORS", vendors.toString())))
                .contains("finds no platform", "CL_PLATFORM_NOT_FOUND_KHR", "pocl-opencl-icd");
    }

    @Test
    void aDriverThatIsInstalledButDoesNotLinkIsNamedInTheLoadersWords() throws Exception {
        Path vendors = Files.createDirectory(folder.resolve("vendors"));
        Files.writeString(folder.resolve("empty.c"), "");
        String compiler = Prerequisites.compiler().toString();
        ChildJvm.run(folder, Map.of(), List.of(compiler, "-shared", "-o", "libgone.so", "empty.c"));
        ChildJvm.run(
                folder,
                Map.of(),
                List.of(compiler, "-shared", "-o", "acme.so", "empty.c", "-Wl,--no-as-needed", "-L.", "-lgone"));
        Path icd = Files.writeString(vendors.resolve("acme.icd"), folder.resolve("acme.so") + "\n");
        Map<String, String> environment = Map.of("OCL_ICD_VENDORS", vendors.toString());
        String refusal = "the driver in " + icd + " does not load: libgone.so: cannot open shared object file";
        Path pocl = Prerequisites.pocl();

        assertThat(ChildJvm.runMain(folder, Open.class, environment)).contains(refusal, "finds no platform");

        Files.copy(pocl, vendors.resolve("pocl.icd"));
        assertThat(ChildJvm.runMain(folder, Open.class, environment))
                .startsWith("opened Portable Computing Language")
                .contains(refusal);
    }

    @Test
    void aPlatformWithoutDevicesIsNamed() throws Exception {
        Path library = standIn("");
        assertThatThrownBy(() -> open(library))
                .isInstanceOf(BackendUnavailableException.class)
                .hasMessageContaining("Stand-in has no device");
    }

    @Test
    void aDeviceWithoutSharedVirtualMemoryIsNamed() throws Exception {
        Path library = standIn("{\"Old card\", 4, 0},");
        assertThatThrownBy(() -> open(library))
                .isInstanceOf(BackendUnavailableException.class)
                .hasMessageContaining("Old card (OpenCL 1.2) has no shared virtual memory");
    }

    @Test
    void acceleratorsComeFirstAndCoarseMemoryRulesOutAssertions() throws Exception {
        try (Backend backend = open(standIn("{\"CPU\", 2, 3}, {\"Old card\", 4, 0}, {\"GPU\", 4, 1},"))) {
            assertThat(IntStream.range(0, backend.devices().count())
                            .mapToObj(i -> backend.devices().properties(i).name()))
                    .containsExactly("GPU", "CPU");
            assertThat(backend.capability(AssertionMemory.class)).isEmpty();
        }
    }

    @Test
    void itRanksBelowAVendorsPluginThatSetsNoRank() {
        assertThat(new OpenClProvider().info().rank()).isNegative();
    }
}
