package io.accelport.transport.pipe;

import io.accelport.transport.internal.wire.Frames;
import java.io.EOFException;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * A wire in memory that two processes share: for each direction a circular buffer, and counts of the bytes written and
 * read. Each end keeps its own counts to itself and only publishes them. It reads a count of the peer's once and checks it
 * before use, and copies bytes out before anything parses them, so whatever the peer writes, no access leaves the ring.
 *
 * <p>An end that has to wait raises a flag and sleeps. The other end lowers the flag and <i>rings</i>, by sending a byte
 * over the socket. The end of the socket tells that the peer has gone.
 */
final class Ring implements Wire {
    static final int CAPACITY = 1 << 20;
    static final int CONTROL_BYTES = 4096;
    static final int BYTES = CONTROL_BYTES + 2 * CAPACITY;

    // The words of one direction, each on cache lines of its own.
    static final int WRITTEN = 0;
    static final int READ = 128;
    private static final int READER_WAITS = 256;
    private static final int WRITER_WAITS = 384;

    /** The reader copies one piece while the writer copies the next. */
    private static final int PIECE_BYTES = 128 << 10;

    /** So that a connection's last frame goes in whole or not at all. */
    private static final int SMALLEST_PIECE = 64;

    private static final int BELLS_AT_ONCE = 64;
    private static final long LONGEST_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(32);

    private static final VarHandle WORD = MethodHandles.byteBufferViewVarHandle(long[].class, Frames.ORDER);

    private final ByteBuffer memory;
    private final SocketWire socket;
    private final Runnable reader;
    private final Runnable writer;
    private final int inWords;
    private final int outWords;
    private final int inData;
    private final int outData;
    private final BooleanSupplier isAttended;
    private final Alarm poll;
    private volatile boolean rings;
    private volatile boolean hearsBells;
    private volatile boolean peerHasGone;

    // The reader's alone.
    private long read;

    // The writer's alone.
    private long written;
    private long readByPeer;
    private long writtenAtPoll;
    private long pollNanos = Alarm.SHORTEST_NANOS;

    /**
     * Wraps the memory.
     *
     * @param isAttended tells whether a caller's thread watches the socket, so that the event loop need not
     */
    Ring(
            ByteBuffer memory,
            boolean accepted,
            SocketWire socket,
            Runnable reader,
            Runnable writer,
            BooleanSupplier isAttended,
            Alarm poll) {
        this.isAttended = isAttended;
        this.memory = memory;
        this.socket = socket;
        this.reader = reader;
        this.writer = writer;
        this.poll = poll;
        inWords = wordsOf(!accepted);
        outWords = wordsOf(accepted);
        inData = CONTROL_BYTES + (accepted ? 0 : CAPACITY);
        outData = CONTROL_BYTES + (accepted ? CAPACITY : 0);
    }

    static int wordsOf(boolean writtenByListener) {
        return writtenByListener ? 2048 : 1024;
    }

    /** This end has written its last frame to the socket. The first bell makes up for any that could not be rung. */
    void startWriting() {
        rings = true;
        ring();
    }

    /** The peer's last frame has been read from the socket. */
    void startReading() {
        socket.wakeWith(this::hearBells, writer);
        hearsBells = true;
        socket.awaitReadable();
    }

    private void hearBells() {
        try {
            if (socket.read(ByteBuffer.allocate(BELLS_AT_ONCE)) < 0) {
                peerHasGone = true;
            }
        } catch (IOException reset) {
            // A peer that closes with bells unread resets the socket.
            peerHasGone = true;
        }
        if (!peerHasGone && !isAttended.getAsBoolean()) {
            socket.awaitReadable();
        }
        reader.run();
        writer.run();
    }

    /** Returns false if the socket has broken. A full socket has bells enough, or frames that the peer reads first. */
    private boolean ring() {
        try {
            socket.write(ByteBuffer.allocate(1));
            return true;
        } catch (IOException broken) {
            return false;
        }
    }

    private void wake(int flag) {
        if (rings && get(flag) != 0) {
            set(flag, 0);
            ring();
        }
    }

    @Override
    public int read(ByteBuffer target) {
        boolean last = peerHasGone;
        long filled = checked(get(inWords + WRITTEN) - read);
        if (filled == 0) {
            return last ? -1 : 0;
        }
        int at = (int) (read % CAPACITY);
        int size = (int) Math.min(Math.min(filled, CAPACITY - at), Math.min(target.remaining(), PIECE_BYTES));
        target.put(target.position(), memory, inData + at, size).position(target.position() + size);
        read += size;
        set(inWords + READ, read);
        if (filled - size <= CAPACITY / 2) {
            wake(inWords + WRITER_WAITS);
        }
        return size;
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        if (peerHasGone) {
            throw new EOFException();
        }
        int size = Math.min(source.remaining(), PIECE_BYTES);
        if (CAPACITY - (written - readByPeer) < size) {
            int room = room();
            if (room < Math.min(size, SMALLEST_PIECE)) {
                return 0;
            }
            size = Math.min(size, room);
        }
        int at = (int) (written % CAPACITY);
        int beforeEnd = Math.min(size, CAPACITY - at);
        memory.put(outData + at, source, source.position(), beforeEnd);
        if (beforeEnd < size) {
            memory.put(outData, source, source.position() + beforeEnd, size - beforeEnd);
        }
        source.position(source.position() + size);
        written += size;
        set(outWords + WRITTEN, written);
        wake(outWords + READER_WAITS);
        return size;
    }

    private int room() {
        long filled = checked(written - get(outWords + READ));
        readByPeer = written - filled;
        return (int) (CAPACITY - filled);
    }

    private static long checked(long filled) {
        if (filled < 0 || filled > CAPACITY) {
            throw Frames.corrupt("The peer has damaged the shared-memory ring: it claims that " + filled + " of its "
                    + CAPACITY + " bytes are filled.");
        }
        return filled;
    }

    @Override
    public void awaitReadable() {
        socket.awaitReadable();
        announceWait();
    }

    @Override
    public void announceWait() {
        set(inWords + READER_WAITS, 1);
        if (peerHasGone || get(inWords + WRITTEN) != read) {
            reader.run();
        }
    }

    @Override
    public void awaitWritable() {
        set(outWords + WRITER_WAITS, 1);
        if (peerHasGone || room() >= SMALLEST_PIECE) {
            writer.run();
        } else if (hearsBells) {
            socket.awaitReadable();
        } else if (!ring()) {
            // The socket's end is behind frames that are not being read, so only a write finds it.
            peerHasGone = true;
            writer.run();
        } else {
            // The socket still carries the peer's frames, which may wait for this end's user.
            poll.setIn(pollNanos);
            pollNanos = written == writtenAtPoll ? Math.min(2 * pollNanos, LONGEST_POLL_NANOS) : Alarm.SHORTEST_NANOS;
            writtenAtPoll = written;
        }
    }

    private long get(int word) {
        return (long) WORD.getVolatile(memory, word);
    }

    private void set(int word, long value) {
        WORD.setVolatile(memory, word, value);
    }
}
