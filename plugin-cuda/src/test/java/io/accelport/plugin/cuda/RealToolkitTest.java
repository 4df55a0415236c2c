package io.accelport.plugin.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.accelport.doubles.HeaderProbe;
import io.accelport.doubles.Prerequisites;
import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.backend.CaptureMode;
import io.accelport.plugin.support.gpu.GpuCalls;
import io.accelport.plugin.support.gpu.GpuStructures;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.vendortests.Declarations;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The declarations against NVIDIA's own header and stub library. */
class RealToolkitTest {
    @Test
    void everyConstantAndOffsetIsTheHeaders() {
        String table = """
                ATTRIBUTE_WARP_SIZE CU_DEVICE_ATTRIBUTE_WARP_SIZE
                ATTRIBUTE_MULTIPROCESSORS CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
                ATTRIBUTE_CAN_MAP_HOST_MEMORY CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY
                ATTRIBUTE_UNIFIED_ADDRESSING CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING
                ATTRIBUTE_CAPABILITY_MAJOR CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
                ATTRIBUTE_CAPABILITY_MINOR CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR
                ATTRIBUTE_MOST_SHARED_BYTES CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
                ATTRIBUTE_VIRTUAL_MEMORY CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED
                ATTRIBUTE_MOST_THREADS CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK
                ATTRIBUTE_IPC CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED
                KERNEL_MOST_THREADS CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK
                KERNEL_STATIC_SHARED_BYTES CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES
                KERNEL_MOST_DYNAMIC_SHARED_BYTES CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
                JIT_ERROR_LOG CU_JIT_ERROR_LOG_BUFFER
                JIT_ERROR_LOG_BYTES CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES
                IPC_LAZY_PEER_ACCESS CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS
                IPC_HANDLE_BYTES sizeof(CUipcMemHandle)
                LAUNCH_END CU_LAUNCH_PARAM_END
                LAUNCH_BUFFER_POINTER CU_LAUNCH_PARAM_BUFFER_POINTER
                LAUNCH_BUFFER_SIZE CU_LAUNCH_PARAM_BUFFER_SIZE
                STREAM_NON_BLOCKING CU_STREAM_NON_BLOCKING
                EVENT_DISABLE_TIMING CU_EVENT_DISABLE_TIMING
                HOST_PORTABLE CU_MEMHOSTALLOC_PORTABLE & CU_MEMHOSTREGISTER_PORTABLE
                HOST_MAPPED CU_MEMHOSTALLOC_DEVICEMAP
                NOT_READY CUDA_ERROR_NOT_READY
                PEER_ALREADY_ENABLED CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED
                INVALID_VALUE CUDA_ERROR_INVALID_VALUE
                STUB_LIBRARY CUDA_ERROR_STUB_LIBRARY
                NO_DEVICE CUDA_ERROR_NO_DEVICE
                NO_JIT_COMPILER CUDA_ERROR_JIT_COMPILER_NOT_FOUND
                JIT_DISABLED CUDA_ERROR_JIT_COMPILATION_DISABLED
                SYSTEM_NOT_READY CUDA_ERROR_SYSTEM_NOT_READY
                DRIVER_MISMATCH CUDA_ERROR_SYSTEM_DRIVER_MISMATCH
                COMPATIBILITY_UNSUPPORTED CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE
                PROPERTIES_BYTES sizeof(CUmemAllocationProp)
                PROPERTIES_TYPE offsetof(CUmemAllocationProp, type)
                PROPERTIES_LOCATION_TYPE offsetof(CUmemAllocationProp, location.type)
                PROPERTIES_LOCATION_ID offsetof(CUmemAllocationProp, location.id)
                ACCESS_BYTES sizeof(CUmemAccessDesc)
                ACCESS_LOCATION_TYPE offsetof(CUmemAccessDesc, location.type)
                ACCESS_LOCATION_ID offsetof(CUmemAccessDesc, location.id)
                ACCESS_FLAGS offsetof(CUmemAccessDesc, flags)
                PINNED CU_MEM_ALLOCATION_TYPE_PINNED
                ON_DEVICE CU_MEM_LOCATION_TYPE_DEVICE
                READ_WRITE CU_MEM_ACCESS_FLAGS_PROT_READWRITE
                """;
        Declarations.assertConstants(
                HeaderProbe.cuda(), table, CudaApi.class, GpuCalls.class, CudaErrors.class, GpuStructures.class);
    }

