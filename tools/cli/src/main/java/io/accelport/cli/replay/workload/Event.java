package io.accelport.cli.replay.workload;

/**
 * An event packed into a {@code long}. An allocation is followed by a second word, its size.
 *
 * <p>A <em>slot</em> is a small number that stands for a block while it is live, and is then used again. A stream
 * is its index among the workload's streams. With both dense, a replay needs arrays and no maps.
 */
public final class Event {
    public static final int ALLOCATE = 0;
    public static final int FREE = 1;
    public static final int RECORD_STREAM = 2;
    public static final int FINISH_STREAM = 3;
    public static final int EMPTY_CACHE = 4;

    private static final int KIND_BITS = 3;

    private Event() {}

    static long pack(int kind, int slot, int stream) {
        return ((long) slot << Integer.SIZE) | ((long) stream << KIND_BITS) | kind;
    }

    public static int kind(long event) {
        return (int) event & ((1 << KIND_BITS) - 1);
    }

    public static int slot(long event) {
        return (int) (event >>> Integer.SIZE);
    }

    public static int stream(long event) {
        return (int) event >>> KIND_BITS;
    }
}
