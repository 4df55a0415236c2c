package io.accelport.runtime;

import io.accelport.runtime.internal.driver.Cleanup;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.spi.ByteSizes;
import io.accelport.spi.OutOfDeviceMemoryException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A stream's scratch memory: ranges are cut from it one after another, and {@link #reset} takes them all back. It is
 * allocated on first use, and given back when the stream is closed. It suits one thread's steps at a time.
 *
 * <p>Inside a {@linkplain DeviceStream#capture capture} the ranges are the graph's own scratch memory, and end with the
 * capture at the latest. The ranges from outside the capture are left alone.
 */
public final class Workspace {
    private static final int LEAST_ALIGNMENT = 256;

    private final DeviceStream stream;
    private final DeviceContext context;
    private final ReentrantLock lock = new ReentrantLock();
    private final List<DeviceBuffer> ranges = new ArrayList<>();
    private @Nullable DeviceBuffer memory;
    private volatile long capacity;
    private volatile long used;

    Workspace(DeviceStream stream, long capacity) {
        this.stream = stream;
        this.context = stream.context();
        this.capacity = capacity;
    }

    /** Returns the size, which starts as {@link Options#workspaceBytes}. */
    public long capacity() {
        return capacity;
    }

    /** Returns how much has been taken since the last reset, with the gaps that alignment leaves. */
    public long used() {
        CapturedWorkspace captured = captured();
        return captured != null ? captured.used() : used;
    }

    /** Resets the workspace, gives its memory back, and sets the size that it takes on its next use. */
    public void resize(long bytes) {
        Bounds.checkSize(bytes);
        stream.checkOpen();
        stream.refuseInCapture("Workspace.resize()");
        discard(bytes);
    }

    /**
     * Takes a range, aligned to at least 256 bytes, that is valid until the next reset.
     *
     * @throws OutOfDeviceMemoryException if the workspace has no room for it
     */
    public DeviceSlice allocate(long bytes) {
        Bounds.checkSize(bytes);
        long alignment = Math.max(LEAST_ALIGNMENT, context.alignment());
        CapturedWorkspace captured = captured();
        if (captured != null) {
            if (bytes > 0 && bytes > capacity - captured.used()) {
                throw full(bytes, captured.used(), capacity);
            }
            return captured.allocate(bytes, alignment, capacity);
        }
        // Outside the lock, because running out of memory calls the user's handlers.
        DeviceBuffer fresh = needsMemory() ? stream.allocate(capacity) : null;
        lock.lock();
        try {
            stream.checkOpen();
            if (memory == null && fresh != null && fresh.size() == capacity) {
                memory = fresh;
                fresh = null;
                context.noteInternal(memory.rawAddress());
            }
            if (memory != null) {
                return cut(memory, bytes, alignment);
            }
        } finally {
            lock.unlock();
            if (fresh != null) {
                fresh.close();
            }
        }
        // Another thread resized it meanwhile.
        return allocate(bytes);
    }

    private @Nullable CapturedWorkspace captured() {
        return stream.device().captures().workspaceOf(stream);
    }

    private OutOfDeviceMemoryException full(long bytes, long inUse, long size) {
        return new OutOfDeviceMemoryException(
                "The workspace of " + stream + " is full: asked for " + ByteSizes.format(bytes)
                        + " with " + ByteSizes.format(inUse) + " of " + ByteSizes.format(size)
                        + " in use. Reset it after each step, or enlarge it with Workspace.resize or Options.workspaceBytes.");
    }

    private boolean needsMemory() {
        lock.lock();
        try {
            return memory == null;
        } finally {
            lock.unlock();
        }
    }

    private DeviceSlice cut(DeviceBuffer whole, long bytes, long alignment) {
        context.driver().checkUsable();
        whole.checkCurrent();
        long base = whole.rawAddress();
        long start = ((base + used + alignment - 1) & -alignment) - base;
        if (bytes > 0 && bytes > whole.size() - start) {
            throw full(bytes, used, whole.size());
        }
        whole.acquire();
        DeviceBuffer range = DeviceBuffer.lent(
                stream, bytes == 0 ? 0 : base + start, bytes, driverStreams -> takeBack(whole, driverStreams));
        ranges.add(range);
        used = bytes == 0 ? used : Math.min(whole.size(), start + bytes + context.padding());
        return range;
    }

    /** The next step reuses the range in this stream's order, so this stream waits for any other that used it. */
    private void takeBack(DeviceBuffer whole, List<DriverStream> driverStreams) {
        DriverStream own = stream.driverStream();
        try {
            Cleanup.unlessGone(() -> {
                for (DriverStream other : driverStreams) {
                    if (stream.tryEnter()) {
                        try {
                            own.waitFor(other);
                        } finally {
                            stream.exit();
                        }
                    } else {
                        whole.recordUse(other);
                    }
                }
            });
        } finally {
            whole.release();
        }
    }

    /**
     * Takes every range back without waiting. Work already queued still has them; using one later throws. If a transfer, a
     * lease or {@link DeviceBuffer#retain} still holds one, the memory is left to that, and the next use takes new memory.
     */
    public void reset() {
        CapturedWorkspace captured = captured();
        if (captured != null) {
            captured.reset();
            return;
        }
        DeviceBuffer stillHeld = null;
        lock.lock();
        try {
            closeRanges();
            if (memory != null && memory.isInUse()) {
                stillHeld = memory;
                memory = null;
            }
        } finally {
            lock.unlock();
        }
        giveUp(stillHeld);
    }

    void discard(long nextCapacity) {
        DeviceBuffer whole;
        lock.lock();
        try {
            closeRanges();
            whole = memory;
            memory = null;
            capacity = nextCapacity;
        } finally {
            lock.unlock();
        }
        giveUp(whole);
    }

    private void closeRanges() {
        ranges.forEach(DeviceBuffer::close);
        ranges.clear();
        used = 0;
    }

    private void giveUp(@Nullable DeviceBuffer whole) {
        if (whole != null) {
            context.forgetInternal(whole.rawAddress());
            whole.close();
        }
    }
}
