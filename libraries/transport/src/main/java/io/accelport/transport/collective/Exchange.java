package io.accelport.transport.collective;

import io.accelport.transport.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The sends and receives of one {@link Communicator#exchange}. It is for one thread, and has no effect once that has
 * returned.
 *
 * @since 0.2
 */
public final class Exchange {
    private final List<Part> parts = new ArrayList<>();

    record Part(boolean isSend, Tensor tensor, int peer) {}

    Exchange() {}

    /** Adds a send to another rank, whose own exchange receives the same count and type. */
    public Exchange send(Tensor source, int peer) {
        parts.add(new Part(true, Objects.requireNonNull(source, "source"), peer));
        return this;
    }

    /** Adds a receive from another rank. The target overlaps no other tensor of the exchange. */
    public Exchange receive(Tensor target, int peer) {
        parts.add(new Part(false, Objects.requireNonNull(target, "target"), peer));
        return this;
    }

    List<Part> parts() {
        return List.copyOf(parts);
    }
}
