package io.accelport.registry;

import io.accelport.spi.BackendInfo;
import java.time.Duration;
import java.util.List;

/** A backend that gets no new work, and closes by itself when its last handle does. Any thread may call. */
public interface Drain {
    /** Returns the backend. */
    BackendInfo backend();

    /** Describes the open handles that keep it from closing. */
    List<String> blockers();

    /**
     * Waits for the backend to close. After {@code false}, see {@link #blockers}, then wait again or {@link #revoke}.
     *
     * @return whether it has closed
     */
    boolean await(Duration timeout) throws InterruptedException;

    /**
     * Lets queued work finish, frees all that the backend holds and closes it. Its handles then throw {@link
     * io.accelport.spi.BackendGoneException}. Harmless if it has closed already.
     */
    void revoke();
}
