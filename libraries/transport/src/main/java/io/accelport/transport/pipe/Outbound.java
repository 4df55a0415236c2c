package io.accelport.transport.pipe;

import io.accelport.spi.BadArgumentException;
import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import io.accelport.transport.internal.wire.Frames;
import io.accelport.transport.internal.wire.Futures;
import io.accelport.transport.internal.wire.Serialized;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Writes a connection's frames, one piece at a time: the wire's pace is what holds the device back. */
final class Outbound extends Direction {
    /** A peer that keeps asking and does not read the answers is refused past this many. */
    private static final int MOST_SIGNALS = 1024;

    private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

    /** Completes once the direction has failed and will write no more, which is before it has been released. */
    final CompletableFuture<Boolean> silent = new CompletableFuture<>();

    private final Queue<Send> queue = new ConcurrentLinkedQueue<>();
    private final Queue<Signal> signals = new ConcurrentLinkedQueue<>();
    private final AtomicLong messages = new AtomicLong();
    private final AtomicReference<@Nullable Boolean> answer = new AtomicReference<>();
    private final Alarm handshakeAlarm;
    private volatile boolean awaitsAnswer;
    private volatile boolean offerIsOpen;
    private volatile boolean inRing;
    private volatile long bytesOnSocket;
    private Wire wire;
    private State state = State.IDLE;
    private ByteBuffer pending = NO_BYTES;
    private @Nullable Ring entering;
    private @Nullable Send current;
    private @Nullable ChunkWindow window;
    private CompletableFuture<?> written = CompletableFuture.completedFuture(true);
    private boolean saidFarewell;

    /** The current message had left whole when the direction failed. */
    private boolean leftWhole;

    /** Guarded by the queue. */
    private boolean closing;

    private enum State {
        IDLE,
        AWAITING_HANDSHAKE,
        AWAITING_DEVICE,
        BEFORE_CHUNK,
        IN_CHUNK,
        AWAITING_ANSWER,
        FLUSHING
    }

    /** A message without tensors is only its frame. */
    record Send(ByteBuffer frame, @Nullable Serialized tensors, boolean isFarewell, Promise<@Nullable Void> sent) {
        static Send of(Serialized tensors, Promise<@Nullable Void> sent) {
            return new Send(tensors.descriptor(), tensors, false, sent);
        }
    }

    /** A frame that goes ahead of any message that has not started. After it, the frames may go to a ring. */
    private record Signal(ByteBuffer frame, @Nullable Ring then) {}

    Outbound(Connection connection, Executor workers, ScheduledExecutorService loop) {
        super(connection, workers);
        wire = connection.socket;
        handshakeAlarm = new Alarm(loop, this::run);
    }

    // From any thread.

    void send(Send send) {
        connection.handshake.greet();
        synchronized (queue) {
            closing |= send.isFarewell();
            if (!closing) {
                messages.incrementAndGet();
            }
            queue.add(send);
        }
        run();
    }

    void signal(ByteBuffer frame) {
        if (signals.size() >= MOST_SIGNALS) {
            throw Frames.corrupt("The peer keeps asking, and reads none of the answers.");
        }
        queueSignal(frame);
        run();
    }

    /** As {@link #signal}, without running the direction. */
    void queueSignal(ByteBuffer frame) {
        signals.add(new Signal(frame, null));
    }

    void enter(Ring ring) {
        signals.add(new Signal(Frames.signal(Frames.Kind.RING_ENTERED), ring));
    }

    /** Returns how many messages the peer is meant to get. */
    long messages() {
        return messages.get();
    }

    boolean isInRing() {
        return inRing;
    }

    long bytesOnSocket() {
        return bytesOnSocket;
    }

    /** Tells whether it cannot go on until a frame has come from the peer. */
    boolean awaitsAnswer() {
        return awaitsAnswer;
    }

    void answered(boolean taken) {
        if (!offerIsOpen) {
            throw Frames.corrupt("The peer answered an offer of shared memory that was never made.");
        }
        offerIsOpen = false;
        answer.set(taken);
        run();
    }

    // The state machine.

