package io.accelport.runtime;

import io.accelport.runtime.internal.driver.Callbacks;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** The listeners for one kind of news, which they hear in order and on a callback thread. */
final class Listeners<L> {
    private final Callbacks callbacks;
    private final List<Entry<L>> entries = new CopyOnWriteArrayList<>();

    Listeners(Callbacks callbacks) {
        this.callbacks = callbacks;
    }

    Registration add(L listener) {
        Entry<L> entry = new Entry<>(Objects.requireNonNull(listener, "listener"), callbacks.newListenerQueue());
        entries.add(entry);
        return () -> entries.removeIf(other -> other == entry);
    }

    void tell(Consumer<L> news) {
        for (Entry<L> entry : entries) {
            entry.queue.execute(() -> news.accept(entry.listener));
        }
    }

    /** Tells two registrations of one listener apart. */
    private static final class Entry<L> {
        final L listener;
        final Executor queue;

        Entry(L listener, Executor queue) {
            this.queue = queue;
            this.listener = listener;
        }
    }
}
