package io.accelport.spi;

import java.nio.ByteBuffer;

/** The four operations on raw memory that Java 17 has no public API for. */
interface OffHeap {
    OffHeap ACCESS = Runtime.version().feature() >= 22 ? new ForeignOffHeap() : new UnsafeOffHeap();

    /** Returns the address of a direct buffer whose position is 0. */
    long addressOf(ByteBuffer buffer);

    ByteBuffer view(long address, int length);

    /** Returns 0 if there is no room. */
    long allocate(long bytes);

    void free(long address);

    /** Passes on what a method handle threw; none of ours throws a checked exception. */
    static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException runtime ? runtime : new IllegalStateException(thrown);
    }
}
