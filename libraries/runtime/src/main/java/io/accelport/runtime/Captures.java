package io.accelport.runtime;

import io.accelport.spi.BadArgumentException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The captures under way on one device, by their threads. */
final class Captures {
    /** Replaced on each change, and null while there is none, which is all that other work asks. */
    private volatile @Nullable Map<Thread, Capture> byThread;

    /** Only a capture's own thread uses its inner map. */
    private final Map<Capture, Map<DeviceStream, CapturedWorkspace>> workspaces = new ConcurrentHashMap<>();

    /** Returns the calling thread's capture. */
    @Nullable
    Capture current() {
        Map<Thread, Capture> all = byThread;
        return all == null ? null : all.get(Thread.currentThread());
    }

    /** Returns the calling thread's capture, if the stream is part of it. */
    @Nullable
    Capture of(DeviceStream stream) {
        Capture capture = current();
        return capture != null && capture.includes(stream) ? capture : null;
    }

    /**
     * Tells whether a wait concerns a capture, which the waiting stream then joins.
     *
     * @param awaited the capture of the work that is waited for, or null for real work
     */
    static boolean recordWait(DeviceStream waiter, @Nullable Capture awaited) {
        if (awaited == null) {
            waiter.refuseInCapture("a wait for work from outside the capture");
            return false;
        }
        awaited.join(waiter);
        return true;
    }

    synchronized void begin(Capture capture) {
        Map<Thread, Capture> next = new HashMap<>(byThread == null ? Map.of() : byThread);
        if (next.putIfAbsent(Thread.currentThread(), capture) != null) {
            throw new BadArgumentException("This thread is already capturing on the device; captures do not nest.");
        }
        byThread = next;
    }

    /** Returns what stands in for a stream's workspace, if the calling thread is capturing that stream. */
    @Nullable
    CapturedWorkspace workspaceOf(DeviceStream stream) {
        Capture capture = of(stream);
        return capture == null
                ? null
                : workspaces
                        .computeIfAbsent(capture, unused -> new HashMap<>())
                        .computeIfAbsent(stream, CapturedWorkspace::new);
    }

    void end(Capture capture) {
        forget(capture);
        Map<DeviceStream, CapturedWorkspace> used = workspaces.remove(capture);
        if (used != null) {
            used.values().forEach(CapturedWorkspace::reset);
        }
    }

    private synchronized void forget(Capture capture) {
        Map<Thread, Capture> next = new HashMap<>(byThread == null ? Map.of() : byThread);
        next.remove(Thread.currentThread(), capture);
        byThread = next.isEmpty() ? null : next;
    }
}
