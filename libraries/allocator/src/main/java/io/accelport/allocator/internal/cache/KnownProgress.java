package io.accelport.allocator.internal.cache;

/** What a stream's owner knows about how far the stream has got. Neither method calls the driver or takes a lock. */
public interface KnownProgress {
    /** Returns a number above 0 that stands for the work queued so far, and that never falls. */
    long now();

    /** Tells whether the work that a number stands for has finished. Saying no is never wrong. */
    boolean hasFinished(long through);
}
