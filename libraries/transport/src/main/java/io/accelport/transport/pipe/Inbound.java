package io.accelport.transport.pipe;

import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import io.accelport.transport.internal.wire.Allocated;
import io.accelport.transport.internal.wire.Descriptor;
import io.accelport.transport.internal.wire.DescriptorParser;
import io.accelport.transport.internal.wire.Frames;
import io.accelport.transport.internal.wire.Futures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** Reads a connection's frames. It goes past a message's header only once someone has asked for a message. */
final class Inbound extends Direction {
    /** A body's buffer grows as its bytes come, so that merely claiming a length costs the heap nothing. */
    private static final int FIRST_BODY_BYTES = 64 << 10;

    /** How many messages are read without being asked for, to get at an answer that comes behind them. */
    private static final int MOST_READ_AHEAD = 16;

    private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

    /** Completes once the direction has been released, and no message is left to take. */
    final CompletableFuture<Boolean> emptied = new CompletableFuture<>();

    final Receives receives = new Receives(this);
    final OwnWait ownWait;

    private final Settings settings;
    private final Intake intake;
    private final Alarm stallAlarm;
    private final ByteBuffer headerBytes = ByteBuffer.allocate(Frames.HEADER_BYTES);
    private volatile boolean discardsUnasked;
    private volatile boolean discardsAll;
    private State state = State.HEADER;
    private Frames.Header header = new Frames.Header(Frames.Kind.MESSAGE, 0);
    private ByteBuffer body = NO_BYTES;
    private @Nullable Descriptor descriptor;
    private @Nullable IncomingTensors tensors;
    private boolean farewellSeen;
    private boolean owesReceipt;

    private enum State {
        HEADER,
        AWAITING_USER,
        BODY,
        HELLO,
        ALLOCATING,
        CHUNKS,
        TAKING_SHARED,
        LANDING
    }

    Inbound(Connection connection, Settings settings, Executor workers, ScheduledExecutorService loop) {
        super(connection, workers);
        this.settings = settings;
        intake = new Intake(this, connection.socket);
        ownWait = new OwnWait(connection, loop);
        stallAlarm = new Alarm(loop, this::run);
    }

    // From any thread.

    void receive(Receives.Request request) {
        receives.add(request);
        run();
    }

    /** From now on it reads on, and drops each message for which no receive is waiting. */
    void discardUnasked() {
        discardsUnasked = true;
        run();
    }

    /** Drops the messages that have arrived, which can otherwise still be received after a failure. */
    void discardAll() {
        discardsAll = true;
        run();
    }

    // The state machine.

    @Override
    Step step() throws IOException {
        Step delivery = receives.deliver();
        if (delivery != null) {
            return delivery;
        }
        if (receives.unclaimed() > 0 && discardsUnasked) {
            return receives.discard();
        }
        if (receives.unclaimed() == 0 && owesReceipt) {
            owesReceipt = false;
            connection.outbound.signal(connection.receipt());
        }
        return switch (state) {
            case HEADER -> readHeader();
            case AWAITING_USER -> isWanted() ? startBody() : Step.WAIT;
            case BODY -> readBody();
            case HELLO -> onWorker() ? greet() : Step.TO_WORKER;
            case ALLOCATING -> onWorker() ? allocate() : Step.TO_WORKER;
            case CHUNKS -> onWorker() ? readChunk() : Step.TO_WORKER;
            case TAKING_SHARED -> onWorker() ? answerOffer() : Step.TO_WORKER;
            case LANDING -> onWorker() ? land() : Step.TO_WORKER;
        };
    }

    private Step readHeader() throws IOException {
        if (!intake.fill(headerBytes)) {
            return Step.STARVED;
        }
        header = Frames.header(headerBytes.flip(), settings.endpoint().limits());
        headerBytes.clear();
        connection.handshake.sawFrame(header.kind());
        if (!header.kind().isMessage()) {
            return startBody();
        }
        if (tensors != null) {
            throw Frames.corrupt("The peer sent a message before it confirmed its offer of shared memory.");
        }
        return next(State.AWAITING_USER);
    }

    private boolean isWanted() {
        return receives.isAsked()
                || discardsUnasked
                || (connection.outbound.awaitsAnswer() && receives.unclaimed() < MOST_READ_AHEAD);
    }

    private Step startBody() {
        body = ByteBuffer.allocate(Math.min(FIRST_BODY_BYTES, header.bodyBytes() + Frames.CHECKSUM_BYTES));
        return next(State.BODY);
    }

