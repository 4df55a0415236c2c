package io.accelport.transport.pipe;

import io.accelport.runtime.Accelport;
import io.accelport.spi.BadArgumentException;
import io.accelport.transport.DeviceMap;
import io.accelport.transport.Limits;
import io.accelport.transport.internal.wire.Endpoint;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** What {@link Pipes#open} can be told. It is for one thread, and has no effect once that has returned. */
public final class PipeOptions {
    private static final int MOST_RINGS = 64;

    private Limits limits = Limits.defaults();
    private DeviceMap sendMap = DeviceMap.identity();
    private DeviceMap receiveMap = DeviceMap.identity();
    private Duration stallTimeout = Duration.ofSeconds(10);
    private boolean sharesMemory;
    private @Nullable Boolean usesRings;
    private @Nullable SSLContext tls;
    private @Nullable Executor completions;

    PipeOptions() {}

    /** Sets the most that one message may hold, in either direction. */
    public PipeOptions limits(Limits limits) {
        this.limits = Objects.requireNonNull(limits, "limits");
        return this;
    }

    /** Maps this process's devices to those that the peer is asked to use. */
    public PipeOptions sendMap(DeviceMap map) {
        sendMap = Objects.requireNonNull(map, "map");
        return this;
    }

    /** Maps the devices that a message names to this process's. */
    public PipeOptions receiveMap(DeviceMap map) {
        receiveMap = Objects.requireNonNull(map, "map");
        return this;
    }

    /**
     * Sets how long a peer may stay silent in the middle of a message, and how long connecting may take; 10 seconds by
     * default. Between messages a pipe may be idle for any time.
     */
    public PipeOptions stallTimeout(Duration timeout) {
        if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(Duration.ofDays(1)) > 0) {
            throw new BadArgumentException("The stall timeout must be from 1 ms to a day, but was " + timeout + ".");
        }
        stallTimeout = timeout;
        return this;
    }

    /**
     * Uses TLS 1.3, with a certificate on both sides, from PEM files. A client also checks that the listener's
     * certificate names the host that it connected to.
     *
     * @param certificates this process's certificate, then any that lead to an authority
     * @param privateKey its key, in PKCS #8 and without a password
     * @param trusted the authorities, or the peers' own certificates
     * @throws BadArgumentException if a file cannot be read as that
     */
    public PipeOptions tls(Path certificates, Path privateKey, Path trusted) {
        return tls(Tls.fromPem(certificates, privateKey, trusted));
    }

    /** As {@link #tls(Path, Path, Path)}, with the keys and the trust of a context. */
    public PipeOptions tls(SSLContext context) {
        tls = Objects.requireNonNull(context, "context");
        return this;
    }

    /**
     * Passes tensors to and from peers on this machine by the backend's IPC, if they have this option too. <b>A peer can
     * then read and write the whole segment that a tensor lies in</b>, with whatever else is there, and one that dies while
     * its memory is being copied may fault the device. Memory that cannot be shared is staged as usual.
     */
    public PipeOptions shareMemory() {
        sharesMemory = true;
        return this;
    }

    /**
     * Sets whether a pipe to a process of the same user on this machine carries its messages through a ring in shared
     * memory, if the peer agrees. The ring holds nothing but those messages, unencrypted. It is on by default, except with
     * TLS.
     *
     * @since 0.2
     */
    public PipeOptions ring(boolean used) {
        usesRings = used;
        return this;
    }

    /**
     * Sets where futures complete. By default it is a pool whose threads may block. {@code Runnable::run} completes them
     * on the thread that moved the bytes, which is quickest, but then no dependent stage may block or use a device.
     */
    public PipeOptions completeOn(Executor executor) {
        completions = Objects.requireNonNull(executor, "executor");
        return this;
    }

    Settings freeze(Accelport port, Executor pool) {
        Executor chosen = completions;
        return new Settings(
                new Endpoint(port, limits, sendMap, receiveMap),
                stallTimeout,
                tls,
                sharesMemory,
                usesRings == null ? tls == null : usesRings,
                new Semaphore(MOST_RINGS),
                chosen == null ? pool : task -> PipeThreads.runOnEither(chosen, pool, task));
    }
}
