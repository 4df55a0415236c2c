package io.accelport.transport.pipe;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Registration;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BadArgumentException;
import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import io.accelport.transport.internal.wire.Futures;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;

/** Makes pipes and listeners, and owns the threads that they share. It closes with its {@link Accelport}. */
// The stages whose results are dropped here throw nothing.
@SuppressWarnings("FutureReturnValueIgnored")
public final class Pipes implements AutoCloseable {
    private static final int MOST_OWN_SELECTORS = 64;

    private final Semaphore selectors = new Semaphore(MOST_OWN_SELECTORS);
    private final PipeThreads threads = new PipeThreads();
    private final Settings settings;
    private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
    private final Set<Listener> listeners = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    private Pipes(Accelport port, PipeOptions options) {
        settings = options.freeze(port, threads.pool);
    }

    /** Opens it with the default options: no TLS, a ring to peers on this machine, and each tensor on the device that it left. */
    public static Pipes open(Accelport port) {
        return open(port, options -> {});
    }

    /** Opens it with options that hold for all its pipes. */
    public static Pipes open(Accelport port, Consumer<? super PipeOptions> configure) {
        NettyVersion.requireRecent();
        PipeOptions options = new PipeOptions();
        configure.accept(options);
        Pipes pipes = new Pipes(Objects.requireNonNull(port, "port"), options);
        Registration hook = port.onClose(() -> pipes.close(connection -> connection.close(
                new BackendGoneException("Accelport was closed, and with it the pipe to " + connection.peer() + "."))));
        pipes.ended.thenRun(hook::close);
        return pipes;
    }

    /** Listens on a TCP port of the loopback address. Port 0 picks a free one. */
    public Listener listen(int port) {
        return listen(loopback(port));
    }

    /**
     * Listens on an {@link InetSocketAddress} or a {@link java.net.UnixDomainSocketAddress}. Without TLS, whoever can
     * reach it can send.
     *
     * @throws TransportException if the address cannot be bound
     */
    public Listener listen(SocketAddress address) {
        checkOpen();
        Listener listener = new Listener(this, threads.loops, address, settings);
        listeners.add(listener);
        return listener;
    }

    /** Connects to a TCP port of the loopback address. */
    public CompletableFuture<Pipe> connect(int port) {
        return connect(loopback(port));
    }

    /** Connects to a listener. With TLS, the future completes once each side has trusted the other. */
    public CompletableFuture<Pipe> connect(SocketAddress address) {
        checkOpen();
        Promise<Pipe> result = new Promise<>(settings.completions());
        if (address instanceof InetSocketAddress host && host.isUnresolved()) {
            result.fail(new TransportException(
                    Reason.CONNECTION, "Cannot connect to " + host.getHostString() + ": the name is not resolved."));
            return result;
        }
        CompletableFuture<Connection> attached = new CompletableFuture<>();
        // Netty never reports on an attempt whose socket is closed under it.
        attached.thenCompose(connection -> connection.established).whenComplete((pipe, failure) -> {
            if (failure != null && closed.get()) {
                result.fail(Futures.unwrap(failure));
            }
        });
        new Bootstrap()
                .group(threads.loops)
                .channel(Sockets.isUnix(address) ? NioDomainSocketChannel.class : NioSocketChannel.class)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int)
                        settings.stallTimeout().toMillis())
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        attached.complete(attach(channel, address, false));
                    }
                })
                .connect(address)
                .addListener(attempt -> {
                    if (attempt.isSuccess()) {
                        attached.thenAccept(connection -> hand(connection, result));
                    } else {
                        result.fail(new TransportException(
                                Reason.CONNECTION,
                                "Cannot connect to " + address + ": " + Sockets.describe(attempt.cause()) + ".",
                                attempt.cause()));
                    }
                });
        return result;
    }

    private static void hand(Connection connection, Promise<Pipe> result) {
        connection.established.whenComplete((pipe, failure) -> {
            if (failure != null) {
                result.fail(failure);
            } else if (!result.succeed(pipe)) {
                connection.close();
            }
        });
    }

    /** Runs on the channel's event loop. */
    Connection attach(Channel channel, SocketAddress peer, boolean accepted) {
        Sockets.tune(channel, peer);
        SSLContext tls = settings.tls();
        SocketWire socket = tls == null
                ? new PlainSocket(channel, selectors)
                : new TlsSocket(channel, Tls.handler(tls, peer, accepted, settings.stallTimeout()));
        Connection connection = new Connection(socket, settings, threads.pool, channel.eventLoop(), peer, accepted);
        connection.start();
        connections.add(connection);
        connection.finished.whenComplete((unused, failure) -> connections.remove(connection));
        if (closed.get()) {
            connection.close();
        }
        return connection;
    }

    void forget(Listener listener) {
        listeners.remove(listener);
    }

    /** Closes every listener and pipe, as their own {@code close} does, and ends the threads. */
    @Override
    public void close() {
        close(Connection::close);
    }

    private void close(Consumer<Connection> closing) {
        if (closed.compareAndSet(false, true)) {
            listeners.forEach(Listener::close);
            List<Connection> open = List.copyOf(connections);
            open.forEach(closing);
            CompletableFuture.allOf(
                            open.stream().map(connection -> connection.finished).toArray(CompletableFuture<?>[]::new))
                    .whenComplete((unused, failure) -> {
                        threads.shutDown();
                        ended.complete(true);
                    });
        }
        if (Connection.mayBeAwaited()) {
            Futures.awaitUnlessInterrupted(ended);
        }
    }

    private void checkOpen() {
        if (closed.get()) {
            throw new BadArgumentException("These pipes have been closed.");
        }
    }

    private static InetSocketAddress loopback(int port) {
        if (port < 0 || port > 0xFFFF) {
            throw new BadArgumentException("A TCP port is from 0 to 65535, but was given as " + port + ".");
        }
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }
}