    @Override
    Step step() throws IOException {
        if (window != null && !onWorker()) {
            return Step.TO_WORKER;
        }
        if (pending.hasRemaining()) {
            return writePending();
        }
        if (entering != null) {
            return enterRing(entering);
        }
        Signal signal = isInsideMessage() || state == State.FLUSHING ? null : signals.poll();
        if (signal != null) {
            pending = signal.frame();
            entering = signal.then();
            return Step.AGAIN;
        }
        return switch (state) {
            case IDLE -> takeNext();
            case AWAITING_HANDSHAKE -> start(current());
            case AWAITING_DEVICE -> writeDescriptor();
            case BEFORE_CHUNK, IN_CHUNK -> writeChunk();
            case AWAITING_ANSWER -> takeAnswer();
            case FLUSHING -> wire.isFlushed() ? finish(null) : Step.STARVED;
        };
    }

    private boolean isInsideMessage() {
        return state == State.BEFORE_CHUNK || state == State.IN_CHUNK;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // One thread at a time writes it.
    private Step writePending() throws IOException {
        synchronized (touching) {
            int size = failure() == null ? wire.write(pending) : 0;
            if (!inRing) {
                bytesOnSocket += size;
            }
            return size > 0 ? Step.AGAIN : Step.STARVED;
        }
    }

    private Step enterRing(Ring ring) throws IOException {
        if (!wire.isFlushed()) {
            return Step.STARVED;
        }
        entering = null;
        wire = ring;
        inRing = true;
        ring.startWriting();
        return Step.AGAIN;
    }

    private Step takeNext() {
        current = queue.poll();
        return current == null ? Step.WAIT : next(State.AWAITING_HANDSHAKE);
    }

    private Step start(Send send) {
        Serialized tensors = send.tensors();
        if (tensors != null && !onWorker()) {
            return Step.TO_WORKER;
        }
        if (saidFarewell) {
            return finish(new TransportException(Reason.CLOSED, "The pipe to " + connection.peer() + " is closing."));
        }
        boolean dependsOnPeer = send.isFarewell() || (tensors != null && tensors.hasViews());
        long wait = connection.handshake.nanosToWait(dependsOnPeer, tensors != null && tensors.chunkCount() > 1);
        awaitAnswer(wait > 0 && dependsOnPeer);
        if (wait > 0) {
            handshakeAlarm.setIn(Math.min(wait, Handshake.BRIEF_NANOS));
            return Step.WAIT;
        }
        // The handshake may have ended just now, and its frames go first.
        if (!signals.isEmpty()) {
            return Step.AGAIN;
        }
        saidFarewell = send.isFarewell();
        if (dependsOnPeer && connection.handshake.peer() != Handshake.Peer.CURRENT) {
            return adaptToFirstRelease(tensors);
        }
        if (tensors == null) {
            pending = send.frame();
            return next(State.FLUSHING);
        }
        window = new ChunkWindow(this, tensors);
        if (tensors.isOffer()) {
            written = tensors.written();
        }
        return next(State.AWAITING_DEVICE);
    }

    private Step adaptToFirstRelease(@Nullable Serialized tensors) {
        String feature = tensors == null ? "closing gracefully" : tensors.feature();
        if (feature != null) {
            return finish(connection.handshake.refusalOf(feature));
        }
        try {
            return startAgainAs(Objects.requireNonNull(tensors).withoutViews());
        } catch (BadArgumentException pastLimits) {
            return finish(pastLimits);
        }
    }

    private Step startAgainAs(Serialized heir) {
        Send before = current();
        current = Send.of(heir, before.sent());
        window = null;
        Objects.requireNonNull(before.tensors()).close();
        return next(State.AWAITING_HANDSHAKE);
    }

    /** The peer starts its stall timer at the first byte, so that waits until the device has caught up. */
    private Step writeDescriptor() {
        if (!isDone(written) || (!window().isEmpty() && window().firstBytes() == null)) {
            return Step.WAIT;
        }
        Futures.join(written);
        offerIsOpen = isOffer();
        pending = current().frame();
        return next(State.BEFORE_CHUNK);
    }

    private Step writeChunk() {
        if (state == State.IN_CHUNK) {
            ByteBuffer bytes = Objects.requireNonNull(window().firstBytes());
            if (bytes.hasRemaining()) {
                pending = bytes;
                return Step.AGAIN;
            }
            pending = NO_BYTES;
            window().removeFirst().close();
            state = State.BEFORE_CHUNK;
        }
        if (window().isEmpty()) {
            awaitAnswer(isOffer());
            return next(isOffer() ? State.AWAITING_ANSWER : State.FLUSHING);
        }
        ByteBuffer bytes = window().firstBytes();
        if (bytes == null) {
            return Step.WAIT;
        }
        synchronized (touching) {
            if (!inRing && failure() == null) {
                pending = ByteBuffer.allocate(Frames.CHECKSUM_BYTES)
                        .order(Frames.ORDER)
                        .putInt(0, Frames.checksum(bytes));
            }
        }
        return next(State.IN_CHUNK);
    }

    private void awaitAnswer(boolean awaits) {
        if (awaitsAnswer != awaits) {
            awaitsAnswer = awaits;
            connection.inbound.run();
        }
    }

    private Step takeAnswer() {
        Boolean taken = answer.getAndSet(null);
        if (taken == null) {
            return Step.WAIT;
        }
        awaitAnswer(false);
        if (taken) {
            pending = Frames.signal(Frames.Kind.CONFIRMED);
            return next(State.FLUSHING);
        }
        connection.stopSharing();
        return startAgainAs(Objects.requireNonNull(current().tensors()).staged());
    }

    /** A message that is refused here never started, and the pipe goes on. */
    private Step finish(@Nullable RuntimeException refusal) {
        if (refusal != null && !saidFarewell) {
            messages.decrementAndGet();
        }
        end(refusal);
        return next(State.IDLE);
    }

    private void end(@Nullable RuntimeException cause) {
        Send send = current();
        current = null;
        window = null;
        pending = NO_BYTES;
        if (send.tensors() != null) {
            release(send.tensors());
        }
        if (cause == null) {
            send.sent().succeed(null);
        } else {
            send.sent().fail(cause);
        }
    }

    private Step next(State following) {
        state = following;
        return Step.AGAIN;
    }

    private Send current() {
        return Objects.requireNonNull(current);
    }

    private ChunkWindow window() {
        return Objects.requireNonNull(window);
    }

    private boolean isOffer() {
        return Objects.requireNonNull(current().tensors()).isOffer();
    }

    @Override
    boolean isStreaming() {
        return isInsideMessage();
    }

    @Override
    void sleep(long starvedNanos) {
        wire.awaitWritable();
    }

    /** If only the writing broke, what the peer has sent is still delivered. */
    @Override
    void stepFailed(Throwable cause) {
        if (cause instanceof IOException broken) {
            connection.inbound.ownWait.expectNoWaiter();
            fail(connection.endedBy(broken, true));
        } else {
            connection.abort(Futures.unwrap(cause));
        }
    }

    @Override
    Step windDown(RuntimeException cause) {
        if (!silent.isDone()) {
            handshakeAlarm.cancel();
            leftWhole = hasLeftWhole();
            writeLastFrame();
            silent.complete(true);
        }
        current = current == null ? queue.poll() : current;
        if (current == null) {
            released.complete(true);
            return Step.WAIT;
        }
        if (current.tensors() != null && !onWorker()) {
            return Step.TO_WORKER;
        }
        end(leftWhole ? null : cause);
        leftWhole = false;
        return Step.AGAIN;
    }

    /** A peer can read the last byte and close before the step that would have completed the send. */
    private boolean hasLeftWhole() {
        boolean lastPiece = state == State.FLUSHING || (isInsideMessage() && !isOffer() && window().isDrained());
        try {
            return lastPiece && !pending.hasRemaining() && wire.isFlushed();
        } catch (IOException unsent) {
            return false;
        }
    }

    private void writeLastFrame() {
        ByteBuffer frame = connection.lastFrame();
        if (frame != null && !pending.hasRemaining() && entering == null && !isInsideMessage()) {
            try {
                wire.write(frame);
            } catch (IOException | RuntimeException | InternalError e) {
                LoggerFactory.getLogger(Pipe.class).debug("Cannot tell {} why its pipe ends", connection.peer(), e);
            }
        }
    }
}
