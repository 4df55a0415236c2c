package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelArguments;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A launch's arguments as a plugin reads them. A range gets its address only while it is acquired. */
final class ArgumentList implements KernelArguments {
    private static final int FIRST_CAPACITY = 8;

    private Kind[] kinds = new Kind[FIRST_CAPACITY];
    private long[] bits = new long[FIRST_CAPACITY];
    private long[] extents = new long[FIRST_CAPACITY];
    private @Nullable DeviceSlice[] slices = new DeviceSlice[FIRST_CAPACITY];
    private @Nullable KernelStructure[] structures = new KernelStructure[FIRST_CAPACITY];
    private int[] alignments = new int[FIRST_CAPACITY];
    private Access[] accesses = new Access[FIRST_CAPACITY];
    private int count;
    private boolean followed;

    /** By position; null until the first is added. */
    private @Nullable KernelScalar @Nullable [] scalars;

    /** The stream of the launch that is being queued. */
    private @Nullable DriverStream launchingOn;

    void add(Kind kind, long value, long extent, @Nullable DeviceSlice slice) {
        if (count == kinds.length) {
            grow();
        }
        kinds[count] = kind;
        bits[count] = value;
        extents[count] = slice != null ? slice.size() : extent;
        accesses[count] = Access.WRITE;
        slices[count++] = slice;
    }

    /** Says what the coming work does with a range. Unless told, it may write. */
    void setAccess(int index, Access access) {
        accesses[index] = access;
    }

    void add(KernelStructure structure) {
        add(Kind.STRUCTURE, 0, 0, null);
        structures[count - 1] = structure;
    }

    void add(KernelScalar scalar) {
        add(scalar.kind(), scalar.bits(), 0, null);
        if (scalars == null || scalars.length < count) {
            scalars = scalars == null ? new KernelScalar[kinds.length] : Arrays.copyOf(scalars, kinds.length);
        }
        scalars[count - 1] = scalar;
    }

    boolean hasScalars() {
        return scalars != null && Arrays.stream(scalars).anyMatch(Objects::nonNull);
    }

    /** Takes each {@link KernelScalar}'s present value, and tells whether any has changed. */
    boolean readScalars() {
        boolean changed = false;
        for (int i = 0; scalars != null && i < scalars.length; i++) {
            KernelScalar scalar = scalars[i];
            if (scalar != null) {
                long now = scalar.bits();
                changed |= now != bits[i];
                bits[i] = now;
            }
        }
        return changed;
    }

    ArgumentList copy() {
        ArgumentList copy = new ArgumentList();
        copy.kinds = kinds.clone();
        copy.bits = bits.clone();
        copy.extents = extents.clone();
        copy.slices = slices.clone();
        copy.structures = structures.clone();
        copy.alignments = alignments.clone();
        copy.accesses = accesses.clone();
        copy.scalars = scalars == null ? null : scalars.clone();
        copy.count = count;
        return copy;
    }

    /** Gives each range its address for good, and leaves keeping that address valid to a graph. */
    void resolve(GraphResources resources) {
        for (int i = 0; i < count; i++) {
            DeviceSlice slice = slices[i];
            if (slice != null) {
                bits[i] = resources.use(slice, accesses[i]);
                slices[i] = null;
            }
        }
    }

    void markFollowed() {
        followed = true;
    }

    @Override
    public boolean isFollowed() {
        return followed;
    }

    void launchOn(@Nullable DriverStream stream) {
        launchingOn = stream;
    }

    /** Sets a structure's alignment for the coming launch: its own, or its parameter's if that is known. */
    void align(int index, int parameterAlignment) {
        alignments[index] =
                parameterAlignment > 0 ? parameterAlignment : structureAt(index).alignment();
    }

    private void grow() {
        if (count >= MAXIMUM_COUNT) {
            throw new BadArgumentException("A launch takes at most " + MAXIMUM_COUNT + " arguments.");
        }
        kinds = Arrays.copyOf(kinds, 2 * count);
        bits = Arrays.copyOf(bits, 2 * count);
        extents = Arrays.copyOf(extents, 2 * count);
        slices = Arrays.copyOf(slices, 2 * count);
        structures = Arrays.copyOf(structures, 2 * count);
        accesses = Arrays.copyOf(accesses, 2 * count);
        alignments = Arrays.copyOf(alignments, 2 * count);
    }

    void truncate(int newCount) {
        while (count > newCount) {
            slices[--count] = null;
            structures[count] = null;
            if (scalars != null && count < scalars.length) {
                scalars[count] = null;
            }
        }
    }

    /** Readies every range for work on the driver stream, or none. The caller must {@link #releaseAll} afterwards. */
    void acquireAll(DriverStream driverStream) {
        int done = 0;
        try {
            for (; done < count; done++) {
                DeviceSlice slice = slices[done];
                if (slice != null) {
                    bits[done] = accesses[done].acquire(slice, driverStream);
                }
            }
        } catch (Throwable e) {
            releaseFirst(done, driverStream);
            throw e;
        }
    }

    void releaseAll(DriverStream driverStream) {
        releaseFirst(count, driverStream);
    }

    private void releaseFirst(int arguments, DriverStream driverStream) {
        for (int i = 0; i < arguments; i++) {
            DeviceSlice slice = slices[i];
            if (slice != null) {
                accesses[i].release(slice, driverStream);
            }
        }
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
        return extents[index];
    }

    @Override
    public int size(int index) {
        return kinds[index] == Kind.STRUCTURE ? structureAt(index).size() : kinds[index].bytes();
    }

    @Override
    public int alignment(int index) {
        return kinds[index] == Kind.STRUCTURE ? alignments[index] : kinds[index].bytes();
    }

    @Override
    public ByteBuffer structure(int index) {
        return structureAt(index).bytes();
    }

    @Override
    public Optional<Consumer<String>> failureListener() {
        return launchingOn == null
                ? Optional.empty()
                : Optional.of(launchingOn.checkout().failureListener());
    }

    private KernelStructure structureAt(int index) {
        KernelStructure structure = structures[index];
        if (structure == null) {
            throw new BadArgumentException("Argument " + index + " is not a structure.");
        }
        return structure;
    }
}
