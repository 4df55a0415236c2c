package io.accelport.runtime;

import io.accelport.allocator.internal.cache.Checkpoint;
import io.accelport.runtime.internal.driver.DeviceContext;
import java.util.List;

/** What {@link MemoryPool#restore} did. An address can be in both lists. */
public final class PoolRestore {
    private final List<Long> freedAddresses;
    private final List<DeviceBuffer> buffers;

    PoolRestore(Device device, DeviceContext context, Checkpoint.Delta delta) {
        freedAddresses = delta.freed();
        freedAddresses.forEach(context::noteFree);
        buffers = delta.recreated().stream()
                .map(made -> DeviceBuffer.adopt(
                        DeviceStream.unowned(device, context.driverStreams().byHandle(made.stream())),
                        made.block(),
                        made.requestedBytes()))
                .toList();
    }

    /** Returns the addresses of the buffers that became stale. Closing a stale buffer is harmless. */
    public List<Long> freedAddresses() {
        return freedAddresses;
    }

    /** Returns a new buffer for each block of the checkpoint. The caller must close them. */
    public List<DeviceBuffer> buffers() {
        return buffers;
    }
}
