package io.accelport.plugin.hip;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.accelport.doubles.HeaderProbe;
import io.accelport.doubles.Prerequisites;
import io.accelport.plugin.support.backend.CaptureMode;
import io.accelport.plugin.support.gpu.GpuCalls;
import io.accelport.plugin.support.gpu.GpuStructures;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.vendortests.Declarations;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The declarations against AMD's own header and library, of whichever release is installed. */
class RealRuntimeTest {
    private static String header() throws Exception {
        return Files.readString(Prerequisites.hipHeaders().resolve("hip/hip_runtime_api.h"), ISO_8859_1);
    }

    private static HipVersion installed() {
        Map<String, Long> numbers = HeaderProbe.hip().values(List.of("HIP_VERSION_MAJOR", "HIP_VERSION_MINOR"));
        return new HipVersion(
                numbers.get("HIP_VERSION_MAJOR").intValue(),
                numbers.get("HIP_VERSION_MINOR").intValue(),
                0);
    }

    @Test
    void everyConstantIsTheHeaders() throws Exception {
        String virtualMemory = "hipDeviceAttributeVirtualMemoryManagementSupported";
        // A header from before that attribute ends just before its number.
        String orNext = header().contains(virtualMemory) ? virtualMemory : "hipDeviceAttributeMemoryPoolsSupported + 1";
        String table = """
                ATTRIBUTE_CAN_MAP_HOST_MEMORY hipDeviceAttributeCanMapHostMemory
                ATTRIBUTE_CAPABILITY_MAJOR hipDeviceAttributeComputeCapabilityMajor
                ATTRIBUTE_CAPABILITY_MINOR hipDeviceAttributeComputeCapabilityMinor
                ATTRIBUTE_MULTIPROCESSORS hipDeviceAttributeMultiprocessorCount
                ATTRIBUTE_MOST_THREADS hipDeviceAttributeMaxThreadsPerBlock
                ATTRIBUTE_MOST_SHARED_BYTES hipDeviceAttributeMaxSharedMemoryPerBlock
                KERNEL_MOST_THREADS HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK
                ATTRIBUTE_WARP_SIZE hipDeviceAttributeWarpSize
                ATTRIBUTE_VIRTUAL_MEMORY %s
                HOST_TO_DEVICE hipMemcpyHostToDevice
                DEVICE_TO_HOST hipMemcpyDeviceToHost
                DEVICE_TO_DEVICE hipMemcpyDeviceToDevice
                HOST_COHERENT hipHostMallocCoherent
                HOST_PORTABLE hipHostMallocPortable & hipHostRegisterPortable
                HOST_MAPPED hipHostMallocMapped
                IPC_HANDLE_BYTES sizeof(hipIpcMemHandle_t)
                LAUNCH_END HIP_LAUNCH_PARAM_END
                LAUNCH_BUFFER_POINTER HIP_LAUNCH_PARAM_BUFFER_POINTER
                LAUNCH_BUFFER_SIZE HIP_LAUNCH_PARAM_BUFFER_SIZE
                STREAM_NON_BLOCKING hipStreamNonBlocking
                EVENT_DISABLE_TIMING hipEventDisableTiming
                NOT_READY hipErrorNotReady
                PEER_ALREADY_ENABLED hipErrorPeerAccessAlreadyEnabled
                NO_DEVICE hipErrorNoDevice
                INVALID_DEVICE hipErrorInvalidDevice
                INVALID_VALUE hipErrorInvalidValue
                LAUNCH_FAILURE hipErrorLaunchFailure
                """.formatted(orNext);
        Declarations.assertConstants(HeaderProbe.hip(), table, HipApi.class, GpuCalls.class, HipErrors.class);
    }

    @Test
    void whatDependsOnTheReleaseIsTheHeaders() {
        String flag = "hipIpcMemLazyEnablePeerAccess";
        String location = "offsetof(hipMemAllocationProp, location.type)";
        Map<String, Long> values = HeaderProbe.hip().values(List.of(flag, location));
        HipVersion installed = installed();

        assertThat(values.get(flag)).isEqualTo(installed.ipcLazyPeerAccess());
        if (installed.mayMapMemory()) {
            assertThat(Declarations.constants(GpuStructures.class))
                    .containsEntry("PROPERTIES_LOCATION_TYPE", values.get(location));
        }
    }

    @Test
    void theAccessDescriptorIsTheHeaders() {
        Map<String, String> expressions = Map.of(
                "PROPERTIES_BYTES", "sizeof(hipMemAllocationProp)",
                "ACCESS_BYTES", "sizeof(hipMemAccessDesc)",
                "ACCESS_LOCATION_TYPE", "offsetof(hipMemAccessDesc, location.type)",
                "ACCESS_LOCATION_ID", "offsetof(hipMemAccessDesc, location.id)",
                "ACCESS_FLAGS", "offsetof(hipMemAccessDesc, flags)",
                "PINNED", "hipMemAllocationTypePinned",
                "ON_DEVICE", "hipMemLocationTypeDevice",
                "READ_WRITE", "hipMemAccessFlagsProtReadWrite");
        Map<String, Long> values = HeaderProbe.hip().values(expressions.values());
        expressions.forEach((name, expression) ->
                assertThat(Declarations.constants(GpuStructures.class)).containsEntry(name, values.get(expression)));
    }

    @Test
    void theKernelNodeAndTheRelaxedModeAreTheHeaders() {
        Declarations.assertKernelNode(
                HeaderProbe.hip(),
                HipGraphApi.KERNEL_NODE,
                "hipKernelNodeParams",
                "func gridDim blockDim sharedMemBytes extra");
        assertThat(HeaderProbe.hip().values(List.of("hipStreamCaptureModeRelaxed")))
                .containsValue((long) CaptureMode.RELAXED);
    }

    @Test
    void everyFunctionHasTheHeadersParameters() throws Exception {
        // The older call without the suffix has fewer parameters.
        String header =
                header().replace("hipStreamGetCaptureInfo(", "older(").replace("CaptureInfo_v2(", "CaptureInfo(");
        Declarations.assertParameters(HeaderProbe.hip(), header, HipApi.class, HipMappingApi.class, HipGraphApi.class);
    }

    @Test
    void theLibraryExportsEverySymbol() {
        assertThat(Declarations.missingFrom(
                        Prerequisites.hipLibrary(), HipApi.class, HipMappingApi.class, HipGraphApi.class))
                .as("all but an optional call that came after release 5.2")
                .isSubsetOf("hipLaunchHostFunc");
    }

    @Test
    void withoutAGpuTheLibraryIsFoundAndSaysThatItHasNone() {
        Prerequisites.hipLibrary();
        assumeFalse(Files.exists(Path.of("/dev/kfd")), "This machine may have an AMD GPU.");
        assertThatExceptionOfType(BackendUnavailableException.class)
                .isThrownBy(() -> new HipProvider().open(BackendContext.of(Map.of())))
                .withMessageMatching("HIP runtime \\d.* has no device\\. hipInit gave code 10[01] .*rocminfo.*");
    }
}
