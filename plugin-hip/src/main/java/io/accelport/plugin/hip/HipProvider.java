package io.accelport.plugin.hip;

import com.google.auto.service.AutoService;
import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.LibrarySearch;
import io.accelport.plugin.support.Scratch;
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

/** The backend of the type {@code hip}. */
@AutoService(BackendProvider.class)
public final class HipProvider implements BackendProvider, OfflineCompiler {
    static final String TYPE = "hip";

    private final BackendInfo info = BackendInfo.builder(SPI_VERSION, TYPE)
            .name("AMD HIP")
            .version(PluginFiles.version(HipProvider.class.getResourceAsStream("version.txt")))
            .rank(90)
            .build();

    /** PyTorch for ROCm takes CUDA's spellings too, and its users rely on that. */
    private final GpuSettings settings =
            new GpuSettings(List.of("hip", "cuda"), List.of("PYTORCH_HIP_ALLOC_CONF", "PYTORCH_CUDA_ALLOC_CONF"));

    /** Creates the provider. */
    public HipProvider() {}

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
        LibrarySearch search = Rocm.search("the HIP runtime")
                .linux("libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so")
                .windows("amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll")
                .remedy("Install ROCm, or on Windows AMD's display driver.");
        return DriverSession.open(context, "hip/1", search, this::assemble);
    }

    @Override
    public byte[] compile(BackendContext context, KernelImage image, String architecture) {
        try (DriverLibrary library =
                Rocm.hiprtc().option(Hiprtc.OPTION).keepLoaded().open(context)) {
            return Hiprtc.of(context, library).compile(image, architecture);
        }
    }

    private Backend assemble(DriverSession session) {
        HipApi api = session.library().bind(MethodHandles.lookup(), HipApi.class);
        HipVersion version = HipVersion.of(api, session.library().location());
        CallChecks checks = new CallChecks(HipErrors.of(api, version), HipApi.class);
        HipDevices devices = HipDevices.start(session, api, checks, version);
        CaptureMode captureMode = session.library().has("hipThreadExchangeStreamCaptureMode")
                ? CaptureMode.exchangedBy(api::hipThreadExchangeStreamCaptureMode)
                : CaptureMode.FIXED;
        GpuStreams driverStreams = new GpuStreams(api, checks, captureMode);
        if (session.library().has("hipLaunchHostFunc")) {
            driverStreams.signalThrough(session, devices, api::hipLaunchHostFunc);
        }
        HipStreams streams = new HipStreams(session, driverStreams);
        GpuCompiler compiler = new GpuCompiler(
                session, devices, () -> Rocm.hiprtc(version.major()), library -> Hiprtc.of(session.context(), library));

        HostFreeLock lock = new HostFreeLock(session, devices.count());
        session.offer(lock.around(new GpuPinnedMemory(session, api, checks, settings, captureMode)));
        session.offer(new HipPeerAccess(api, checks));
        session.offer(lock.around(new GpuIpcMemory(session, api, checks, version.ipcLazyPeerAccess())));
        HipKernels kernels = new HipKernels(session, api, checks, devices, compiler);
        session.offer(kernels);
        if (version.capturesModuleLaunches()) {
            CallChecks graphChecks = new CallChecks(checks.errors(), HipGraphApi.class);
            DriverSession.bindIfComplete(session.library(), MethodHandles.lookup(), HipGraphApi.class)
                    .map(calls -> new GpuGraphs(calls, graphChecks, kernels, HipGraphApi.KERNEL_NODE))
                    .ifPresent(session::offer);
        }
        session.offer(compiler);
        session.offer(Hipblas.of(session, version));
        session.offer(Nccl.collectives(
                session, TYPE, "RCCL", () -> Rocm.search("RCCL").linux("librccl.so.1")));
        session.offer(new GpuRanges(session, Rocm::roctx, found -> found.bind(MethodHandles.lookup(), RoctxApi.class)));
        if (devices.allHave(HipApi.ATTRIBUTE_CAN_MAP_HOST_MEMORY)) {
            session.offer(lock.around(new GpuAssertionMemory(api, checks, HipApi.HOST_COHERENT)));
        }
        if (version.mayMapMemory() && devices.allHave(HipApi.ATTRIBUTE_VIRTUAL_MEMORY)) {
            CallChecks mapping = new CallChecks(checks.errors(), HipMappingApi.class);
            DriverSession.bindIfComplete(session.library(), MethodHandles.lookup(), HipMappingApi.class)
                    .map(calls -> new MappedMemory(
                            new ReusedReservations(session, calls, lock),
                            new GpuStructures(),
                            mapping,
                            streams,
                            false,
                            (device, address) -> isMapped(calls, device, address)))
                    .ifPresent(session::offer);
        }
        return session.backend(version.toString(), devices, new HipMemory(api, checks, version, lock), streams);
    }

    /** {@code hipMemMap} only logs a failure, and unmapping such an address crashes the process. */
    private static boolean isMapped(HipMappingApi calls, int device, long address) {
        try (Scratch scratch = Scratch.open()) {
            // An access descriptor starts with its location.
            return calls.hipMemGetAccess(scratch.word(), new GpuStructures().readWriteAccess(scratch, device), address)
                    == 0;
        }
    }
}
