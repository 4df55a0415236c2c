package io.accelport.transport.pipe;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLSession;

/** A connection's socket. */
interface SocketWire extends Wire {
    /** Completes when bytes may flow. It fails with the cause if they never will. */
    CompletableFuture<?> opened();

    /** Says how the reader and the writer are woken. */
    void wakeWith(Runnable reader, Runnable writer);

    /**
     * Sleeps until there may be bytes, and then wakes the reader on this thread. One thread at a time may call.
     *
     * @return false if it did not sleep: the time is up, the thread is interrupted, or this socket cannot
     */
    default boolean awaitReadableHere(long nanos) {
        return false;
    }

    /** Ends the present or the next such sleep. */
    default void wakeHere() {}

    /** Tells whether the peer is on this machine, once the socket has opened. */
    boolean isWithinMachine();

    default Optional<SSLSession> tlsSession() {
        return Optional.empty();
    }

    /** Sends the end of the stream, and goes on reading. */
    void endOutput();

    CompletableFuture<?> close();
}