    @Test
    void everyFunctionHasTheHeadersParameters() throws Exception {
        String header = Files.readString(Prerequisites.cudaHeaders().resolve("cuda.h"), UTF_8);
        Declarations.assertParameters(HeaderProbe.cuda(), header, CudaApi.class, CudaMappingApi.class);
    }

    /** The header's plain names select calls from 12.0 and 12.3, and it declares the older calls further down. */
    @Test
    void theGraphFunctionsAndTheKernelNodeAreTheHeaders() throws Exception {
        String header = Files.readString(Prerequisites.cudaHeaders().resolve("cuda.h"), UTF_8);
        String older = header.replaceAll("cuStreamGetCaptureInfo\\s*\\(", "other(")
                .replace("cuStreamGetCaptureInfo_v2(", "cuStreamGetCaptureInfo(")
                .replace("cuGraphInstantiate(", "cuGraphInstantiateWithFlags(");
        Declarations.assertParameters(HeaderProbe.cuda(), older, CudaGraphApi.class);
        Declarations.assertExportedBy(Prerequisites.cudaStub(), CudaGraphApi.class);
        Declarations.assertKernelNode(
                HeaderProbe.cuda(),
                CudaGraphApi.KERNEL_NODE,
                "CUDA_KERNEL_NODE_PARAMS_v1",
                "func gridDimX blockDimX sharedMemBytes extra");
        assertThat(HeaderProbe.cuda().values(List.of("CU_STREAM_CAPTURE_MODE_RELAXED")))
                .containsValue((long) CaptureMode.RELAXED);
    }

    @Test
    void everyBestSymbolIsTheOneThatTheHeaderSelects() {
        List<String> symbols = new ArrayList<>(Declarations.symbols(CudaApi.class, CudaMappingApi.class));
        symbols.remove("cuEventElapsedTime");
        List<String> plain =
                symbols.stream().map(name -> name.replaceAll("_v\\d$", "")).toList();
        assertThat(HeaderProbe.cuda().expansions(plain).values()).containsExactlyElementsOf(symbols);
    }

    @Test
    void everyCodeThatTheHeaderCallsFatalLosesTheDevice() throws Exception {
        String header = Files.readString(Prerequisites.cudaHeaders().resolve("cuda.h"), UTF_8);
        DriverErrors errors = CudaErrors.codes().build();
        List<Integer> fatal = Pattern.compile("relaunched[^/]*/\\s*CUDA_ERROR_\\w+\\s*= (\\d+)")
                .matcher(header)
                .results()
                .map(match -> Integer.valueOf(match.group(1)))
                .toList();
        assertThat(fatal).hasSizeGreaterThan(8).allMatch(code -> errors.kind(code) == DriverErrors.Kind.DEVICE_LOST);
    }

    @Test
    void everyNcclFunctionHasTheHeadersParameters() throws Exception {
        String header = Files.readString(Prerequisites.ncclHeaders().resolve("nccl.h"), UTF_8);
        Class<?> api = Class.forName(GpuCalls.class.getPackageName() + ".NcclApi");
        Declarations.assertParameters(HeaderProbe.nccl(), header, api);
        Declarations.assertConstants(
                HeaderProbe.nccl(), "ID_BYTES sizeof(ncclUniqueId)\nIN_PROGRESS ncclInProgress", api);
    }

    @Test
    void theStubExportsEverySymbol() {
        Declarations.assertExportedBy(Prerequisites.cudaStub(), CudaApi.class, CudaMappingApi.class);
    }

    @Test
    void theStubIsReportedAsAStub() {
        Path stub = Prerequisites.cudaStub();
        assertThatExceptionOfType(BackendUnavailableException.class)
                .isThrownBy(() -> new CudaProvider().open(BackendContext.of(Map.of("library", stub.toString()))))
                .withMessageContainingAll(stub + " is the toolkit's stub", "code 34", "Install the display driver");
    }
}
