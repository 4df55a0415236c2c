package io.accelport.transport.pipe;

import io.accelport.spi.BackendGoneException;
import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import io.accelport.transport.internal.wire.FrameWriter;
import io.accelport.transport.internal.wire.Frames;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One socket, perhaps with a ring: its two directions, and the ways in which it ends. Any thread may call. */
// The stages whose results are dropped here throw nothing.
@SuppressWarnings("FutureReturnValueIgnored")
final class Connection {
    /** Closing a socket on unread bytes resets it, and drops what it has not sent. So they may be discarded this long. */
    private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final int DISCARDED_AT_ONCE = 64 << 10;

    /** So many bytes reach a peer that is not reading. */
    private static final long FIRST_WINDOW_BYTES = 8 << 10;

    /** Completes when messages may flow. */
    final CompletableFuture<Pipe> established = new CompletableFuture<>();

    /** Completes when the connection holds nothing any more. */
    final CompletableFuture<?> finished;

    final SocketWire socket;
    final Handshake handshake;
    final Inbound inbound;
    final Outbound outbound;

    private final Settings settings;
    private final ScheduledExecutorService loop;
    private final SocketAddress peer;
    private final boolean accepted;
    private final Alarm helloAlarm;
    private final Alarm ringAlarm;
    private final CompletableFuture<Ending> ending = new CompletableFuture<>();
    private final CompletableFuture<Boolean> hungUp = new CompletableFuture<>();
    private final CompletableFuture<Boolean> lingered = new CompletableFuture<>();

    /** How many messages the peer has received in all. */
    private final CompletableFuture<Long> receipt = new CompletableFuture<>();

    private volatile boolean offersSharing;

    private enum Manner {
        AT_ONCE,
        /** This end's user has closed the pipe. */
        CLOSING,
        /** The peer must be able to read why. */
        REFUSING
    }

    private record Ending(RuntimeException cause, Manner manner) {}

    Connection(
            SocketWire socket,
            Settings settings,
            Executor workers,
            ScheduledExecutorService loop,
            SocketAddress peer,
            boolean accepted) {
        this.socket = socket;
        this.settings = settings;
        this.loop = loop;
        this.peer = peer;
        this.accepted = accepted;
        handshake = new Handshake(this, settings, accepted);
        inbound = new Inbound(this, settings, workers, loop);
        outbound = new Outbound(this, workers, loop);
        helloAlarm = new Alarm(loop, this::greet);
        ringAlarm = new Alarm(loop, outbound::run);
        CompletableFuture<?> released =
                CompletableFuture.allOf(inbound.released, outbound.released).thenRun(handshake::close);
        finished = CompletableFuture.allOf(released, inbound.emptied, hungUp);
        ending.thenAcceptBoth(outbound.silent, (end, unused) -> hangUp(end.manner()));
    }

    void start() {
        socket.wakeWith(inbound::run, outbound::run);
        socket.opened().whenComplete((unused, failure) -> {
            if (failure != null) {
                abort(endedBy(failure, true));
                return;
            }
            offersSharing = mayShare();
            handshake.restartClock();
            if (settings.tls() != null && accepted) {
                outbound.signal(Frames.signal(Frames.Kind.WELCOME));
            }
            if (settings.tls() == null || accepted) {
                establish();
            }
            inbound.run();
        });
    }

    void establish() {
        if (established.complete(new Pipe(this, settings)) && !accepted) {
            helloAlarm.setIn(Handshake.IDLE_NANOS);
        }
    }

    void greet() {
        if (handshake.greet()) {
            outbound.run();
        }
    }

    SocketAddress peer() {
        return peer;
    }

    /** Completes a future only once its caller has had the time to add a stage. A thread that joins it need not wait. */
    void finishLater(Promise<?> future) {
        PipeThreads.runOnEither(loop, Runnable::run, () -> {
            if (future.getNumberOfDependents() > 0) {
                future.finishOnExecutor();
            } else if (!future.isDone()) {
                // Not on the event loop's own timer, which drops its tasks when the pipes close.
                CompletableFuture.delayedExecutor(Alarm.SHORTEST_NANOS, TimeUnit.NANOSECONDS, Runnable::run)
                        .execute(future::finishOnExecutor);
            }
        });
    }

    Ring ringOver(ByteBuffer memory) {
        return new Ring(memory, accepted, socket, inbound::run, outbound::run, inbound.ownWait::isExpected, ringAlarm);
    }

    boolean mayShare() {
        return settings.sharesMemory() && socket.isWithinMachine();
    }

    boolean offersSharing() {
        return offersSharing;
    }

    void stopSharing() {
        offersSharing = false;
    }

    ByteBuffer receipt() {
        return FrameWriter.of(Frames.Kind.RECEIPT, Long.BYTES)
                .int64(inbound.receives.delivered())
                .finish();
    }

    void sawReceipt(ByteBuffer body) {
        if (body.remaining() != Long.BYTES) {
            throw Frames.corrupt("The peer's receipt is malformed.");
        }
        receipt.complete(body.getLong());
    }

