package io.accelport.spi;

/** The converter for memory that the host cannot touch. */
final class StagingConverter implements TransportConverter {
    private final AllocatorHooks memory;

    StagingConverter(AllocatorHooks memory) {
        this.memory = memory;
    }

    @Override
    public HostRegion prepareToSend(int device, long stream, long address, long bytes, Staging staging) {
        HostRegion region = staging.lend(bytes);
        memory.download(device, stream, address, region);
        return region;
    }

    @Override
    public HostRegion allocateToReceive(int device, long stream, long address, long bytes, Staging staging) {
        return staging.lend(bytes);
    }

    @Override
    public void land(int device, long stream, HostRegion received, long address) {
        memory.upload(device, stream, received, address);
    }
}
