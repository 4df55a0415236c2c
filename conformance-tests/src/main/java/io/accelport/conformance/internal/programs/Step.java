package io.accelport.conformance.internal.programs;

import io.accelport.spi.StreamPriority;

/** One line of a program. Streams from 0 up are created ones, and {@link #defaultStream} gives the others. */
sealed interface Step {
    static int defaultStream(int device) {
        return -1 - device;
    }

    /** The kinds of memory. */
    enum Memory {
        DEVICE,
        /** Pages, side by side in a reservation. */
        MAPPED,
        PAGEABLE,
        /** A direct {@code ByteBuffer}. */
        DIRECT,
        PINNED;

        boolean onHost() {
            return this != DEVICE && this != MAPPED;
        }
    }

    /** The work that changes bytes, with the rules for its range and for its place in a stream. */
    enum Operation {
        UPLOAD("C2", "C6"),
        DOWNLOAD("C3", "C7"),
        COPY("C4", "S3"),
        PEER_COPY("A2", "A3"),
        FILL("C5", "C8"),
        /** The self-test kernel. */
        INVERT("K1", "K3"),
        /** {@code prepareToSend}, and a wait for the stream. The target is the lent memory. */
        SEND("T1", "T2"),
        /** {@code allocateToReceive}, a wait for the stream, new bytes, and {@code land}. The source is the lent memory. */
        RECEIVE("T3", "T3");

        final String rangeRule;
        final String orderRule;

        Operation(String rangeRule, String orderRule) {
            this.rangeRule = rangeRule;
            this.orderRule = orderRule;
        }

        boolean hasSource() {
            return this != FILL && this != INVERT;
        }

        boolean fromHost() {
            return this == UPLOAD || this == RECEIVE;
        }

        boolean toHost() {
            return this == DOWNLOAD || this == SEND;
        }

        boolean isTransport() {
            return this == SEND || this == RECEIVE;
        }
    }

    /** The ways in which the host waits, with their rules. */
    enum Way {
        SYNCHRONIZE_STREAM("S4"),
        POLL_STREAM("S7"),
        SYNCHRONIZE_DEVICE("S5"),
        SYNCHRONIZE_EVENT("E2"),
        POLL_EVENT("E1"),
        /** Polls, and then expects the signal that it asked for. */
        SIGNAL_EVENT("E1");

        final String rule;

        Way(String rule) {
            this.rule = rule;
        }

        boolean onStream() {
            return this == SYNCHRONIZE_STREAM || this == POLL_STREAM;
        }

        boolean onEvent() {
            return !onStream() && this != SYNCHRONIZE_DEVICE;
        }

        boolean blocks() {
            return this == SYNCHRONIZE_STREAM || this == SYNCHRONIZE_DEVICE || this == SYNCHRONIZE_EVENT;
        }
    }

    /** An offset in a block of memory. */
    record Place(int block, long offset) {
        Place plus(long bytes) {
            return new Place(block, offset + bytes);
        }
    }

    /** Takes the size of each page of a mapped block, which other kinds ignore. */
    record Allocate(int block, Memory memory, int device, long bytes, long pageBytes) implements Step {}

    record Free(int block, boolean interrupted) implements Step {}

    /** Moves the pages of a mapped block to a new reservation, or maps them again where they were. */
    record Remap(int block, boolean moves) implements Step {}

    /** Asks for more memory of a kind than there can be. */
    record Refuse(int device, Memory memory, long bytes) implements Step {}

    record EnablePeer(int device, int peer) implements Step {}

    /** Opens a mapped block to another device. */
    record Grant(int block, int peer) implements Step {}

    record CreateStream(int stream, int device, StreamPriority priority) implements Step {}

    record DestroyStream(int stream) implements Step {}

    record CreateEvent(int event, int device, boolean timed) implements Step {}

    record DestroyEvent(int event) implements Step {}

    /** The host writes the {@link Pattern} from a phase on. */
    record Write(Place at, long bytes, int phase) implements Step {}

    /** The host compares a range with the model, wherever the model knows its bytes. */
    record Check(Place at, long bytes) implements Step {}

    /**
     * Queued work.
     *
     * @param from the same as {@code to} where the operation has no source
     * @param pieces in how many calls it is queued, which is how queues get deep
     * @param value a fill's byte, a kernel's number of blocks, or the phase of what is received
     */
    record Transfer(Operation operation, int stream, Place from, Place to, long bytes, int pieces, int value)
            implements Step {
        Transfer part(long skipped, long length) {
            int calls = (int) Math.min(pieces, length);
            return new Transfer(operation, stream, from.plus(skipped), to.plus(skipped), length, calls, value);
        }

        Transfer inPieces(int calls) {
            return new Transfer(operation, stream, from, to, bytes, calls, value);
        }

        Transfer on(int other) {
            return new Transfer(operation, other, from, to, bytes, pieces, value);
        }
    }

    /** Queues real work whose result nobody reads. It takes about this long on a device that can be held up at all. */
    record Delay(int stream, int millis) implements Step {}

    /** The host does nothing. */
    record Pause(int millis) implements Step {}

    record RecordEvent(int event, int stream, int times) implements Step {}

    record WaitFor(int stream, int event) implements Step {}

    /** The host waits for a stream, a device or an event, on that many threads at once. */
    record Await(Way way, int subject, int threads, boolean interrupted) implements Step {}

    /** Asks once whether a stream is idle or an event finished, which must be so if the host has waited for it. */
    record Ask(Way way, int subject) implements Step {}

    record Elapsed(int start, int end) implements Step {}

    /** The steps from here on run on another thread. */
    record OnThread(int thread) implements Step {}

    /** The present thread ends, and a new one takes its place. */
    record EndThread() implements Step {}
}
