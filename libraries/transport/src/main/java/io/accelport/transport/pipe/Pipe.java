package io.accelport.transport.pipe;

import io.accelport.runtime.DeviceStream;
import io.accelport.spi.BadArgumentException;
import io.accelport.transport.Message;
import io.accelport.transport.internal.wire.Descriptor;
import io.accelport.transport.internal.wire.Endpoint;
import io.accelport.transport.internal.wire.Futures;
import io.accelport.transport.internal.wire.Serialized;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * One end of a two-way connection. The nth {@link #send} of one end is the nth {@link #receive} of the other, and any
 * number of each may be pending. Any thread may call.
 *
 * <p>The first failure, of either direction, ends the pipe: its memory is given back, and then all its futures fail with
 * that cause. It is a {@link io.accelport.transport.TransportException}, or the device's own failure.
 */
public final class Pipe implements AutoCloseable {
    /**
     * A stage that sends or receives again would call itself for as long as futures complete at once, so one in so many does
     * not. They are picked by chance, since a count could always fall on the futures that a stage ignores.
     */
    private static final int ONE_DEFERRED_IN = 32;

    private final Connection connection;
    private final Settings settings;
    private final Optional<SSLSession> session;

    Pipe(Connection connection, Settings settings) {
        this.connection = connection;
        this.settings = settings;
        session = connection.socket.tlsSession();
    }

    /**
     * Sends the tensors as the work queued so far leaves them: that on the given stream of each one's device and on the
     * stream that it was allocated on, or with no stream given, that on this thread's current stream and on every stream that
     * has used its buffer. It does not wait. Their buffers may be closed at once, but must not be changed until the future
     * completes; borrowed memory is copied, and is free of that rule.
     *
     * <p>The future completes when the socket or the ring has taken the last byte, which is held back while the peer is not
     * receiving. It does not say that the peer has the message; {@link #closeGracefully} does. Cancelling it does not stop
     * the message. If the peer's release cannot read a tensor, only this future fails.
     *
     * @throws io.accelport.spi.BadArgumentException if the message is past the limits, or a buffer is closed; the pipe
     *     stays usable
     */
    public CompletableFuture<@Nullable Void> send(Message message, DeviceStream... streams) {
        Endpoint endpoint = settings.endpoint();
        List<DeviceStream> given = Endpoint.oneForEachDevice(streams);
        Promise<@Nullable Void> sent = new Promise<>(settings.completions());
        Outbound.Send send =
                message.tensors().isEmpty() && message.sparseTensors().isEmpty()
                        ? new Outbound.Send(Descriptor.of(message).toFrame(endpoint.limits()), null, false, sent)
                        : Outbound.Send.of(Serialized.of(endpoint, message, given, connection.offersSharing()), sent);
        sent.withhold();
        connection.outbound.send(send);
        return published(sent);
    }

    /**
     * Asks for the next message, which the caller must close. Each tensor belongs to the given stream of its device, or else
     * to the default one, as if it had been allocated there. Its bytes are there for any stream.
     *
     * <p>If the future is cancelled, or completed by {@link CompletableFuture#orTimeout}, the message goes to the next call.
     * So it does if a given stream is closed too early, which fails only this future. A {@code get} that times out or is
     * interrupted leaves the future pending.
     */
    public CompletableFuture<Message> receive(DeviceStream... streams) {
        Receives.Request request =
                connection.inbound.receives.new Request(settings.completions(), Endpoint.oneForEachDevice(streams));
        request.withhold();
        if (request.checkStreams()) {
            connection.greet();
            connection.inbound.receive(request);
        }
        return published(request);
    }

    /** No stage depends on the future yet, so completing it here runs none. */
    private <T extends @Nullable Object> CompletableFuture<T> published(Promise<T> future) {
        if (future.publish()) {
            if (ThreadLocalRandom.current().nextInt(ONE_DEFERRED_IN) != 0) {
                future.finish();
            } else {
                connection.finishLater(future);
            }
        }
        return future;
    }

    /**
     * Tells whether this end now writes to a {@linkplain PipeOptions#ring ring in shared memory}. Every pipe starts on its
     * socket, and moves a moment later.
     *
     * @since 0.2
     */
    public boolean usesRing() {
        return connection.outbound.isInRing();
    }

    /** Returns the other end's address; for a Unix socket, the listener's. */
    public SocketAddress peer() {
        return connection.peer();
    }

    /** Returns the TLS session, which tells who the peer is. */
    public Optional<SSLSession> tlsSession() {
        return session;
    }

    /**
     * Closes the pipe once the peer's receives have taken every message that was sent before this call. Later sends fail, and
     * a message that arrives meanwhile is dropped unless a receive is waiting for it.
     *
     * <p>The future completes when the pipe has closed. It fails if the peer closes first, dies, takes longer than the
     * timeout, or is of a release that cannot confirm; the pipe is closed then too.
     *
     * @since 0.2
     */
    public CompletableFuture<@Nullable Void> closeGracefully(Duration timeout) {
        if (timeout.isNegative()) {
            throw new BadArgumentException("The timeout must not be negative, but was " + timeout + ".");
        }
        Promise<@Nullable Void> closed = new Promise<>(settings.completions());
        connection.closeGracefully(timeout, closed);
        return closed;
    }

    /**
     * Fails all that is pending, so wait for the sends first. It returns once the pipe has given its memory back, or at an
     * interrupt, after which the closing goes on.
     */
    @Override
    public void close() {
        connection.close();
        if (Connection.mayBeAwaited()) {
            Futures.awaitUnlessInterrupted(connection.finished);
        }
    }

    @Override
    public String toString() {
        return "pipe to " + peer();
    }
}
