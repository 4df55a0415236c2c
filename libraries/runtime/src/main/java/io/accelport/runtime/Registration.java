package io.accelport.runtime;

/** A listener's or a handler's registration. */
public interface Registration extends AutoCloseable {
    /** Ends it. A call that is already under way may still arrive. Closing twice is harmless. */
    @Override
    void close();
}
