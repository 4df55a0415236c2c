package io.accelport.transport.pipe;

import java.io.IOException;
import java.nio.ByteBuffer;

/** A stream of bytes in each direction that never blocks. Any thread may call, but one at a time for each direction. */
interface Wire {
    /** Returns how many bytes it moved, or -1 at the end. */
    int read(ByteBuffer target) throws IOException;

    /** Returns how many bytes it took. It does not touch the buffer afterwards. */
    int write(ByteBuffer source) throws IOException;

    /** Tells whether the bytes that it took would reach the peer even if this process ended now. */
    default boolean isFlushed() throws IOException {
        return true;
    }

    /** Wakes the reader once, when a read may get further. */
    void awaitReadable();

    /** Has the socket become readable when a read may get further, for a thread that watches the socket itself. */
    default void announceWait() {}

    /** Wakes the writer once, when a write or a flush may get further. */
    void awaitWritable();
}
