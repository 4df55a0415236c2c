package io.accelport.spi;

import java.util.Optional;

/** An open driver. The core asks for each part once and keeps it until {@link #close}. */
public interface Backend extends AutoCloseable {
    /** Returns the devices and their binding to threads. */
    DeviceGuardProvider devices();

    /** Returns the calls that allocate, free and copy. */
    AllocatorHooks memory();

    /** Returns streams and events. The default suits a backend whose copies have finished when they return. */
    default StreamProvider streams() {
        return StreamProvider.synchronous();
    }

    /** Returns the link between device memory and channels. The default stages through host memory. */
    default TransportConverter transport() {
        return TransportConverter.staging(memory());
    }

    /**
     * Looks up an optional feature, and is empty for one that this backend lacks or has never heard of. Opens no device,
     * and gives the same answer each time. By default a backend has the capabilities that its own class implements.
     */
    default <T extends Capability> Optional<T> capability(Class<T> type) {
        return type.isInstance(this) ? Optional.of(type.cast(this)) : Optional.empty();
    }

    /** Names the driver and its version for reports. A simulator or a fake driver must say so in the name. */
    default String driver() {
        return "unnamed driver";
    }

    /**
     * Releases the driver. It is the core's last call, made when no other is in flight and after all memory, streams and
     * events were given back, as far as a lost device allows. Closing twice is harmless. The default has nothing to
     * release.
     */
    @Override
    default void close() {}
}
