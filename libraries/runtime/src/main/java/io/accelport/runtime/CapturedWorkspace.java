package io.accelport.runtime;

import java.util.ArrayList;
import java.util.List;

/**
 * A stream's workspace inside one capture. A replay may go to any stream, so the ranges come from the graph's pool, where
 * the next step reuses them, and never from the stream's own workspace.
 */
final class CapturedWorkspace {
    private final DeviceStream stream;
    private final List<DeviceBuffer> buffers = new ArrayList<>();
    private long used;

    CapturedWorkspace(DeviceStream stream) {
        this.stream = stream;
    }

    long used() {
        return used;
    }

    /** Counts the range as the real workspace does, so that a step fits in both or in neither. */
    DeviceSlice allocate(long bytes, long alignment, long capacity) {
        DeviceBuffer buffer = stream.allocate(bytes == 0 ? 0 : bytes + alignment);
        buffers.add(buffer);
        if (bytes == 0) {
            return buffer;
        }
        used = Math.min(capacity, (used + bytes + stream.context().padding() + alignment - 1) & -alignment);
        return buffer.slice(-buffer.rawAddress() & (alignment - 1), bytes);
    }

    void reset() {
        buffers.forEach(DeviceBuffer::close);
        buffers.clear();
        used = 0;
    }
}
