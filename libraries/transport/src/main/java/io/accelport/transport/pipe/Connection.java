package io.accelport.transport.pipe;

import io.accelport.spi.BackendGoneException;
import io.accelport.spi.internal.LimitedExecutor;
import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import io.accelport.transport.internal.wire.Frames;
import io.accelport.transport.internal.wire.Serialized;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import java.net.SocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One socket: its two directions, and the ways in which it ends. Unless stated, methods run on its event loop. */
final class Connection extends ChannelInboundHandlerAdapter {
    /** How long a refused peer's bytes are discarded. Closing on them would reset the socket before it has read why. */
    private static final long LINGER_SECONDS = 2;

    /** Completes when messages may flow. */
    final CompletableFuture<Pipe> established = new CompletableFuture<>();

    /** Completes when the connection holds nothing any more. */
    final CompletableFuture<Boolean> finished = new CompletableFuture<>();

    private final Channel channel;
    private final Settings settings;
    private final SocketAddress peer;
    private final boolean accepted;
    private final Inbound inbound;
    private final Outbound outbound;
    private volatile boolean offersSharing;
    private boolean connected;
    private boolean sameMachine;
    private @Nullable Throwable breakage;

    Connection(Channel channel, Settings settings, Executor threads, SocketAddress peer, boolean accepted) {
        this.channel = channel;
        this.settings = settings;
        this.peer = peer;
        this.accepted = accepted;
        inbound = new Inbound(this, channel, settings, newWorker(threads));
        outbound = new Outbound(this, channel, newWorker(threads));
        after(CompletableFuture.allOf(inbound.released, outbound.released), () -> {
            if (!inbound.hasUnclaimed()) {
                finished.complete(true);
            }
        });
    }

    // From any thread.

    SocketAddress peer() {
        return peer;
    }

    Channel channel() {
        return channel;
    }

    boolean offersSharing() {
        return offersSharing;
    }

    void send(Serialized message, Promise<@Nullable Void> sent) {
        onLoop(() -> outbound.send(message, sent));
    }

    void receive(Inbound.Request request) {
        onLoop(() -> inbound.receive(request));
    }

    /** Starts to close; see {@link #finished}. */
    void close() {
        onLoop(() -> {
            abort(new TransportException(Reason.CLOSED, "The pipe to " + peer + " has been closed."));
            after(
                    CompletableFuture.allOf(inbound.discardUnclaimed(), outbound.released),
                    () -> finished.complete(true));
        });
    }

    /** Tells whether this thread may wait for the connection, which is so unless the connection needs it. */
    boolean mayBeAwaited() {
        return !PipeThreads.onEventLoop() && !inbound.worker.isCurrentThread() && !outbound.worker.isCurrentThread();
    }

    /** A backend is about to free memory that the socket may be using. Returns once it no longer does. */
    void stopForRevocation() {
        CompletableFuture<Boolean> stopped = new CompletableFuture<>();
        onLoop(() -> {
            try {
                abort(new BackendGoneException("A backend closed while the pipe to " + peer + " carried its memory."));
            } finally {
                stopped.complete(true);
            }
        });
        stopped.join();
    }

    void later(Runnable task) {
        try {
            channel.eventLoop().execute(task);
        } catch (RejectedExecutionException loopHasEnded) {
            // Both directions have failed by now, and all that is left is to say so.
            synchronized (this) {
                task.run();
            }
        }
    }

    // The stage only passes a task on, which cannot fail.
    @SuppressWarnings("FutureReturnValueIgnored")
    void after(CompletableFuture<?> future, Runnable task) {
        future.whenComplete((result, failure) -> later(task));
    }

    private void onLoop(Runnable task) {
        if (channel.eventLoop().inEventLoop()) {
            task.run();
        } else {
            later(task);
        }
    }

    // From the socket.