    /** Tells whether this thread may wait for a connection, which is so unless one may need it. */
    static boolean mayBeAwaited() {
        return !PipeThreads.onEventLoop() && !Direction.isCurrentThreadRunningOne();
    }

    // The ways to end.

    /** Starts to close; see {@link #finished}. */
    void close() {
        close(new TransportException(Reason.CLOSED, "The pipe to " + peer + " has been closed."));
    }

    void close(RuntimeException cause) {
        end(cause, Manner.CLOSING);
        inbound.discardAll();
        if (ending.join().manner() == Manner.REFUSING) {
            lingered.complete(true);
        }
    }

    /** Closes once the peer has said how many messages it received, and then settles the result by that. */
    void closeGracefully(Duration timeout, Promise<@Nullable Void> result) {
        Alarm deadline = new Alarm(
                loop,
                () -> close(new TransportException(
                        Reason.TIMEOUT,
                        "The peer " + peer + " did not receive all that was sent within " + timeout.toMillis()
                                + " ms.")));
        deadline.setIn(TimeUnit.NANOSECONDS.convert(timeout));
        if (outbound.messages() == 0) {
            receipt.complete(0L);
        }
        Promise<@Nullable Void> farewell = new Promise<>(Runnable::run);
        farewell.whenComplete((unused, failure) -> {
            if (failure instanceof TransportException refused && refused.reason() == Reason.UNSUPPORTED) {
                close(refused);
            }
        });
        outbound.send(new Outbound.Send(Frames.signal(Frames.Kind.FAREWELL), null, true, farewell));
        inbound.discardUnasked();
        CompletableFuture.anyOf(receipt, ending)
                .thenRun(this::close)
                .thenCompose(unused -> finished)
                .whenComplete((unused, failure) -> {
                    deadline.cancel();
                    long received = receipt.getNow(-1L);
                    if (received >= outbound.messages()) {
                        result.succeed(null);
                    } else if (received < 0) {
                        result.fail(ending.join().cause());
                    } else {
                        result.fail(new TransportException(
                                Reason.CLOSED,
                                "The peer " + peer + " closed the pipe after receiving " + received + " of "
                                        + outbound.messages() + " messages."));
                    }
                });
    }

    /** A backend is about to free memory that the wire may be using. Returns once it no longer does. */
    void stopForRevocation() {
        abort(new BackendGoneException("A backend closed while the pipe to " + peer + " carried its memory."));
        inbound.awaitUntouched();
        outbound.awaitUntouched();
    }

    void refusedByPeer(String reason) {
        abort(new TransportException(Reason.REFUSED, "The peer " + peer + " refused a message: " + reason));
    }

    /** Ends both directions at once. */
    void abort(RuntimeException cause) {
        end(cause, Manner.AT_ONCE);
    }

    /** Ends both directions because of what came in, and tells the peer why if a frame can be sent. */
    void refuse(RuntimeException cause) {
        end(cause, established.isDone() ? Manner.REFUSING : Manner.AT_ONCE);
    }

    private void end(RuntimeException cause, Manner manner) {
        ending.complete(new Ending(cause, manner));
        RuntimeException first = ending.join().cause();
        established.completeExceptionally(first);
        inbound.fail(first);
        outbound.fail(first);
    }

    /** Returns what to tell the peer, if a frame can still be sent. */
    @Nullable
    ByteBuffer lastFrame() {
        Ending end = ending.getNow(null);
        if (end != null && end.manner() == Manner.REFUSING) {
            return Frames.refusal(String.valueOf(end.cause().getMessage()));
        }
        boolean owed = handshake.peer() == Handshake.Peer.CURRENT && inbound.receives.delivered() > 0;
        return end != null && end.manner() == Manner.CLOSING && owed ? receipt() : null;
    }

    private void hangUp(Manner manner) {
        helloAlarm.cancel();
        ringAlarm.cancel();
        if (manner == Manner.REFUSING) {
            linger();
        } else if (manner == Manner.CLOSING
                && handshake.awaitsAnswer()
                && outbound.bytesOnSocket() > FIRST_WINDOW_BYTES) {
            // The peer's part of the handshake may yet come.
            socket.endOutput();
            linger();
        } else {
            lingered.complete(true);
        }
        lingered.thenCompose(unused -> socket.close()).whenComplete((unused, failure) -> hungUp.complete(true));
    }

    private void linger() {
        Alarm limit = new Alarm(loop, () -> lingered.complete(true));
        limit.setIn(LINGER_NANOS);
        lingered.thenRun(limit::cancel);
        Runnable discard = () -> {
            try {
                if (socket.read(ByteBuffer.allocate(DISCARDED_AT_ONCE)) >= 0) {
                    socket.awaitReadable();
                    return;
                }
            } catch (IOException reset) {
                // That is an end too.
            }
            lingered.complete(true);
        };
        socket.wakeWith(discard, () -> {});
        socket.awaitReadable();
    }

    /** Describes the end of the wire. */
    TransportException endedBy(Throwable end, boolean betweenMessages) {
        Throwable breakage = end instanceof EOFException || end instanceof ClosedChannelException ? null : end;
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
}
