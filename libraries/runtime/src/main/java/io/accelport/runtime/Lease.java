package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.spi.StreamPriority;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Ranges of device memory that a channel reads later, a part at a time. Their buffers may be closed meanwhile, but must
 * not be changed. The parts are read on streams of the lease's own, so work queued later does not hold them up.
 */
public final class Lease extends Handle implements AutoCloseable {
    private final List<Range> ranges = new ArrayList<>();
    private final Map<DeviceContext, DeviceStream> ownStreams = new HashMap<>();

    private record Range(DeviceSlice slice, DeviceStream stream, long address) {}

    private Lease() {}

    /**
     * Keeps ranges as the work queued so far leaves them: that on the stream which each came from, and that on any of the
     * given streams that is on its device. It does not wait.
     */
    public static Lease of(List<? extends DeviceSlice> ranges, List<DeviceStream> streams) {
        Lease lease = new Lease();
        try {
            for (DeviceSlice range : ranges) {
                DeviceBuffer buffer = range.buffer();
                DeviceStream own = lease.streamFor(buffer, streams);
                lease.ranges.add(new Range(range, own, Access.READ.acquire(range, own.driverStream())));
            }
            return lease;
        } catch (Throwable e) {
            lease.close();
            throw e;
        }
    }

    private DeviceStream streamFor(DeviceBuffer buffer, List<DeviceStream> streams) {
        DeviceStream own = ownStreams.get(buffer.context());
        if (own == null) {
            own = DeviceStream.pooled(buffer.device(), buffer.context(), StreamPriority.NORMAL);
            ownStreams.put(buffer.context(), own);
            streams.stream().filter(it -> it.device() == buffer.device()).forEach(own::waitFor);
        }
        return own;
    }

    /** Returns a future for the work that the ranges wait for, on all their devices. */
    public CompletableFuture<?> ready() {
        return CompletableFuture.allOf(ownStreams.values().stream()
                .filter(stream -> !stream.isIdle())
                .map(DeviceStream::completion)
                .toArray(CompletableFuture<?>[]::new));
    }

    /**
     * Opens a part of one range for a channel to read. It does not wait.
     *
     * @param range the range's position in the list that the lease was made from
     */
    public Transfer prepareToSend(int range, long offset, long length) {
        Range whole = ranges.get(range);
        Bounds.checkInside(offset, length, whole.slice().size(), whole.slice());
        whole.slice().buffer().checkCurrent();
        acquire();
        // The transfer ends this use. The lease closes its streams only after its last transfer.
        whole.stream().enter();
        try {
            return Transfer.start(whole.stream(), this, whole.address() + offset, length, false);
        } catch (Throwable e) {
            whole.stream().exit();
            throw e;
        }
    }

    /** Lets the ranges go, once the transfers of their parts are closed too. It does not wait. */
    @Override
    public void close() {
        markClosed();
    }

    @Override
    void dispose() {
        try {
            ranges.forEach(
                    range -> Access.READ.release(range.slice(), range.stream().driverStream()));
        } finally {
            ownStreams.values().forEach(DeviceStream::close);
        }
    }

    @Override
    public String toString() {
        return "lease of " + ranges.size() + (ranges.size() == 1 ? " range" : " ranges");
    }
}
