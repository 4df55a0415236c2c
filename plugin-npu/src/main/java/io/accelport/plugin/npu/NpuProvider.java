package io.accelport.plugin.npu;

import com.google.auto.service.AutoService;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.PluginFiles;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.ConfigParserHook;

/** The backend of the type {@code npu}. */
@AutoService(BackendProvider.class)
public final class NpuProvider implements BackendProvider {
    static final String TYPE = "npu";

    private final BackendInfo info = BackendInfo.builder(SPI_VERSION, TYPE)
            .name("Huawei Ascend")
            .version(PluginFiles.version(NpuProvider.class.getResourceAsStream("version.txt")))
            .rank(70)
            .build();

    /** Creates the provider. */
    public NpuProvider() {}

    @Override
    public BackendInfo info() {
        return info;
    }

    @Override
    public ConfigParserHook configHook() {
        return new NpuSettings();
    }

    @Override
    public Backend open(BackendContext context) {
        return DriverSession.open(
                context, "npu/1", Cann.search("AscendCL", "libascendcl.so", "libacl_rt.so"), NpuProvider::assemble);
    }

    private static Backend assemble(DriverSession session) {
        Cann cann = Cann.start(session);
        NpuDevices devices = NpuDevices.list(session, cann);
        NpuStreams streams = new NpuStreams(session, cann, devices);
        IpcImports imports = new IpcImports(session);
        NpuMemory memory = new NpuMemory(session.context(), cann, streams, imports);
        NpuPeerAccess peers = new NpuPeerAccess(session, cann, devices, memory, streams);

        session.offer(new NpuPinnedMemory(session, cann));
        session.offer(peers);
        session.offer(Hccl.collectives(session, cann));
        // What follows came with later releases of CANN, and some chips lack it.
        NpuIpcMemory.find(cann, streams, imports).ifPresent(session::offer);
        NpuVirtualMemory.find(cann, streams, peers).ifPresent(session::offer);
        NpuKernels.find(session, cann).ifPresent(session::offer);
        NpuGraphs.find(cann, streams).ifPresent(session::offer);
        return session.backend(cann.version(), devices, memory, streams);
    }
}
