package io.accelport.allocator.internal.cache;

import io.accelport.allocator.HistoryEntry;
import io.accelport.allocator.HistoryEntry.Action;
import io.accelport.allocator.HistoryOptions;
import io.accelport.allocator.HistoryOptions.Stacks;
import io.accelport.allocator.MemorySnapshot.Annotation;
import io.accelport.allocator.PoolId;
import io.accelport.spi.BadArgumentException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The history of one allocator, and its trackers. Entries are made under the allocator's locks, which keeps them in
 * order, and delivered to the trackers after those are released. Only a tracker's queue is locked under its monitor.
 */
public final class Journal {
    private static final int DEEPEST_STACK = 64;

    private record Entry(
            Action action,
            long address,
            long size,
            long stream,
            PoolId pool,
            long timeMicros,
            List<StackTraceElement> frames,
            String compileContext)
            implements HistoryEntry {}

    private record Note(long timeMicros, Map<String, String> metadata) implements Annotation {}

    /** Holds JDK types only, and nothing once a thread has left its last context, so it pins no class loader. */
    private static final ThreadLocal<@Nullable ArrayDeque<String>> COMPILE_CONTEXTS = new ThreadLocal<>();

    private final ArrayDeque<HistoryEntry> entries = new ArrayDeque<>();
    private final ArrayDeque<Annotation> annotations = new ArrayDeque<>();
    private final List<TrackerQueue> trackers = new CopyOnWriteArrayList<>();
    private volatile @Nullable HistoryOptions options;
    private volatile boolean on;

    Journal() {}

    /** Starts recording, or changes what is kept. Earlier entries stay, as far as they fit. */
    public synchronized void start(HistoryOptions newOptions) {
        options = newOptions;
        on = true;
        trim(newOptions);
    }

    /** Stops recording, and keeps what was recorded. */
    public synchronized void stop() {
        options = null;
        on = !trackers.isEmpty();
    }

    public synchronized void clear() {
        entries.clear();
        annotations.clear();
    }

    public boolean isRecording() {
        return options != null;
    }

    /** Adds a note to the timeline, if the history is being recorded. */
    public void annotate(Map<String, String> metadata) {
        Note note = new Note(nowMicros(), Collections.unmodifiableMap(new LinkedHashMap<>(metadata)));
        synchronized (this) {
            HistoryOptions current = options;
            if (current != null) {
                annotations.addLast(note);
                trim(current);
            }
        }
    }

    /** Labels the calling thread's entries, on every device, until the matching pop. */
    public static void pushCompileContext(String label) {
        Objects.requireNonNull(label, "label");
        ArrayDeque<String> stack = COMPILE_CONTEXTS.get();
        if (stack == null) {
            stack = new ArrayDeque<>();
            COMPILE_CONTEXTS.set(stack);
        }
        stack.addLast(label);
    }

    public static void popCompileContext() {
        ArrayDeque<String> stack = COMPILE_CONTEXTS.get();
        if (stack == null) {
            throw new BadArgumentException(
                    "This thread is in no compile context; leave one on the thread that entered it.");
        }
        stack.removeLast();
        if (stack.isEmpty()) {
            COMPILE_CONTEXTS.remove();
        }
    }

    public synchronized void addTracker(TrackerQueue tracker) {
        trackers.add(tracker);
        on = true;
    }

    public synchronized void removeTracker(TrackerQueue tracker) {
        trackers.remove(tracker);
        on = options != null || !trackers.isEmpty();
    }

    boolean isOn() {
        return on;
    }

    /** Returns the caller's stack if one is wanted, an empty list if not, and null if nobody listens. Takes no lock. */
    @Nullable
    List<StackTraceElement> capture(Stacks wantedFrom) {
        return on ? captureNow(wantedFrom) : null;
    }

    private List<StackTraceElement> captureNow(Stacks wantedFrom) {
        HistoryOptions current = options;
        if (current == null || current.stacks().compareTo(wantedFrom) < 0) {
            return List.of();
        }
        Supplier<List<StackTraceElement>> source = current.stackSource().orElse(Journal::callersStack);
        try {
            return List.copyOf(source.get());
        } catch (RuntimeException e) {
            Callbacks.report("A history's stack source", e);
            return List.of();
        }
    }

    private static List<StackTraceElement> callersStack() {
        return StackWalker.getInstance()
                .walk(frames -> frames.dropWhile(frame -> isOurs(frame.getClassName()))
                        .limit(DEEPEST_STACK)
                        .map(StackWalker.StackFrame::toStackTraceElement)
                        .toList());
    }

    private static boolean isOurs(String className) {
        return className.equals(Journal.class.getName()) || className.equals(CachingAllocator.class.getName());
    }

    void record(Action action, Block block, List<StackTraceElement> frames) {
        record(action, block.address, block.requested, block.pool, frames);
    }

    void record(Action action, long address, long size, BlockPool pool, List<StackTraceElement> frames) {
        record(action, address, size, pool.home.handle, pool.id(), frames);
    }

    void record(Action action, long address, long size, long stream, PoolId pool, List<StackTraceElement> frames) {
        if (!on) {
            return;
        }
        ArrayDeque<String> contexts = COMPILE_CONTEXTS.get();
        String context = contexts == null ? "" : contexts.getLast();
        synchronized (this) {
            HistoryOptions current = options;
            List<StackTraceElement> kept =
                    current != null && current.stacks() == Stacks.LIVE_BLOCKS ? List.of() : frames;
            Entry entry = new Entry(action, address, size, stream, pool, nowMicros(), kept, context);
            if (current != null) {
                entries.addLast(entry);
                trim(current);
            }
            for (TrackerQueue tracker : trackers) {
                tracker.add(entry);
            }
        }
    }

    /** Sends new entries on their way to the trackers. The caller holds no lock. */
    void deliver() {
        if (on) {
            trackers.forEach(TrackerQueue::deliver);
        }
    }

    synchronized List<HistoryEntry> entries() {
        return List.copyOf(entries);
    }

    synchronized List<Annotation> annotations() {
        return List.copyOf(annotations);
    }

    private void trim(HistoryOptions current) {
        while (entries.size() > current.maxEntries()) {
            entries.removeFirst();
        }
        while (annotations.size() > current.maxEntries()) {
            annotations.removeFirst();
        }
    }

    private static long nowMicros() {
        Instant now = Instant.now();
        return now.getEpochSecond() * 1_000_000 + now.getNano() / 1_000;
    }
}
