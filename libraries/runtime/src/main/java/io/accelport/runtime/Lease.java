package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DriverEvent;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.spi.StreamPriority;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Ranges of device memory that a channel reads later, a part at a time. Their buffers may be closed meanwhile, but must
 * not be changed. The parts are read on streams of the lease's own, so work queued later does not hold them up. Until
 * its first use a lease holds only events, so any number may wait in a queue.
 */
public final class Lease extends Handle implements AutoCloseable {
    private final List<DeviceSlice> ranges = new ArrayList<>();
    private final Map<DeviceContext, Reader> readers = new HashMap<>();

    /** What reads the ranges of one device. */
    private final class Reader {
        final Device device;
        final DeviceContext context;
        final Map<DriverStream, DriverEvent> earlierWork = new HashMap<>();

        @Nullable
        DeviceStream stream;

        Reader(DeviceBuffer first) {
            device = first.device();
            context = first.context();
        }

        void comeAfter(DriverStream other) {
            if (!earlierWork.containsKey(other) && other.pin()) {
                try {
                    earlierWork.put(other, other.mark(false));
                } finally {
                    other.unpin();
                }
            }
        }

        void comeAfter(DeviceStream other) {
            other.enter();
            try {
                comeAfter(other.driverStream());
            } finally {
                other.exit();
            }
        }

        synchronized DeviceStream stream() {
            DeviceStream own = stream;
            if (own == null) {
                own = DeviceStream.pooled(device, context, StreamPriority.NORMAL);
                try {
                    order(own.driverStream());
                } catch (Throwable e) {
                    own.close();
                    throw e;
                }
                stream = own;
            }
            return own;
        }

        private void order(DriverStream own) {
            earlierWork.forEach((other, event) -> {
                if (!event.isFinished()) {
                    own.waitFor(event, other.context());
                }
            });
            for (DeviceSlice range : ranges) {
                if (range.buffer().context() == context) {
                    range.buffer().addUser(own.checkout(), Access.READ);
                }
            }
        }

        synchronized void close() {
            earlierWork.values().forEach(DriverEvent::recycle);
            if (stream != null) {
                stream.close();
            }
        }
    }

    private Lease() {}

    /**
     * Keeps ranges as the work queued so far leaves them: that on the stream which each came from, and that on any of the
     * given streams that is on its device. For a device that none of them is on, it is the work on the thread's current
     * stream and on every stream that has used the buffer. It does not wait.
     */
    public static Lease of(List<? extends DeviceSlice> ranges, List<DeviceStream> streams) {
        Lease lease = new Lease();
        try {
            ranges.forEach(range -> lease.add(range, streams));
            return lease;
        } catch (Throwable e) {
            lease.close();
            throw e;
        }
    }

    private void add(DeviceSlice range, List<DeviceStream> streams) {
        DeviceBuffer buffer = range.buffer();
        buffer.acquire();
        ranges.add(range);
        buffer.context().driver().checkUsable();
        buffer.checkCurrent();
        Reader reader = readers.computeIfAbsent(buffer.context(), unused -> new Reader(buffer));
        List<DeviceStream> named =
                streams.stream().filter(it -> it.device() == buffer.device()).toList();
        (named.isEmpty() ? List.of(buffer.device().currentStream()) : named).forEach(reader::comeAfter);
        if (range.size() > 0) {
            buffer.streamsAtWork(named.isEmpty()).forEach(reader::comeAfter);
        }
    }

    /**
     * Holds back later work on a stream until every stream that has used a range's buffer has finished the work that it
     * has queued so far. A channel that copies a range in place of leasing it needs this.
     *
     * @since 0.2
     */
    public static void orderAfterUsers(DeviceStream stream, DeviceSlice range) {
        stream.refuseInCapture("a transfer to or from a channel");
        stream.enter();
        try {
            DriverStream waiter = stream.driverStream();
            Access.READ.use(
                    range, waiter, unused -> range.buffer().streamsAtWork(true).forEach(waiter::waitFor));
        } finally {
            stream.exit();
        }
    }

    /** Returns a future for the work that the ranges wait for, on all their devices. */
    public CompletableFuture<?> ready() {
        acquire();
        try {
            return CompletableFuture.allOf(readers.values().stream()
                    .map(Reader::stream)
                    .filter(stream -> !stream.isIdle())
                    .map(DeviceStream::completion)
                    .toArray(CompletableFuture<?>[]::new));
        } finally {
            release();
        }
    }

    /**
     * Opens a part of one range for a channel to read. It does not wait.
     *
     * @param range the range's position in the list that the lease was made from
     */
    public Transfer prepareToSend(int range, long offset, long length) {
        DeviceSlice whole = ranges.get(range);
        DeviceBuffer buffer = whole.buffer();
        Bounds.checkInside(offset, length, whole.size(), whole);
        buffer.checkCurrent();
        acquire();
        DeviceStream stream;
        try {
            stream = Objects.requireNonNull(readers.get(buffer.context())).stream();
        } catch (Throwable e) {
            release();
            throw e;
        }
        // The transfer ends both uses. The lease closes its streams only after its last transfer.
        stream.enter();
        try {
            return Transfer.start(stream, this, buffer.rawAddress() + whole.offset() + offset, length, false);
        } catch (Throwable e) {
            stream.exit();
            throw e;
        } finally {
            buffer.noteWork(stream.driverStream(), Access.READ);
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
            ranges.forEach(range -> range.buffer().release());
        } finally {
            readers.values().forEach(Reader::close);
        }
    }

    @Override
    public String toString() {
        return "lease of " + ranges.size() + (ranges.size() == 1 ? " range" : " ranges");
    }
}
