package io.accelport.transport.pipe;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoRegistration;
import io.netty.channel.nio.AbstractNioChannel;
import io.netty.channel.nio.NioIoOps;
import io.netty.channel.nio.NioSelectableChannelIoHandle;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A socket without TLS. Netty connects or accepts it, and then only tells when it is ready: the bytes do not pass through
 * an event loop, so whichever thread has them reads or writes them.
 */
final class PlainSocket extends ChannelInboundHandlerAdapter implements SocketWire {
    /** The JDK copies a heap buffer into a direct one of the same size, which the thread then keeps. */
    private static final int MOST_HEAP_BYTES = 256 << 10;

    private final IoEventLoop loop;
    private final SocketChannel socket;
    private final Semaphore selectors;
    private final CompletableFuture<Boolean> opened = new CompletableFuture<>();
    private final AtomicInteger awaited = new AtomicInteger();
    private final Runnable applyInterest = this::applyInterest;
    private volatile Runnable reader = () -> {};
    private volatile Runnable writer = () -> {};
    private volatile boolean withinMachine;

    /** For a caller that waits on its own thread. It is opened and closed under this object's lock. */
    private volatile @Nullable Selector ownSelector;

    private boolean closing;

    // The event loop's alone.
    private boolean connected;
    private @Nullable IoRegistration registration;

    /** A selector takes two descriptors, so it needs one of the permits. */
    PlainSocket(Channel channel, Semaphore selectors) {
        this.selectors = selectors;
        loop = (IoEventLoop) channel.eventLoop();
        socket = (SocketChannel) ((AbstractNioChannel) channel).unsafe().ch();
        channel.config().setAutoRead(false);
        channel.pipeline().addLast(this);
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        connected = true;
        withinMachine = Sockets.isWithinMachine(context.channel());
        context.deregister().addListener(left -> watch());
    }

    /** This also happens to a socket that never connected. */
    @Override
    public void channelUnregistered(ChannelHandlerContext context) {
        if (!connected) {
            opened.completeExceptionally(new ClosedChannelException());
        }
    }

    private void watch() {
        loop.register(new NioSelectableChannelIoHandle<>(socket) {
                    @Override
                    protected void handle(SocketChannel unused, SelectionKey key) {
                        wake(key.readyOps());
                    }
                })
                .addListener(done -> {
                    if (done.isSuccess()) {
                        registration = (IoRegistration) done.getNow();
                        opened.complete(true);
                    } else {
                        opened.completeExceptionally(done.cause());
                    }
                });
    }

    private void wake(int ready) {
        int due = ready & awaited.getAndAccumulate(~ready, (all, kept) -> all & kept);
        if ((due & SelectionKey.OP_READ) != 0) {
            reader.run();
        }
        if ((due & SelectionKey.OP_WRITE) != 0) {
            writer.run();
        }
        applyInterest();
    }

    private void applyInterest() {
        if (registration != null && registration.isValid()) {
            registration.submit(NioIoOps.valueOf(awaited.get()));
        }
    }

    private void await(int operation) {
        if ((awaited.getAndAccumulate(operation, (all, one) -> all | one) & operation) != 0) {
            return;
        }
        if (loop.inEventLoop()) {
            applyInterest();
        } else {
            PipeThreads.runOnEither(loop, ended -> {}, applyInterest);
        }
    }

    @Override
    public CompletableFuture<?> opened() {
        return opened;
    }

    @Override
    public void wakeWith(Runnable reader, Runnable writer) {
        this.reader = reader;
        this.writer = writer;
    }

    @Override
    public boolean isWithinMachine() {
        return withinMachine;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        int limit = shorten(target);
        try {
            return socket.read(target);
        } finally {
            target.limit(limit);
        }
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        int limit = shorten(source);
        try {
            return socket.write(source);
        } finally {
            source.limit(limit);
        }
    }

    /** Returns the limit that the buffer had. */
    private static int shorten(ByteBuffer bytes) {
        int limit = bytes.limit();
        if (!bytes.isDirect() && bytes.remaining() > MOST_HEAP_BYTES) {
            bytes.limit(bytes.position() + MOST_HEAP_BYTES);
        }
        return limit;
    }

    @Override
    public void awaitReadable() {
        await(SelectionKey.OP_READ);
    }

    @Override
    public void awaitWritable() {
        await(SelectionKey.OP_WRITE);
    }

    @Override
    public boolean awaitReadableHere(long nanos) {
        long millis = TimeUnit.NANOSECONDS.toMillis(nanos);
        if (millis <= 0 || Thread.currentThread().isInterrupted()) {
            return false;
        }
        try {
            Selector selector = ownSelector;
            if (selector != null) {
                selector.select(key -> {}, millis);
            } else if (!openSelector()) {
                return false;
            }
        } catch (IOException | ClosedSelectorException e) {
            return false;
        }
        reader.run();
        return true;
    }

    /** The caller does not sleep this time, since a wake-up that came before the selector has been lost. */
    private synchronized boolean openSelector() throws IOException {
        if (closing || !selectors.tryAcquire()) {
            return false;
        }
        try {
            Selector selector = Selector.open();
            ownSelector = selector;
            socket.register(selector, SelectionKey.OP_READ);
            return true;
        } finally {
            if (ownSelector == null) {
                selectors.release();
            }
        }
    }

    private synchronized void closeSelector() throws IOException {
        Selector selector = closing ? null : ownSelector;
        closing = true;
        if (selector != null) {
            selectors.release();
            selector.close();
        }
    }

    @Override
    public void wakeHere() {
        Selector selector = ownSelector;
        if (selector != null) {
            selector.wakeup();
        }
    }

    @Override
    public void endOutput() {
        try {
            socket.shutdownOutput();
        } catch (IOException broken) {
            // The peer has seen an end already.
        }
    }

    @Override
    public CompletableFuture<?> close() {
        CompletableFuture<Boolean> closed = new CompletableFuture<>();
        PipeThreads.runOnEither(loop, Runnable::run, () -> {
            try {
                if (registration != null) {
                    registration.cancel();
                }
                // A socket that a selector knows closes only at that selector's next turn.
                if (connected) {
                    endOutput();
                }
                try (socket) {
                    closeSelector();
                }
            } catch (IOException e) {
                LoggerFactory.getLogger(Pipe.class).debug("Closing a socket failed", e);
            } finally {
                opened.completeExceptionally(new ClosedChannelException());
                closed.complete(true);
            }
        });
        return closed;
    }
}
