package io.accelport.plugin.sim;

import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.ConfigParserHook;
import java.util.function.LongSupplier;

/** The choices made in a {@link Simulator.Builder}. */
record Model(
        String type,
        String version,
        int rank,
        boolean onlyOnRequest,
        ConfigParserHook configHook,
        int devices,
        long capacity,
        boolean backed,
        int alignment,
        int padding,
        boolean freeWaits,
        boolean recordsToNewHandle,
        boolean waitsAcrossDevices,
        boolean lagging,
        boolean handover,
        boolean pinnedMemory,
        boolean peerAccess,
        boolean virtualMemory,
        boolean mapsPageTwice,
        boolean ipc,
        LongSupplier clock) {

    BackendInfo info(String pluginVersion) {
        BackendInfo.Builder info = BackendInfo.builder(BackendProvider.SPI_VERSION, type)
                .name("Simulator")
                .version(pluginVersion)
                .rank(rank);
        return (onlyOnRequest ? info.onlyOnRequest() : info).build();
    }
}
