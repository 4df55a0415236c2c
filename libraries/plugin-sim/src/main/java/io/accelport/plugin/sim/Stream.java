package io.accelport.plugin.sim;

import io.accelport.spi.HostRegion;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** A queue of work, guarded by its driver's lock and run by its {@link Timeline}. */
final class Stream {
    final Deque<Work> queue = new ArrayDeque<>();
    long finished;
    boolean paused;

    Stream(boolean paused) {
        this.paused = paused;
    }

    Mark end() {
        return new Mark(this, finished + queue.size());
    }

    /** A place in a stream: so many pieces of work from its start. */
    record Mark(Stream stream, long position) {
        boolean reached() {
            return stream.finished >= position;
        }
    }

    sealed interface Work {}

    /** A copy or a fill, and the host memory that it will touch. */
    record Transfer(Runnable action, @Nullable HostRegion host) implements Work {}

    record EventRecord(Runnable action) implements Work {}

    record Wait(Mark mark) implements Work {}
}