    @Override
    public void channelActive(ChannelHandlerContext context) {
        connected = true;
        sameMachine = Sockets.isWithinMachine(channel);
        offersSharing = mayShare();
        if (settings.tls() == null) {
            established.complete(new Pipe(this, settings));
        }
        inbound.run();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof SslHandshakeCompletionEvent handshake) {
            if (!handshake.isSuccess()) {
                broke(handshake.cause());
            } else if (accepted && established.complete(new Pipe(this, settings))) {
                signal(Frames.Kind.WELCOME);
            }
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        inbound.received((ByteBuf) bytes);
    }

    /** Unlike becoming inactive, this also happens to a socket that never connected. */
    @Override
    public void channelUnregistered(ChannelHandlerContext context) {
        TransportException end = endedBy(true);
        established.completeExceptionally(end);
        inbound.endOfInput();
        outbound.fail(end);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        broke(cause);
    }

    // From the directions.

    boolean hasConnected() {
        return connected;
    }

    boolean isEstablished() {
        return established.isDone();
    }

    boolean mayShare() {
        return settings.sharesMemory() && sameMachine;
    }

    void stopSharing() {
        offersSharing = false;
    }

    boolean awaitsAnswer() {
        return outbound.awaitsAnswer();
    }

    void readOn() {
        inbound.run();
    }

    void signal(Frames.Kind kind) {
        outbound.signal(kind);
    }

    void answered(boolean taken) {
        outbound.answered(taken);
    }

    void welcomed() {
        established.complete(new Pipe(this, settings));
    }

    void refusedByPeer(String reason) {
        abort(new TransportException(Reason.REFUSED, "The peer " + peer + " refused a message: " + reason));
    }

    /** The socket failed. What has been read is still delivered, once it has closed. */
    void broke(Throwable cause) {
        if (breakage == null) {
            breakage = cause;
        }
        closeSocket();
    }

    /** Describes the end of the socket. */
    TransportException endedBy(boolean betweenMessages) {
        String why = breakage == null ? "" : ": " + Sockets.describe(breakage);
        if (settings.tls() != null && (!established.isDone() || established.isCompletedExceptionally())) {
            return new TransportException(
                    Reason.UNTRUSTED,
                    "The TLS handshake with " + peer + " failed" + why
                            + ". Both sides need TLS, and a certificate that the other trusts.",
                    breakage);
        }
        if (!betweenMessages) {
            return new TransportException(
                    Reason.TRUNCATED,
                    "The message is truncated: the connection to " + peer + " ended in the middle of it" + why + ".",
                    breakage);
        }
        return breakage == null
                ? new TransportException(Reason.CLOSED, "The peer " + peer + " closed the pipe.")
                : new TransportException(
                        Reason.CONNECTION, "The connection to " + peer + " broke" + why + ".", breakage);
    }

    /** Ends both directions at once. */
    void abort(RuntimeException cause) {
        established.completeExceptionally(cause);
        closeSocket();
        inbound.fail(cause);
        outbound.fail(cause);
    }

    /** Ends both directions because of what came in, and tells the peer why if a frame can be sent. */
    void refuse(RuntimeException cause) {
        if (!isEstablished() || outbound.isInsideFrame() || !channel.isActive()) {
            abort(cause);
            return;
        }
        inbound.fail(cause);
        outbound.fail(cause);
        channel.config().setAutoRead(true);
        Future<?> deadline = channel.eventLoop().schedule(this::closeSocket, LINGER_SECONDS, TimeUnit.SECONDS);
        channel.closeFuture().addListener(closed -> deadline.cancel(false));
        channel.writeAndFlush(Unpooled.wrappedBuffer(Frames.refusal(String.valueOf(cause.getMessage()))))
                .addListener(done -> {});
    }

    /** Goes round the TLS handler, which would wait to flush: from here on nothing may touch a message's memory. */
    private void closeSocket() {
        if (!channel.isOpen()) {
            return;
        }
        ChannelHandlerContext first = channel.pipeline().firstContext();
        (first != null ? first.close() : channel.close()).addListener(done -> {});
    }

    /** A worker makes the device calls of one direction, in order and off the event loop, since any of them may block. */
    private static LimitedExecutor newWorker(Executor threads) {
        return LimitedExecutor.serial(
                threads, failure -> LoggerFactory.getLogger(Pipe.class).warn("Releasing a message failed", failure));
    }
}