    private Step readBody() throws IOException {
        if (!intake.fill(body)) {
            return Step.STARVED;
        }
        int total = header.bodyBytes() + Frames.CHECKSUM_BYTES;
        if (body.capacity() < total) {
            body = ByteBuffer.allocate((int) Math.min(total, 4L * body.capacity()))
                    .put(body.flip());
            return Step.AGAIN;
        }
        ByteBuffer checked = Frames.body(body.flip());
        body = NO_BYTES;
        state = State.HEADER;
        switch (header.kind()) {
            case MESSAGE, OFFER, VIEWS, OFFER_OF_VIEWS ->
                described(DescriptorParser.parse(
                        header.kind(), checked, settings.endpoint().limits()));
            case REFUSAL -> connection.refusedByPeer(Frames.printable(checked));
            case WELCOME -> welcomed(checked);
            case TAKEN, DECLINED -> connection.outbound.answered(header.kind() == Frames.Kind.TAKEN);
            case CONFIRMED -> confirmed();
            case RING_ENTERED -> intake.switchTo(connection.handshake.peerEntered());
            case RING_DECLINED -> connection.handshake.peerDeclined();
            case FAREWELL -> {
                owesReceipt |= !farewellSeen;
                farewellSeen = true;
            }
            case RECEIPT -> connection.sawReceipt(checked);
        }
        return Step.AGAIN;
    }

    private void welcomed(ByteBuffer checked) {
        if (checked.hasRemaining()) {
            body = checked;
            state = State.HELLO;
        } else {
            connection.establish();
        }
    }

    private Step greet() {
        connection.handshake.sawHello(body);
        return next(State.HEADER);
    }

    private void described(Descriptor parsed) {
        if (parsed.hasTensors() || header.kind().isOffer()) {
            descriptor = parsed;
            state = State.ALLOCATING;
        } else {
            receives.put(new Receives.Arrival(parsed.toBuilder().build(), null));
        }
    }

    private Step allocate() {
        tensors = new IncomingTensors(
                this,
                Allocated.onOwnStreams(settings.endpoint(), Objects.requireNonNull(descriptor)),
                intake,
                isInRing());
        descriptor = null;
        return next(State.CHUNKS);
    }

    private boolean isInRing() {
        return intake.wire() instanceof Ring;
    }

    private Step readChunk() throws IOException {
        if (tensors().hasChunksLeft()) {
            return tensors().readChunk();
        }
        return next(header.kind().isOffer() ? State.TAKING_SHARED : State.LANDING);
    }

    private Step answerOffer() {
        CompletableFuture<Boolean> taken =
                connection.mayShare() ? tensors().takeShared() : CompletableFuture.completedFuture(false);
        if (!isDone(taken)) {
            return Step.WAIT;
        }
        boolean accepted = Futures.join(taken);
        if (!accepted) {
            tensors().message.close();
            tensors = null;
        }
        connection.outbound.signal(Frames.signal(accepted ? Frames.Kind.TAKEN : Frames.Kind.DECLINED));
        return next(State.HEADER);
    }

    private void confirmed() {
        if (tensors == null) {
            throw Frames.corrupt("The peer confirmed an offer of shared memory that was never taken.");
        }
        state = State.LANDING;
    }

    private Step land() {
        tensors().message.complete();
        receives.put(new Receives.Arrival(null, tensors().message));
        tensors = null;
        return next(State.HEADER);
    }

    private Step next(State following) {
        state = following;
        return Step.AGAIN;
    }

    private IncomingTensors tensors() {
        return Objects.requireNonNull(tensors);
    }

    private boolean isBetweenFrames() {
        return state == State.HEADER && headerBytes.position() == 0;
    }

    @Override
    boolean isStreaming() {
        return state == State.CHUNKS;
    }

    @Override
    void sleep(long starvedNanos) {
        if (!(isBetweenFrames() && connection.established.isDone())) {
            long left = settings.stallTimeout().toNanos() - starvedNanos;
            if (left <= 0) {
                throw new TransportException(
                        Reason.TIMEOUT,
                        "The peer " + connection.peer() + " stalled: it sent nothing for "
                                + settings.stallTimeout().toMillis() + " ms "
                                + (connection.established.isDone()
                                        ? "in the middle of a message."
                                        : "during the handshake."));
            }
            stallAlarm.setIn(left);
        }
        if (tensors == null) {
            ownWait.onStarved(intake.wire());
        } else {
            intake.wire().awaitReadable();
        }
    }

    @Override
    void stepFailed(Throwable cause) {
        if (cause instanceof IOException broken) {
            connection.abort(connection.endedBy(broken, isBetweenFrames() && tensors == null));
        } else {
            connection.refuse(Futures.unwrap(cause));
        }
    }

    @Override
    Step windDown(RuntimeException cause) {
        if (tensors != null) {
            if (!onWorker()) {
                return Step.TO_WORKER;
            }
            release(tensors.message);
            tensors = null;
        }
        if (!released.isDone()) {
            body = NO_BYTES;
            ownWait.close();
            stallAlarm.cancel();
            released.complete(true);
        }
        if (receives.unclaimed() > 0) {
            return discardsAll ? receives.discard() : Objects.requireNonNullElse(receives.deliver(), Step.WAIT);
        }
        receives.failAll(cause);
        emptied.complete(true);
        return Step.WAIT;
    }
}
