package io.accelport.allocator.internal.cache;

import java.util.List;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** Calls users' listeners, whose failures must not cost the caller a block that has already been allocated. */
final class Callbacks {
    private Callbacks() {}

    static <T> void tell(String role, List<Consumer<? super T>> listeners, T event) {
        for (Consumer<? super T> listener : listeners) {
            try {
                listener.accept(event);
            } catch (RuntimeException | AssertionError | LinkageError e) {
                report(role, e);
            }
        }
    }

    static void report(String role, Throwable failure) {
        LoggerFactory.getLogger(CachingAllocator.class).warn("{} failed; the allocator goes on.", role, failure);
    }
}
