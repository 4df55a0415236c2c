package io.accelport.plugin.sim;

import io.accelport.plugin.sim.Stream.EventRecord;
import io.accelport.plugin.sim.Stream.Mark;
import io.accelport.plugin.sim.Stream.Transfer;
import io.accelport.plugin.sim.Stream.Wait;
import io.accelport.plugin.sim.Stream.Work;
import io.accelport.spi.HostRegion;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides when queued work runs. Between calls, every stream with work left is paused or waits for another. A wait
 * refers only to work queued before it, so waits form no cycle.
 */
final class Timeline {
    private final Set<Stream> busy = new LinkedHashSet<>();

    void enqueue(Stream stream, Work work) {
        stream.queue.add(work);
        busy.add(stream);
        if (!stream.paused && canRun(stream)) {
            runNext(stream);
        }
    }

    void pause(Stream stream) {
        stream.paused = true;
    }

    void resume(Stream stream) {
        stream.paused = false;
        settle();
    }

    boolean step(Stream stream) {
        long before = stream.finished;
        boolean transferred = false;
        while (!transferred && canRun(stream)) {
            transferred = stream.queue.peek() instanceof Transfer;
            runNext(stream);
        }
        while (stream.queue.peek() instanceof EventRecord) {
            runNext(stream);
        }
        settle();
        return stream.finished > before;
    }

    /** Runs the work up to a mark and all that it waits for, paused or not. */
    void reach(Mark goal) {
        Deque<Mark> needed = new ArrayDeque<>(List.of(goal));
        while (!needed.isEmpty()) {
            Mark mark = needed.element();
            Mark blocker = blocker(mark.stream());
            if (mark.reached()) {
                needed.pop();
            } else if (blocker != null) {
                needed.push(blocker);
            } else {
                runNext(mark.stream());
            }
        }
        settle();
    }

    /** Drops a stream's work as if it had run, so that no other stream waits for it for ever. */
    void abandon(Stream stream) {
        stream.finished += stream.queue.size();
        stream.queue.clear();
        busy.remove(stream);
    }

    /** Returns the end of each stream whose queued work touches a host range. */
    List<Mark> usersOf(long address, long bytes) {
        return busy.stream()
                .filter(stream -> stream.queue.stream()
                        .anyMatch(work -> work instanceof Transfer copy && overlaps(copy.host(), address, bytes)))
                .map(Stream::end)
                .toList();
    }

    /** Runs everything that is neither paused nor waiting. */
    void settle() {
        boolean moved = !busy.isEmpty();
        while (moved) {
            moved = false;
            for (Stream stream : List.copyOf(busy)) {
                while (!stream.paused && canRun(stream)) {
                    runNext(stream);
                    moved = true;
                }
            }
        }
    }

    private static boolean overlaps(@Nullable HostRegion region, long address, long bytes) {
        return region != null && region.address() < address + bytes && address < region.address() + region.size();
    }

    private static boolean canRun(Stream stream) {
        return !stream.queue.isEmpty() && blocker(stream) == null;
    }

    private static @Nullable Mark blocker(Stream stream) {
        return stream.queue.peek() instanceof Wait wait && !wait.mark().reached() ? wait.mark() : null;
    }

    private void runNext(Stream stream) {
        Work work = stream.queue.remove();
        stream.finished++;
        if (stream.queue.isEmpty()) {
            busy.remove(stream);
        }
        if (work instanceof Transfer transfer) {
            transfer.action().run();
        } else if (work instanceof EventRecord record) {
            record.action().run();
        }
    }
}
