package io.accelport.allocator.internal.cache;

/** The exporting half of one device's {@link io.accelport.spi.memory.IpcMemory}, as the allocator sees it. */
public interface SegmentExporter {
    byte[] export(long address, long bytes);

    void withdraw(long address, byte[] handle);
}
