package io.accelport.transport.pipe;

import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import io.accelport.transport.internal.wire.Futures;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.net.SocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.LoggerFactory;

/** A bound socket that peers connect to. A peer that misbehaves ends only its own pipe. Any thread may call. */
public final class Listener implements AutoCloseable {
    /** Past this many connections that nobody has accepted, more wait in the operating system's queue. */
    private static final int MOST_WAITING = 128;

    private final Pipes owner;
    private final Settings settings;
    private final EventLoop loop;
    private final Channel channel;
    private final SocketAddress address;
    private final Mailbox<Pipe> mailbox = new Mailbox<>();
    private int shakingHands;
    private boolean closed;

    Listener(Pipes owner, EventLoopGroup loops, SocketAddress wanted, Settings settings) {
        this.owner = owner;
        this.settings = settings;
        loop = loops.next();
        boolean unix = Sockets.isUnix(wanted);
        ChannelFuture bound = new ServerBootstrap()
                .group(loop, loops)
                .channel(unix ? NioServerDomainSocketChannel.class : NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel child) {
                        arrived(child.parent(), owner.attach(child, unix ? wanted : child.remoteAddress(), true));
                    }
                })
                .bind(wanted)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new TransportException(
                    Reason.CONNECTION,
                    "Cannot listen on " + wanted + ": " + Sockets.describe(bound.cause()) + ".",
                    bound.cause());
        }
        channel = bound.channel();
        address = channel.localAddress();
    }

    /** Returns the address that is bound, with the port that was picked. */
    public SocketAddress address() {
        return address;
    }

    /**
     * Returns a future for the next pipe. A peer that fails the TLS handshake is logged, and never shows here. Cancelling
     * the future loses no pipe.
     */
    public CompletableFuture<Pipe> accept() {
        Promise<Pipe> result = new Promise<>(settings.completions());
        onLoop(() -> {
            mailbox.take(result);
            throttle(channel);
        });
        return result;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The stage only passes a task on.
    private void arrived(Channel server, Connection connection) {
        onLoop(() -> {
            shakingHands++;
            throttle(server);
        });
        connection.established.whenComplete((pipe, failure) -> onLoop(() -> {
            shakingHands--;
            admit(connection);
            throttle(server);
        }));
    }

    private void admit(Connection connection) {
        if (closed) {
            connection.close();
            return;
        }
        try {
            mailbox.put(Futures.join(connection.established));
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(Listener.class).warn("Refused a connection. {}", e.getMessage());
        }
    }

    private void throttle(Channel server) {
        if (!closed) {
            server.config().setAutoRead(shakingHands + mailbox.unclaimed() < MOST_WAITING);
        }
    }

    /** Stops listening, and removes a Unix socket's file. The pipes that were accepted stay open. */
    @Override
    public void close() {
        owner.forget(this);
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        onLoop(() -> {
            closed = true;
            mailbox.removeUnclaimed().forEach(Pipe::close);
            mailbox.end(new TransportException(Reason.CLOSED, "The listener on " + address + " has been closed."));
            if (channel.isOpen()) {
                channel.close().addListener(unused -> done.complete(true));
            } else {
                done.complete(true);
            }
        });
        if (!PipeThreads.onEventLoop()) {
            Futures.awaitUnlessInterrupted(done);
        }
    }

    private void onLoop(Runnable task) {
        try {
            loop.execute(task);
        } catch (RejectedExecutionException loopHasEnded) {
            synchronized (mailbox) {
                task.run();
            }
        }
    }

    @Override
    public String toString() {
        return "listener on " + address;
    }
}
