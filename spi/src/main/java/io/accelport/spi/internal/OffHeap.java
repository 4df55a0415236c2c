package io.accelport.spi.internal;

import java.io.IOException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/** The operations on raw memory that Java 17 has no public API for. */
public interface OffHeap {
    OffHeap ACCESS = Runtime.version().feature() >= 22 ? new ForeignOffHeap() : new UnsafeOffHeap();

    /** Returns the address of a direct buffer whose position is 0. */
    long addressOf(Buffer buffer);

    ByteBuffer view(long address, int length);

    /** As {@link #view(long, int)}, and {@link #ownerOf} knows the view and all its slices and duplicates. */
    ByteBuffer view(long address, int length, Object owner);

    /** Returns the owner that was named for a view, or null for any other buffer. */
    @Nullable
    Object ownerOf(Buffer buffer);

    /**
     * Tells whether a direct buffer's memory is the garbage collector's, so that any thread can use it while the buffer is
     * reachable. From Java 22 on, a buffer that native code made from an address looks the same.
     */
    boolean isCollected(ByteBuffer buffer);

    /** Returns 0 if there is no room. */
    long allocate(long bytes);

    void free(long address);

    /** Maps the start of a file for reading and writing. The mapping outlives the channel. */
    Mapping map(FileChannel file, int bytes) throws IOException;

    /** Mapped memory that goes at once when asked, and not when the collector finds it. Nobody may touch it afterwards. */
    record Mapping(ByteBuffer bytes, Runnable unmap) {}

    /** Passes on what a method handle threw; none of ours throws a checked exception. */
    static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException runtime ? runtime : new IllegalStateException(thrown);
    }
}
