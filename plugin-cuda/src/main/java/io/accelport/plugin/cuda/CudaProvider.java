package io.accelport.plugin.cuda;

import com.google.auto.service.AutoService;
import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.LibrarySearch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.CaptureMode;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.MappedMemory;
import io.accelport.plugin.support.backend.PluginFiles;
import io.accelport.plugin.support.gpu.GpuAssertionMemory;
import io.accelport.plugin.support.gpu.GpuCompiler;
import io.accelport.plugin.support.gpu.GpuGraphs;
import io.accelport.plugin.support.gpu.GpuIpcMemory;
import io.accelport.plugin.support.gpu.GpuPinnedMemory;
import io.accelport.plugin.support.gpu.GpuRanges;
import io.accelport.plugin.support.gpu.GpuSettings;
import io.accelport.plugin.support.gpu.GpuStreams;
import io.accelport.plugin.support.gpu.GpuStructures;
import io.accelport.plugin.support.gpu.Nccl;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.ConfigParserHook;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.OfflineCompiler;
import java.lang.invoke.MethodHandles;
import java.util.List;

/** The backend of the type {@code cuda}. */
@AutoService(BackendProvider.class)
public final class CudaProvider implements BackendProvider, OfflineCompiler {
    static final String TYPE = "cuda";

    private final BackendInfo info = BackendInfo.builder(SPI_VERSION, TYPE)
            .name("NVIDIA CUDA")
            .version(PluginFiles.version(CudaProvider.class.getResourceAsStream("version.txt")))
            .rank(100)
            .build();

    private final GpuSettings settings = new GpuSettings(List.of("cuda"), List.of("PYTORCH_CUDA_ALLOC_CONF"));

    /** Creates the provider. */
    public CudaProvider() {}

    @Override
    public BackendInfo info() {
        return info;
    }

    @Override
    public ConfigParserHook configHook() {
        return settings;
    }

    @Override
    public Backend open(BackendContext context) {
        // The name without a version, and CUDA_HOME, lead to the toolkit's stub and not to the driver.
        LibrarySearch search = LibrarySearch.of(TYPE, "the NVIDIA driver")
                .linux("libcuda.so.1")
                .windows("nvcuda.dll")
                .folders("/usr/lib/wsl/lib", "/usr/local/nvidia/lib64", "/run/opengl-driver/lib")
                .remedy("Install NVIDIA's display driver, or start the container with access to the GPUs.");
        return DriverSession.open(context, "cuda/1", search, this::assemble);
    }

    @Override
    public byte[] compile(BackendContext context, KernelImage image, String architecture) {
        try (DriverLibrary library =
                CudaToolkit.ANY.nvrtc().option(Nvrtc.OPTION).keepLoaded().open(context)) {
            return Nvrtc.of(context, library).compile(image, architecture);
        }
    }

    private Backend assemble(DriverSession session) {
        CudaApi api = session.library().bind(MethodHandles.lookup(), CudaApi.class);
        CallChecks checks = new CallChecks(CudaErrors.of(api), CudaApi.class);
        CudaDevices devices = CudaDevices.start(session, api, checks);
        CaptureMode captureMode = session.library().has("cuThreadExchangeStreamCaptureMode")
                ? CaptureMode.exchangedBy(api::cuThreadExchangeStreamCaptureMode)
                : CaptureMode.FIXED;
        GpuStreams streams = new GpuStreams(api, checks, captureMode);
        if (session.library().has("cuLaunchHostFunc")) {
            streams.signalThrough(session, devices, api::cuLaunchHostFunc);
        }
        int version = CallChecks.intIfKnown(api::cuDriverGetVersion).orElse(0);
        CudaToolkit toolkit = CudaToolkit.forDriver(version);
        GpuCompiler compiler =
                new GpuCompiler(session, devices, toolkit::nvrtc, library -> Nvrtc.of(session.context(), library));

        session.offer(new GpuPinnedMemory(session, api, checks, settings, captureMode));
        session.offer(new CudaPeerAccess(api, checks, devices));
        CudaKernels kernels = new CudaKernels(session, api, checks, devices, compiler);
        session.offer(kernels);
        CallChecks graphChecks = new CallChecks(checks.errors(), CudaGraphApi.class);
        DriverSession.bindIfComplete(session.library(), MethodHandles.lookup(), CudaGraphApi.class)
                .map(calls -> new GpuGraphs(calls, graphChecks, kernels, CudaGraphApi.KERNEL_NODE))
                .ifPresent(session::offer);
        session.offer(compiler);
        session.offer(Cublas.of(session, toolkit, devices));
        session.offer(Nccl.collectives(session, TYPE, "NCCL", CudaProvider::ncclSearch));
        session.offer(
                new GpuRanges(session, toolkit::nvtx, found -> found.bind(MethodHandles.lookup(), NvtxApi.class)));
        if (devices.allHaveIpc()) {
            session.offer(new GpuIpcMemory(session, api, checks, CudaApi.IPC_LAZY_PEER_ACCESS));
        }
        if (devices.allHave(CudaApi.ATTRIBUTE_CAN_MAP_HOST_MEMORY)) {
            session.offer(new GpuAssertionMemory(api, checks, 0));
        }
        if (devices.allHave(CudaApi.ATTRIBUTE_VIRTUAL_MEMORY)) {
            CallChecks mapping = new CallChecks(checks.errors(), CudaMappingApi.class);
            DriverSession.bindIfComplete(session.library(), MethodHandles.lookup(), CudaMappingApi.class)
                    .map(calls ->
                            new MappedMemory(calls, new GpuStructures(), mapping, streams, true).openingWholeRanges())
                    .ifPresent(session::offer);
        }
        String driver = "CUDA driver " + version / 1000 + "." + version % 1000 / 10;
        return session.backend(driver, devices, new CudaMemory(api, checks, streams), streams);
    }

    private static LibrarySearch ncclSearch() {
        return LibrarySearch.of(TYPE, "NCCL")
                .linux("libnccl.so.2")
                .home("NCCL_HOME", "lib", "lib64")
                .home("CUDA_HOME", "lib64", "lib")
                .folders("/usr/local/cuda/lib64");
    }
}
