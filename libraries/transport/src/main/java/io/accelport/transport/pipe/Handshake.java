package io.accelport.transport.pipe;

import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import io.accelport.transport.internal.wire.FrameWriter;
import io.accelport.transport.internal.wire.Frames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryIteratorException;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * What the two ends agree on while messages already flow. The connecting end sends a <i>hello</i>, and the listening end
 * answers with its own, which may offer a ring. The first release ignores a hello and sends none. The listening end never
 * speaks first, because a peer that only writes and closes would lose its last bytes to the reset.
 */
final class Handshake {
    static final int REVISION = 2;

    /** A hello is sent with the pipe's first use, or after this long. */
    static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** How long a message waits that only gains from the handshake. */
    static final long BRIEF_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** How long a message waits that depends on it. */
    static final long PATIENT_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final int HELLO_BYTES = 32;
    private static final UUID NO_NONCE = new UUID(0, 0);

    enum Peer {
        UNKNOWN,
        FIRST_RELEASE,
        CURRENT
    }

    private final Connection connection;
    private final Settings settings;
    private final boolean accepted;
    private volatile boolean greeted;
    private volatile long since = System.nanoTime();
    private volatile Peer peer = Peer.UNKNOWN;
    private volatile boolean settled;
    private volatile UUID nonce = NO_NONCE;

    // The inbound direction's alone.
    private @Nullable RingFile file;
    private @Nullable Ring ring;
    private boolean peerHasChosen;

    Handshake(Connection connection, Settings settings, boolean accepted) {
        this.connection = connection;
        this.settings = settings;
        this.accepted = accepted;
    }

    // From any thread.

    private boolean hasGreeted() {
        return accepted || greeted;
    }

    /** Queues the connecting end's hello, and tells whether the caller must run the outbound direction for that. */
    boolean greet() {
        boolean due = !hasGreeted();
        if (due) {
            synchronized (this) {
                if (!greeted) {
                    nonce = wantsRing() ? UUID.randomUUID() : NO_NONCE;
                    restartClock();
                    connection.outbound.queueSignal(hello(nonce, 0, 0));
                    greeted = true;
                }
            }
        }
        return due;
    }

    Peer peer() {
        return peer;
    }

    /** Tells whether this end may still be sent a hello, or the answer to its offer of a ring. */
    boolean awaitsAnswer() {
        return hasGreeted() && !settled && nanosLeftOf(PATIENT_NANOS) > 0;
    }

    /** Returns how much longer a message should wait, which is not positive if it can go. */
    long nanosToWait(boolean dependsOnPeer, boolean large) {
        if (dependsOnPeer && peer == Peer.UNKNOWN) {
            return nanosLeftOf(PATIENT_NANOS);
        }
        // A listener's answer must not queue behind its messages, and a large message is worth a wait for the ring.
        boolean gains = !settled && (large || (accepted && peer == Peer.UNKNOWN));
        return gains ? nanosLeftOf(BRIEF_NANOS) : 0;
    }

    private long nanosLeftOf(long wait) {
        return wait - (System.nanoTime() - since);
    }

    TransportException refusalOf(String feature) {
        String why = peer == Peer.FIRST_RELEASE
                ? " runs a release of Accelport before 0.2"
                : " has not said within " + TimeUnit.NANOSECONDS.toSeconds(PATIENT_NANOS)
                        + " s that it runs Accelport 0.2 or later";
        return new TransportException(
                Reason.UNSUPPORTED,
                "The peer " + connection.peer() + why + ", so this pipe does not support " + feature + ".");
    }

    private boolean wantsRing() {
        return settings.usesRings() && connection.socket.isWithinMachine() && RingFile.isAvailable();
    }

    private static ByteBuffer hello(UUID nonce, long process, int descriptor) {
        return FrameWriter.of(Frames.Kind.WELCOME, HELLO_BYTES)
                .int32(REVISION)
                .int64(nonce.getMostSignificantBits())
                .int64(nonce.getLeastSignificantBits())
                .int64(process)
                .int32(descriptor)
                .finish();
    }

    // From the inbound direction.

    /** A TLS handshake does not count towards the waits. */
    void restartClock() {
        since = System.nanoTime();
    }

    void sawFrame(Frames.Kind kind) {
        if (accepted && peer == Peer.UNKNOWN && kind != Frames.Kind.WELCOME) {
            peer = Peer.FIRST_RELEASE;
            settle();
        }
    }

    /** It may block on files. A later revision may add to the body. */
    void sawHello(ByteBuffer body) {
        if (peer != Peer.UNKNOWN || body.remaining() < HELLO_BYTES || body.getInt() < REVISION) {
            throw Frames.corrupt("The peer's hello is malformed, or is not its first frame.");
        }
        UUID given = new UUID(body.getLong(), body.getLong());
        boolean proposed = !given.equals(NO_NONCE);
        if (accepted) {
            RingFile made = proposed && wantsRing() ? attach(() -> RingFile.create(given)) : null;
            connection.outbound.signal(
                    made == null
                            ? hello(NO_NONCE, 0, 0)
                            : hello(given, ProcessHandle.current().pid(), made.descriptor()));
        } else if (proposed) {
            if (given.equals(nonce) && attach(() -> RingFile.open(body.getLong(), body.getInt(), given)) != null) {
                connection.outbound.enter(Objects.requireNonNull(ring));
            } else {
                connection.outbound.signal(Frames.signal(Frames.Kind.RING_DECLINED));
            }
        }
        peer = Peer.CURRENT;
        settled = !accepted || ring == null;
        connection.outbound.run();
    }

    private interface Opener {
        RingFile open() throws IOException;
    }

    private @Nullable RingFile attach(Opener opener) {
        if (!settings.rings().tryAcquire()) {
            return null;
        }
        try {
            file = opener.open();
            ring = connection.ringOver(file.memory());
        } catch (IOException | DirectoryIteratorException | UnsupportedOperationException e) {
            settings.rings().release();
            LoggerFactory.getLogger(Pipe.class).debug("The pipe to {} stays on its socket", connection.peer(), e);
        }
        return file;
    }

    /** Returns the ring, in which the peer's next frame is. */
    Ring peerEntered() {
        Ring entered = choose();
        if (accepted) {
            Objects.requireNonNull(file).seal();
            connection.outbound.enter(entered);
        }
        entered.startReading();
        settle();
        return entered;
    }

    void peerDeclined() {
        if (!accepted) {
            throw Frames.corrupt("The peer declined a ring that was never offered.");
        }
        choose();
        close();
        settle();
    }

    private Ring choose() {
        if (ring == null || peerHasChosen) {
            throw Frames.corrupt("The peer answered an offer of a ring that was never made.");
        }
        peerHasChosen = true;
        return ring;
    }

    private void settle() {
        settled = true;
        connection.outbound.run();
    }

    /** Also for whoever finds that both directions have let go of the ring. */
    void close() {
        RingFile open = file;
        file = null;
        ring = null;
        if (open != null) {
            settings.rings().release();
            open.close();
        }
    }
}
