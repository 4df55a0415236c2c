package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DriverStream;

/** One checked call of a graph, on addresses that the graph keeps valid. */
interface GraphStep {
    /** Queues the call on a stream that may be capturing. */
    void queue(DriverStream stream);

    /** Queues the call for a replay by the core. */
    default void replay(DriverStream stream) {
        queue(stream);
    }

    /** Makes what the call needs on a stream, and could not make during a capture. */
    default void prepare(DriverStream stream) {}
}
