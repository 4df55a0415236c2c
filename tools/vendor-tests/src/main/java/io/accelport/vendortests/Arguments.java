package io.accelport.vendortests;

import io.accelport.spi.kernel.KernelArguments;
import java.util.Arrays;

/** A launch's arguments, added one by one. */
public final class Arguments implements KernelArguments {
    private final Kind[] kinds = new Kind[MAXIMUM_COUNT];
    private final long[] bits = new long[MAXIMUM_COUNT];
    private int count;

    /** Starts with none. */
    public Arguments() {}

    /** Adds one. */
    public Arguments and(Kind kind, long value) {
        kinds[count] = kind;
        bits[count++] = value;
        return this;
    }

    /** Returns the size of each, as a fake driver's module declares them. */
    public int[] sizes() {
        return Arrays.stream(kinds, 0, count).mapToInt(Kind::bytes).toArray();
    }

    @Override
    public int count() {
        return count;
    }

    @Override
    public Kind kind(int index) {
        return kinds[index];
    }

    @Override
    public long bits(int index) {
        return bits[index];
    }

    @Override
    public long extent(int index) {
        return 0;
    }
}
