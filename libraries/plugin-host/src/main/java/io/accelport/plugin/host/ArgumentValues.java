package io.accelport.plugin.host;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.kernel.KernelArguments;

/** A copy of a launch's arguments, which outlives the call that queued it. */
final class ArgumentValues implements KernelArguments {
    private static final HostRegion NO_BUFFER = HostRegion.at(0, 0);

    private final Kind[] kinds;
    private final long[] bits;
    private final HostRegion[] buffers;

    /** No arguments. */
    ArgumentValues() {
        kinds = new Kind[0];
        bits = new long[0];
        buffers = new HostRegion[0];
    }

    ArgumentValues(KernelArguments given) {
        kinds = new Kind[given.count()];
        bits = new long[kinds.length];
        buffers = new HostRegion[kinds.length];
        for (int i = 0; i < kinds.length; i++) {
            kinds[i] = given.kind(i);
            bits[i] = given.bits(i);
            buffers[i] = kinds[i] == Kind.ADDRESS && bits[i] != 0 ? HostRegion.at(bits[i], given.extent(i)) : NO_BUFFER;
        }
    }

    @Override
    public int count() {
        return kinds.length;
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
        return buffers[index].size();
    }

    HostRegion buffer(int index) {
        require(index, Kind.ADDRESS);
        return buffers[index];
    }

    long read(int index, Kind wanted) {
        require(index, wanted);
        return bits[index];
    }

    @SuppressWarnings("UnnecessaryStringBuilder") // See WorkerClasses.
    private void require(int index, Kind wanted) {
        boolean exists = index >= 0 && index < kinds.length;
        if (!exists || kinds[index] != wanted) {
            throw new BadArgumentException(new StringBuilder("Argument ")
                    .append(index)
                    .append(" was read as ")
                    .append(wanted.name())
                    .append(", but is ")
                    .append(exists ? kinds[index].name() : "missing")
                    .append('.')
                    .toString());
        }
    }
}
