package io.accelport.plugin.sim;

import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.Capability;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import java.nio.ByteBuffer;
import java.util.Map;

/** An open simulator with device 0 bound. */
final class Rig {
    final Simulator simulator;
    final Backend backend;
    final AllocatorHooks memory;
    final StreamProvider streams;

    Rig(Simulator.Builder builder) {
        simulator = builder.build();
        backend = simulator.provider().open(BackendContext.of(Map.of()));
        memory = backend.memory();
        streams = backend.streams();
        backend.devices().bind(0);
    }

    static HostRegion host(int bytes) {
        return HostRegion.of(ByteBuffer.allocateDirect(bytes));
    }

    <T extends Capability> T capability(Class<T> type) {
        return backend.capability(type).orElseThrow();
    }

    long pausedStream() {
        long stream = streams.createStream(0, StreamPriority.NORMAL);
        simulator.pause(0, stream);
        return stream;
    }

    long record(long stream) {
        return streams.record(0, streams.createEvent(0, true), stream);
    }

    byte read(long address) {
        HostRegion region = host(1);
        memory.download(0, 0, address, region);
        return region.window(0, 1).get();
    }
}
