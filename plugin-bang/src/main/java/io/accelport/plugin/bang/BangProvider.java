package io.accelport.plugin.bang;

import com.google.auto.service.AutoService;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.MappedMemory;
import io.accelport.plugin.support.backend.PluginFiles;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.ConfigParserHook;

/** The backend of the type {@code bang}. */
@AutoService(BackendProvider.class)
public final class BangProvider implements BackendProvider {
    static final String TYPE = "bang";

    private final BackendInfo info = BackendInfo.builder(SPI_VERSION, TYPE)
            .name("Cambricon BANG")
            .version(PluginFiles.version(BangProvider.class.getResourceAsStream("version.txt")))
            .rank(80)
            .build();

    /** Creates the provider. */
    public BangProvider() {}

    @Override
    public BackendInfo info() {
        return info;
    }

    @Override
    public ConfigParserHook configHook() {
        return new BangSettings();
    }

    @Override
    public Backend open(BackendContext context) {
        return DriverSession.open(context, "bang/1", Neuware.search("CNRT", "libcnrt.so"), BangProvider::assemble);
    }

    private static Backend assemble(DriverSession session) {
        Neuware neuware = Neuware.bind(session);
        BangDevices devices = BangDevices.start(session, neuware);
        FaultChecks faults = new FaultChecks(neuware);
        BangQueues queues = new BangQueues(session, neuware.runtime(), faults, devices);
        BangMemory memory = new BangMemory(neuware.runtime(), faults, queues);

        session.offer(new BangPinnedMemory(neuware.runtime(), neuware.runtimeChecks()));
        session.offer(new BangPeerAccess(neuware.runtime(), neuware.runtimeChecks(), faults));
        session.offer(new BangIpcMemory(neuware.runtime(), neuware.runtimeChecks(), queues));
        session.offer(new BangKernels(session, neuware.driver(), neuware.driverChecks()));
        session.offer(new CnnlHandles(session));
        session.offer(Cncl.collectives(session));
        BangGraphs.find(session, faults).ifPresent(session::offer);
        if (devices.allMapMemory()) {
            CallChecks checks = new CallChecks(neuware.driverChecks().errors(), CndrvMappingApi.class);
            neuware.mapping()
                    .map(calls -> new MappedMemory(calls, new CndrvStructures(), checks, queues, false))
                    .ifPresent(session::offer);
        }
        return session.backend(neuware.version(), devices, memory, queues);
    }
}
