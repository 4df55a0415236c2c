package io.accelport.conformance.mutants;

import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.spi.Backend;
import io.accelport.spi.HostRegion;
import java.nio.ByteBuffer;

/** Reads and writes device memory in a stream's order by waiting for it, so that the host can play kernels and ranks. */
record HostSide(Backend backend) {
    byte[] read(int device, long stream, long address, long bytes) {
        HostRegion region = HostRegion.of(ByteBuffer.allocateDirect((int) bytes));
        backend.memory().download(device, stream, address, region);
        backend.streams().synchronizeStream(device, stream);
        return Bytes.of(region);
    }

    void write(int device, long stream, long address, byte[] bytes) {
        HostRegion region = Bytes.put(HostRegion.of(ByteBuffer.allocateDirect(bytes.length)), bytes);
        backend.memory().upload(device, stream, region, address);
        backend.streams().synchronizeStream(device, stream);
    }
}
