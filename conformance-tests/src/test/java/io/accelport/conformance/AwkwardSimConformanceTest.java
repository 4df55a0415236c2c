package io.accelport.conformance;

import io.accelport.plugin.sim.Simulator;
import io.accelport.spi.BackendProvider;
import org.junit.jupiter.api.Tag;

/** The simulator with every quirk that the SPI allows. Its IPC is off, since that does not reach another process. */
@Tag("slow")
class AwkwardSimConformanceTest implements QuickConformance {
    @Override
    public BackendProvider provider() {
        return Simulator.builder()
                .devices(2)
                .capacity(20L << 30)
                .alignment(64)
                .padding(32)
                .recordsToNewHandle(true)
                .waitsAcrossDevices(false)
                .mapsPageTwice(false)
                .ipc(false)
                .build()
                .provider();
    }
}
