package io.accelport.transport.pipe;

import io.accelport.runtime.DeviceStream;
import io.accelport.spi.internal.LimitedExecutor;
import io.accelport.transport.Chunk;
import io.accelport.transport.Message;
import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import io.accelport.transport.internal.wire.Allocated;
import io.accelport.transport.internal.wire.Descriptor;
import io.accelport.transport.internal.wire.DescriptorParser;
import io.accelport.transport.internal.wire.Frames;
import io.accelport.transport.internal.wire.Futures;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads a connection's frames. It goes past a message's header only once someone has asked for a message. */
final class Inbound extends Direction {
    /** A body's buffer grows as its bytes come, so that merely claiming a length costs the heap nothing. */
    private static final int FIRST_BODY_BYTES = 64 << 10;

    /** How many messages are read without being asked for, to get at the answer to an offer that comes behind them. */
    private static final int MOST_READ_AHEAD = 16;

    private final Channel channel;
    private final Settings settings;
    private final Intake intake = new Intake();
    private final StallTimer stallTimer;
    private final Mailbox<Message, Request> mailbox = new Mailbox<>();
    private final ByteBuffer headerBytes = ByteBuffer.allocate(Frames.HEADER_BYTES);
    private final ByteBuffer checksumBytes =
            ByteBuffer.allocate(Frames.CHECKSUM_BYTES).order(Frames.ORDER);
    private final CRC32C checksum = new CRC32C();
    private State state = State.HEADER;
    private Frames.Header header = new Frames.Header(Frames.Kind.MESSAGE, 0);
    private ByteBuffer body = ByteBuffer.allocate(0);
    private List<DeviceStream> streams = List.of();
    private int summedBytes;
    private @Nullable ChunkWindow<Allocated> window;
    private @Nullable CompletableFuture<Boolean> taken;
    private @Nullable CompletableFuture<Message> complete;
    private boolean inputEnded;

    private enum State {
        HEADER,
        AWAITING_USER,
        BODY,
        CHECKSUM,
        CHUNK,
        TAKING_SHARED,
        COMPLETING
    }

    /** One call of {@link Pipe#receive}. */
    static final class Request extends Promise<Message> {
        private final List<DeviceStream> streams;

        Request(Executor executor, List<DeviceStream> streams) {
            super(executor);
            this.streams = streams;
        }
    }

    Inbound(Connection connection, Channel channel, Settings settings, LimitedExecutor worker) {
        super(connection, worker);
        this.channel = channel;
        this.settings = settings;
        stallTimer = new StallTimer(channel.eventLoop(), settings.stallTimeout().toNanos(), this::stalled);
        if (settings.tls() == null) {
            channel.config().setRecvByteBufAllocator(intake);
        }
    }

    void receive(Request request) {
        mailbox.take(request);
        run();
    }

    void received(ByteBuf bytes) {
        if (failure() != null) {
            bytes.release();
            return;
        }
        stallTimer.stop();
        intake.add(bytes);
        run();
    }

    /** The messages that had come in full can still be received. */
    void endOfInput() {
        inputEnded = true;
        run();
    }

    boolean hasUnclaimed() {
        return mailbox.unclaimed() > 0;
    }

    /** Closes the messages that nobody has taken, and returns a future for that and all other clean-up. */
    CompletableFuture<?> discardUnclaimed() {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        connection.after(released, () -> {
            mailbox.removeUnclaimed().forEach(message -> worker.execute(message::close));
            worker.execute(() -> done.complete(true));
        });
        return done;
    }

    @Override
    boolean step() {
        return switch (state) {
            case HEADER -> readHeader();
            case AWAITING_USER -> startMessage();
            case BODY -> readBody();
            case CHECKSUM -> readChecksum();
            case CHUNK -> readChunk();
            case TAKING_SHARED -> answerOffer();
            case COMPLETING -> deliver();
        };
    }

    private boolean readHeader() {
        if (!intake.fill(headerBytes)) {
            return false;
        }
        header = Frames.header(headerBytes.flip(), settings.endpoint().limits());
        headerBytes.clear();
        if (!header.kind().isMessage()) {
            return startBody();
        }
        if (window != null) {
            throw Frames.corrupt("The peer sent a message before it confirmed its offer of shared memory.");
        }
        state = State.AWAITING_USER;
        return true;
    }

    private boolean startMessage() {
        Request request = mailbox.nextTaker();
        if (request == null && !(connection.awaitsAnswer() && mailbox.unclaimed() < MOST_READ_AHEAD)) {
            return false;
        }
        streams = request == null ? List.of() : request.streams;
        return startBody();
    }

    private boolean startBody() {
        body = ByteBuffer.allocate(Math.min(FIRST_BODY_BYTES, header.bodyBytes() + Frames.CHECKSUM_BYTES));
        state = State.BODY;
        return true;
    }

