package io.accelport.runtime;

import io.accelport.allocator.HistoryEntry;
import io.accelport.allocator.HistoryOptions;
import io.accelport.allocator.internal.cache.Journal;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.spi.BadArgumentException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Records what one device's allocator does, for {@link DeviceMemory#snapshot}. Any thread may call. */
public final class MemoryHistory {
    private final Device device;

    MemoryHistory(Device device) {
        this.device = device;
    }

    /** Starts recording with {@link HistoryOptions#DEFAULTS}. */
    public void start() {
        start(HistoryOptions.DEFAULTS);
    }

    /** Starts recording, or changes what is kept. Earlier entries stay as far as they fit. */
    public void start(HistoryOptions options) {
        device.context().memoryChoices().setHistory(Objects.requireNonNull(options, "options"));
    }

    /** Stops recording, and keeps what was recorded. */
    public void stop() {
        device.context().memoryChoices().setHistory(null);
    }

    /** Drops the entries and annotations recorded so far. */
    public void clear() {
        journal().clear();
    }

    /** Tells whether it is recording. */
    public boolean isRecording() {
        return journal().isRecording();
    }

    /** Puts a note on the timeline, such as the start of a training step. It does nothing unless it is recording. */
    public void annotate(Map<String, String> metadata) {
        journal().annotate(metadata);
    }

    /**
     * Labels the entries that this thread causes, on any device, until the result is closed on this thread. Contexts nest,
     * and the innermost counts.
     */
    public Registration compileContext(String label) {
        Journal.pushCompileContext(label);
        Thread owner = Thread.currentThread();
        AtomicBoolean open = new AtomicBoolean(true);
        return () -> {
            if (open.get() && Thread.currentThread() != owner) {
                throw new BadArgumentException(
                        "The compile context '" + label + "' must be closed on the thread that opened it.");
            }
            if (open.getAndSet(false)) {
                Journal.popCompileContext();
            }
        };
    }

    /**
     * Passes each entry to a tracker, whether or not the history is recording. Entries arrive in order, one at a time and
     * on a callback thread; so a segment is already gone when its release arrives. What the tracker throws is logged.
     *
     * <p>A call of the allocator waits up to 50 ms for its entries to arrive, but only while such waits take a small part
     * of the time. A tracker that falls 65,536 entries behind misses the next ones, which is logged and counted in {@link
     * DeviceMonitor#droppedHistoryEntries}.
     */
    public Registration track(Consumer<? super HistoryEntry> tracker) {
        Objects.requireNonNull(tracker, "tracker");
        DeviceContext context = device.context();
        Executor queue = context.backendResources().services().callbacks().newTrackerQueue();
        return context.memoryChoices().addTracker(tracker, queue)::run;
    }

    private Journal journal() {
        return device.context().allocator().journal();
    }
}
