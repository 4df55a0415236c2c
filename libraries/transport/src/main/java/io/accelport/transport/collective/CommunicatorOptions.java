package io.accelport.transport.collective;

import io.accelport.spi.BadArgumentException;
import io.accelport.transport.pipe.PipeOptions;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;

/** What {@link Communicator#join} can be told. It is for one thread, and has no effect once that has returned. */
public final class CommunicatorOptions {
    Duration joinTimeout = Duration.ofMinutes(2);
    Duration operationTimeout = Duration.ofMinutes(10);
    InetAddress host = InetAddress.getLoopbackAddress();
    Consumer<? super PipeOptions> pipes = options -> {};
    boolean usesVendorLibrary = true;
    boolean keepsRankOrder = true;

    CommunicatorOptions() {}

    /** Sets how long the ranks may take to meet and connect; 2 minutes by default. */
    public CommunicatorOptions joinTimeout(Duration timeout) {
        joinTimeout = checked(timeout);
        return this;
    }

    /** Sets how long a call or a close waits for a rank that is alive but does not take part; 10 minutes by default. */
    public CommunicatorOptions operationTimeout(Duration timeout) {
        operationTimeout = checked(timeout);
        return this;
    }

    /** Sets the address on which this rank listens, and at which the others reach it; loopback by default. */
    public CommunicatorOptions host(InetAddress address) {
        if (address.isAnyLocalAddress()) {
            throw new BadArgumentException(
                    "Other ranks cannot connect to " + address + ". Name one of this machine's.");
        }
        host = address;
        return this;
    }

    /** Configures the pipes between the ranks, as for TLS. A vendor's library does not use them for its data. */
    public CommunicatorOptions pipes(Consumer<? super PipeOptions> configure) {
        pipes = Objects.requireNonNull(configure, "configure");
        return this;
    }

    /** Runs over pipes even if the backend has a library. If one rank says so, it holds for all. */
    public CommunicatorOptions withoutVendorLibrary() {
        usesVendorLibrary = false;
        return this;
    }

    /**
     * Lets an all-reduce over pipes combine floating-point elements in another order than the ranks'. A rank then sends a
     * number of messages that grows with the logarithm of the number of ranks. The result is still the same on every rank
     * and in every run, but may round differently. All ranks must say so, or none.
     *
     * @since 0.2
     */
    public CommunicatorOptions withoutRankOrder() {
        keepsRankOrder = false;
        return this;
    }

    private static Duration checked(Duration timeout) {
        if (timeout.isNegative() || timeout.isZero() || timeout.toDays() > 365) {
            throw new BadArgumentException("A timeout must be above zero and at most a year, but was " + timeout + ".");
        }
        return timeout;
    }
}
