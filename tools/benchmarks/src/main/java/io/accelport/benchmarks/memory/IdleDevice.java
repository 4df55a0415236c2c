package io.accelport.benchmarks.memory;

import io.accelport.runtime.Accelport;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.UnsupportedFeatureException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The twin of the fake CUDA runtime that PyTorch is timed on, {@code peer/fake_cudart.c}: 80 GiB of addresses with no
 * memory behind them, from a driver that costs next to nothing.
 */
final class IdleDevice implements Backend, DeviceGuardProvider, AllocatorHooks {
    static final String ID = "idle:0";

    private static final long CAPACITY = 80L << 30;

    private final AtomicLong cursor = new AtomicLong(1L << 40);
    private final AtomicLong used = new AtomicLong();
    private final IdleStreams streams = new IdleStreams();

    /** Opens an Accelport that has only this device, and the default settings whatever the environment says. */
    static Accelport open() {
        return Accelport.open(
                options -> options.onlyGivenProviders().provider(new Provider()).settings(""));
    }

    private static final class Provider implements BackendProvider {
        @Override
        public BackendInfo info() {
            return BackendInfo.builder(SPI_VERSION, "idle").version("1").build();
        }

        @Override
        public Backend open(BackendContext context) {
            return new IdleDevice();
        }
    }

    @Override
    public DeviceGuardProvider devices() {
        return this;
    }

    @Override
    public AllocatorHooks memory() {
        return this;
    }

    @Override
    public StreamProvider streams() {
        return streams;
    }

    @Override
    public String driver() {
        return "none";
    }

    @Override
    public int count() {
        return 1;
    }

    @Override
    public DeviceProperties properties(int device) {
        return DeviceProperties.of("Idle device", CAPACITY);
    }

    @Override
    public long bind(int device) {
        return 0;
    }

    @Override
    public void restore(long token) {}

    @Override
    public long allocate(int device, long bytes) {
        used.addAndGet(bytes);
        return cursor.getAndAdd(bytes);
    }

    @Override
    public void free(int device, long address, long bytes) {
        used.addAndGet(-bytes);
    }

    @Override
    public long freeBytes(int device) {
        return CAPACITY - used.get();
    }

    @Override
    public void upload(int device, long stream, HostRegion source, long target) {
        throw noBytes();
    }

    @Override
    public void download(int device, long stream, long source, HostRegion target) {
        throw noBytes();
    }

    @Override
    public void copy(int device, long stream, long source, long target, long bytes) {
        throw noBytes();
    }

    private static UnsupportedFeatureException noBytes() {
        return new UnsupportedFeatureException(ID + " holds no bytes.");
    }
}
