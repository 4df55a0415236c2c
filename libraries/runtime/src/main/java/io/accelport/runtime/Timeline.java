package io.accelport.runtime;

import io.accelport.runtime.internal.driver.Tracer;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A recording of what the threads asked for and when the devices did it, from {@link Accelport#recordTimeline}. It keeps
 * the latest calls up to its capacity. Any thread may write or close it.
 *
 * @since 0.2
 */
public final class Timeline implements AutoCloseable {
    static final int DEFAULT_CAPACITY = 100_000;

    private final Tracer.Session session;

    Timeline(Tracer.Session session) {
        this.session = session;
    }

    /** Returns how many of the oldest calls have made room for later ones. */
    public long dropped() {
        return session.recording().dropped();
    }

    /**
     * Writes the calls so far as JSON in the Chrome trace format, which Perfetto opens. While the timeline is open, this
     * first waits for their work, and the recording goes on.
     */
    public void writeTo(Path file) throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            writeTo(out);
        }
    }

    /** As {@link #writeTo(Path)}. The text is ASCII. The writer is flushed, and stays open. */
    public void writeTo(Writer out) throws IOException {
        session.awaitWork();
        session.recording().writeTo(out);
    }

    /**
     * Stops recording without waiting for any device. The timeline can still be written; work that had not finished then
     * shows only as its call.
     */
    @Override
    public void close() {
        session.stop();
    }
}