    private boolean readBody() {
        if (!intake.fill(body)) {
            return false;
        }
        int total = header.bodyBytes() + Frames.CHECKSUM_BYTES;
        if (body.capacity() < total) {
            body = ByteBuffer.allocate((int) Math.min(total, 4L * body.capacity()))
                    .put(body.flip());
            return true;
        }
        ByteBuffer checked = Frames.body(body.flip());
        body = ByteBuffer.allocate(0);
        state = State.HEADER;
        switch (header.kind()) {
            case MESSAGE, OFFER ->
                allocate(DescriptorParser.parse(
                        header.kind(), checked, settings.endpoint().limits()));
            case REFUSAL -> connection.refusedByPeer(Frames.printable(checked));
            case WELCOME -> connection.welcomed();
            case TAKEN, DECLINED -> connection.answered(header.kind() == Frames.Kind.TAKEN);
            case CONFIRMED -> confirmed();
        }
        return true;
    }

    private void allocate(Descriptor descriptor) {
        if (!descriptor.hasTensors() && header.kind() == Frames.Kind.MESSAGE) {
            mailbox.put(descriptor.toBuilder().build());
            return;
        }
        List<DeviceStream> given = streams;
        window = new ChunkWindow<>(
                this, () -> Allocated.of(settings.endpoint(), descriptor, given), descriptor.chunkCount());
        state = State.CHECKSUM;
    }

    private boolean readChecksum() {
        if (window().isEmpty()) {
            return header.kind() == Frames.Kind.OFFER ? takeShared() : completeMessage();
        }
        // The chunk comes first, so that a failed allocation is reported even if the peer sends no more.
        if (window().first() == null || !intake.fill(checksumBytes)) {
            return false;
        }
        checksum.reset();
        summedBytes = 0;
        state = State.CHUNK;
        return true;
    }

    private boolean readChunk() {
        ChunkWindow.Open open = Objects.requireNonNull(window().first());
        ByteBuffer bytes = open.bytes();
        boolean full = intake.fill(bytes);
        // Summing each read at once finds its bytes still in the cache.
        checksum.update(bytes.slice(summedBytes, bytes.position() - summedBytes));
        summedBytes = bytes.position();
        if (!full) {
            return false;
        }
        if (checksumBytes.clear().getInt(0) != (int) checksum.getValue()) {
            throw Frames.corruptChunk(open.chunk());
        }
        window().advance(Chunk::land);
        state = State.CHECKSUM;
        return true;
    }

    private boolean takeShared() {
        taken = connection.mayShare()
                ? window().start(Allocated::takeShared)
                : CompletableFuture.completedFuture(false);
        state = State.TAKING_SHARED;
        return true;
    }

    private boolean answerOffer() {
        CompletableFuture<Boolean> answer = Objects.requireNonNull(taken);
        if (!isDone(answer)) {
            return false;
        }
        boolean accepted = Futures.join(answer);
        if (!accepted) {
            window().close();
            window = null;
        }
        state = State.HEADER;
        connection.signal(accepted ? Frames.Kind.TAKEN : Frames.Kind.DECLINED);
        return true;
    }

    private void confirmed() {
        if (window == null) {
            throw Frames.corrupt("The peer confirmed an offer of shared memory that was never taken.");
        }
        completeMessage();
    }

    private boolean completeMessage() {
        complete = window().start(message -> CompletableFuture.completedFuture(message.deserialize()));
        state = State.COMPLETING;
        return true;
    }

    private boolean deliver() {
        CompletableFuture<Message> future = Objects.requireNonNull(complete);
        if (!isDone(future)) {
            return false;
        }
        Message message = Futures.join(future);
        complete = null;
        window = null;
        state = State.HEADER;
        mailbox.put(message);
        return true;
    }

    private ChunkWindow<Allocated> window() {
        return Objects.requireNonNull(window);
    }

    @Override
    void paused() {
        boolean betweenFrames = state == State.HEADER && headerBytes.position() == 0;
        if (inputEnded && intake.isHungry()) {
            fail(connection.endedBy(betweenFrames && window == null));
            return;
        }
        if (intake.isHungry() && !(betweenFrames && connection.isEstablished())) {
            stallTimer.start();
        }
        channel.config().setAutoRead(intake.isEmpty());
    }

    private void stalled() {
        connection.refuse(new TransportException(
                Reason.TIMEOUT,
                "The peer " + connection.peer() + " stalled: it sent nothing for "
                        + settings.stallTimeout().toMillis() + " ms "
                        + (connection.isEstablished() ? "in the middle of a message." : "during the handshake.")));
    }

    @Override
    void stepFailed(RuntimeException cause) {
        connection.refuse(cause);
    }

    @Override
    void release(RuntimeException cause) {
        stallTimer.close();
        intake.clear();
        if (window != null) {
            window.close();
        }
        CompletableFuture<Message> undelivered = complete;
        if (undelivered != null) {
            worker.execute(() -> {
                if (!undelivered.isCompletedExceptionally()) {
                    undelivered.join().close();
                }
            });
        }
        worker.execute(() -> connection.later(() -> {
            mailbox.end(cause);
            released.complete(true);
        }));
    }
}
