package io.accelport.transport.pipe;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** A socket behind Netty's TLS handler, which runs on the event loop. Each direction has a short queue of copies. */
final class TlsSocket extends ChannelInboundHandlerAdapter implements SocketWire {
    private static final int MOST_QUEUED_BYTES = 512 << 10;
    private static final int MOST_BYTES_IN_A_WRITE = 128 << 10;

    private final Channel channel;
    private final SslHandler tls;
    private final CompletableFuture<Boolean> opened = new CompletableFuture<>();
    private volatile Runnable reader = () -> {};
    private volatile Runnable writer = () -> {};
    private volatile boolean withinMachine;

    // Guarded by this.
    private final Deque<ByteBuf> unread = new ArrayDeque<>();
    private int unreadBytes;
    private int unsentBytes;
    private boolean readerWaits;
    private boolean writerWaits;
    private boolean ended;
    private boolean lostBytes;
    private @Nullable Throwable breakage;

    TlsSocket(Channel channel, SslHandler tls) {
        this.channel = channel;
        this.tls = tls;
        channel.pipeline().addLast(tls, this);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof SslHandshakeCompletionEvent handshake) {
            if (handshake.isSuccess()) {
                withinMachine = Sockets.isWithinMachine(channel);
                opened.complete(true);
            } else {
                broke(handshake.cause());
            }
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        synchronized (this) {
            if (ended) {
                bytes.release();
                return;
            }
            unread.add(bytes);
            unreadBytes += bytes.readableBytes();
            throttle();
        }
        wake();
    }

    /** Unlike becoming inactive, this also happens to a socket that never connected. */
    @Override
    public void channelUnregistered(ChannelHandlerContext context) {
        synchronized (this) {
            ended = true;
        }
        opened.completeExceptionally(new ClosedChannelException());
        wake();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        broke(cause);
    }

    private void broke(Throwable cause) {
        synchronized (this) {
            breakage = breakage == null ? cause : breakage;
        }
        opened.completeExceptionally(cause);
        closeNow();
    }

    private void throttle() {
        channel.config().setAutoRead(unreadBytes < MOST_QUEUED_BYTES);
    }

    private void wake() {
        boolean readable;
        boolean writable;
        synchronized (this) {
            readable = readerWaits && (ended || unreadBytes > 0);
            writable = writerWaits && (ended || unsentBytes == 0);
            readerWaits &= !readable;
            writerWaits &= !writable;
        }
        if (readable) {
            reader.run();
        }
        if (writable) {
            writer.run();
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
    public Optional<SSLSession> tlsSession() {
        return Optional.of(tls.engine().getSession());
    }

    @Override
    public synchronized int read(ByteBuffer target) throws IOException {
        if (unreadBytes == 0 && ended) {
            checkUnbroken();
            return -1;
        }
        int start = target.position();
        int limit = target.limit();
        while (target.hasRemaining() && !unread.isEmpty()) {
            ByteBuf first = unread.getFirst();
            first.readBytes(target.limit(target.position() + Math.min(target.remaining(), first.readableBytes())));
            target.limit(limit);
            if (!first.isReadable()) {
                unread.removeFirst().release();
            }
        }
        unreadBytes -= target.position() - start;
        if (!ended) {
            throttle();
        }
        return target.position() - start;
    }

    @Override
    public synchronized int write(ByteBuffer source) throws IOException {
        checkUnbroken();
        if (ended) {
            throw new ClosedChannelException();
        }
        int size = Math.min(source.remaining(), MOST_BYTES_IN_A_WRITE);
        if (unsentBytes >= MOST_QUEUED_BYTES) {
            return 0;
        }
        ByteBuf copy = channel.alloc().buffer(size).writeBytes(source.slice(source.position(), size));
        source.position(source.position() + size);
        unsentBytes += size;
        later(() -> channel.writeAndFlush(copy).addListener(done -> sent(size, done.cause())));
        return size;
    }

    private void sent(int size, @Nullable Throwable failure) {
        if (failure != null) {
            broke(failure);
        }
        synchronized (this) {
            unsentBytes -= size;
            lostBytes |= failure != null;
        }
        wake();
    }

    @Override
    public synchronized boolean isFlushed() throws IOException {
        // A reset that comes after the last byte has left takes nothing back.
        boolean flushed = unsentBytes == 0 && !lostBytes;
        if (!flushed) {
            checkUnbroken();
        }
        return flushed;
    }

    private void checkUnbroken() throws IOException {
        if (breakage != null) {
            throw new IOException(breakage);
        }
    }

    @Override
    public void awaitReadable() {
        boolean due;
        synchronized (this) {
            readerWaits = true;
            due = ended || unreadBytes > 0;
        }
        if (due) {
            later(this::wake);
        }
    }

    @Override
    public void awaitWritable() {
        boolean due;
        synchronized (this) {
            writerWaits = true;
            due = ended || unsentBytes == 0;
        }
        if (due) {
            later(this::wake);
        }
    }

    @Override
    public void endOutput() {
        later(() -> ((DuplexChannel) channel).shutdownOutput().addListener(done -> {}));
    }

    @Override
    public CompletableFuture<?> close() {
        CompletableFuture<Boolean> closed = new CompletableFuture<>();
        later(() -> {
            synchronized (this) {
                ended = true;
                unread.forEach(ByteBuf::release);
                unread.clear();
                unreadBytes = 0;
            }
            closeNow();
            closed.complete(true);
        });
        return closed;
    }

    /** Goes round the TLS handler, which would wait to flush to a peer that may not be reading. */
    private void closeNow() {
        if (channel.isOpen()) {
            ChannelHandlerContext first = channel.pipeline().firstContext();
            (first != null ? first.close() : channel.close()).addListener(done -> {});
        }
    }

    /** Even on the event loop the task queues, or it could overtake one from another thread. */
    private void later(Runnable task) {
        PipeThreads.runOnEither(channel.eventLoop(), Runnable::run, task);
    }
}
