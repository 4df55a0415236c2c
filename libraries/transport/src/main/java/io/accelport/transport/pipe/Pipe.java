package io.accelport.transport.pipe;

import io.accelport.runtime.DeviceStream;
import io.accelport.transport.Message;
import io.accelport.transport.internal.wire.Endpoint;
import io.accelport.transport.internal.wire.Serialized;
import io.netty.handler.ssl.SslHandler;
import java.net.SocketAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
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
    private final Connection connection;
    private final Settings settings;
    private final @Nullable SSLSession session;

    Pipe(Connection connection, Settings settings) {
        this.connection = connection;
        this.settings = settings;
        SslHandler tls = connection.channel().pipeline().get(SslHandler.class);
        session = tls == null ? null : tls.engine().getSession();
    }

    /**
     * Sends the tensors as the work queued so far leaves them: on the given stream of each one's device, or else this
     * thread's current one, and on the stream that it was allocated on. It does not wait. Their buffers may be closed at
     * once, but must not be changed until the future completes; borrowed memory is copied, and is free of that rule.
     *
     * <p>The future completes when the socket has taken the last byte, which is held back while the peer is not
     * receiving. It does not say that the peer has the message. Cancelling it does not stop the message.
     *
     * @throws io.accelport.spi.BadArgumentException if the message is past the limits, or a buffer is closed; the pipe
     *     stays usable
     */
    public CompletableFuture<@Nullable Void> send(Message message, DeviceStream... streams) {
        Promise<@Nullable Void> sent = new Promise<>(settings.completions());
        connection.send(
                Serialized.of(
                        settings.endpoint(), message, Endpoint.oneForEachDevice(streams), connection.offersSharing()),
                sent);
        return sent;
    }

    /**
     * Asks for the next message, which the caller must close. Each tensor is allocated and written on the given stream of
     * its device, which must stay open until then, or else on the default one. Work queued afterwards sees its bytes, on
     * any stream. If the future is cancelled or times out, the message goes to the next call.
     */
    public CompletableFuture<Message> receive(DeviceStream... streams) {
        Inbound.Request request = new Inbound.Request(settings.completions(), Endpoint.oneForEachDevice(streams));
        connection.receive(request);
        return request;
    }

    /** Returns the other end's address; for a Unix socket, the listener's. */
    public SocketAddress peer() {
        return connection.peer();
    }

    /** Returns the TLS session, which tells who the peer is. */
    public Optional<SSLSession> tlsSession() {
        return Optional.ofNullable(session);
    }

    /** Fails all that is pending, so wait for the sends first. It returns once the pipe has given its memory back. */
    @Override
    public void close() {
        connection.close();
        if (connection.mayBeAwaited()) {
            connection.finished.join();
        }
    }

    @Override
    public String toString() {
        return "pipe to " + peer();
    }
}
