package io.accelport.plugin.host;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.kernel.KernelArguments;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A copy of a launch's arguments, which outlives the call that queued it. */
final class ArgumentValues implements KernelArguments {
    private static final HostRegion NO_BUFFER = HostRegion.at(0, 0);

    private final Kind[] kinds;
    private final long[] bits;
    private final HostRegion[] buffers;
    private final Optional<Consumer<String>> failureListener;
    private @Nullable ByteBuffer @Nullable [] structures;

    /** No arguments. */
    ArgumentValues() {
        kinds = new Kind[0];
        bits = new long[0];
        buffers = new HostRegion[0];
        failureListener = Optional.empty();
    }

    ArgumentValues(KernelArguments given) {
        kinds = new Kind[given.count()];
        bits = new long[kinds.length];
        buffers = new HostRegion[kinds.length];
        failureListener = given.failureListener();
        for (int i = 0; i < kinds.length; i++) {
            kinds[i] = given.kind(i);
            bits[i] = given.bits(i);
            buffers[i] = kinds[i] == Kind.ADDRESS && bits[i] != 0 ? HostRegion.at(bits[i], given.extent(i)) : NO_BUFFER;
            if (kinds[i] == Kind.STRUCTURE) {
                structures = structures != null ? structures : new ByteBuffer[kinds.length];
                structures[i] = ByteBuffer.allocate(given.size(i))
                        .put(0, given.structure(i), 0, given.size(i))
                        .asReadOnlyBuffer()
                        .order(ByteOrder.nativeOrder());
                bits[i] = given.alignment(i);
            }
        }
    }

    @Override
    public int count() {
        return kinds.length;
    }

    @Override
    public Kind kind(int index) {
        return kinds[existing(index)];
    }

    @Override
    public long bits(int index) {
        return kind(index) == Kind.STRUCTURE ? 0 : bits[index];
    }

    @Override
    public long extent(int index) {
        return buffers[existing(index)].size();
    }

    @Override
    public int size(int index) {
        return kind(index) == Kind.STRUCTURE ? structure(index).capacity() : kinds[index].bytes();
    }

    /** A structure has no bits, so its element there holds the alignment. */
    @Override
    public int alignment(int index) {
        return kind(index) == Kind.STRUCTURE ? (int) bits[index] : kinds[index].bytes();
    }

    @Override
    public ByteBuffer structure(int index) {
        ByteBuffer structure = structures == null ? null : structures[existing(index)];
        if (structure == null) {
            throw misread(index, Kind.STRUCTURE);
        }
        return structure;
    }

    @Override
    public Optional<Consumer<String>> failureListener() {
        return failureListener;
    }

    HostRegion buffer(int index) {
        read(index, Kind.ADDRESS);
        return buffers[index];
    }

    long read(int index, Kind wanted) {
        if (kind(index) != wanted) {
            throw misread(index, wanted);
        }
        return bits[index];
    }

    @SuppressWarnings("UnnecessaryStringBuilder") // See WorkerClasses.
    private int existing(int index) {
        if (index < 0 || index >= kinds.length) {
            throw new BadArgumentException(new StringBuilder("Argument ")
                    .append(index)
                    .append(" is missing: the launch has ")
                    .append(kinds.length)
                    .append('.')
                    .toString());
        }
        return index;
    }

    @SuppressWarnings("UnnecessaryStringBuilder") // See WorkerClasses.
    private BadArgumentException misread(int index, Kind wanted) {
        return new BadArgumentException(new StringBuilder("Argument ")
                .append(index)
                .append(" was read as ")
                .append(wanted.name())
                .append(", but is ")
                .append(kind(index).name())
                .append('.')
                .toString());
    }
}
