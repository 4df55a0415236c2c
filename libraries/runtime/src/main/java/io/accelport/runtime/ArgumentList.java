package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.runtime.internal.driver.LaunchSeat;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelArguments;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A launch's arguments as a plugin reads them. A range gets its address only while it is acquired. */
final class ArgumentList implements KernelArguments, LaunchSeat.Occupant {
    private static final int FIRST_CAPACITY = 8;

    /** One position, whose object is reused when the list is refilled. */
    private static final class Argument {
        Kind kind = Kind.ADDRESS;
        long bits;
        long extent;
        int alignment;
        boolean onlyRead;

        @Nullable
        DeviceSlice slice;

        @Nullable
        KernelStructure structure;

        @Nullable
        KernelScalar scalar;

        Access access() {
            return onlyRead ? Access.READ : Access.WRITE;
        }
    }

    private Argument[] arguments = new Argument[FIRST_CAPACITY];
    private int count;
    private boolean followed;

    /** The stream of the launch that is being queued. */
    private @Nullable DriverStream launchingOn;

    /** That of its latest seated launch. */
    private @Nullable KernelModule module;

    void add(Kind kind, long value, long extent, @Nullable DeviceSlice slice) {
        Argument argument = next();
        // A list is mostly refilled alike, and storing a reference pays the collector's write barrier.
        if (argument.kind != kind) {
            argument.kind = kind;
        }
        argument.bits = value;
        argument.extent = slice != null ? slice.size() : extent;
        argument.onlyRead = false;
        argument.slice = slice;
    }

    private Argument next() {
        if (count == arguments.length) {
            if (count >= MAXIMUM_COUNT) {
                throw new BadArgumentException("A launch takes at most " + MAXIMUM_COUNT + " arguments.");
            }
            arguments = Arrays.copyOf(arguments, 2 * count);
        }
        if (arguments[count] == null) {
            arguments[count] = new Argument();
        }
        return arguments[count++];
    }

    /** Says what the coming work does with a range. Unless told, it may write. */
    void setAccess(int index, Access access) {
        arguments[index].onlyRead = access == Access.READ;
    }

    void add(KernelStructure structure) {
        add(Kind.STRUCTURE, 0, 0, null);
        arguments[count - 1].structure = structure;
    }

    void add(KernelScalar scalar) {
        add(scalar.kind(), scalar.bits(), 0, null);
        arguments[count - 1].scalar = scalar;
    }

    boolean hasScalars() {
        return Arrays.stream(arguments, 0, count).anyMatch(argument -> argument.scalar != null);
    }

    /** Takes each {@link KernelScalar}'s present value, and tells whether any has changed. */
    boolean readScalars() {
        boolean changed = false;
        for (int i = 0; i < count; i++) {
            Argument argument = arguments[i];
            if (argument.scalar != null) {
                long now = argument.scalar.bits();
                changed |= now != argument.bits;
                argument.bits = now;
            }
        }
        return changed;
    }

    ArgumentList copy() {
        ArgumentList copy = new ArgumentList();
        for (int i = 0; i < count; i++) {
            Argument from = arguments[i];
            Argument to = copy.next();
            to.kind = from.kind;
            to.bits = from.bits;
            to.extent = from.extent;
            to.alignment = from.alignment;
            to.onlyRead = from.onlyRead;
            to.slice = from.slice;
            to.structure = from.structure;
            to.scalar = from.scalar;
        }
        return copy;
    }

    /** Gives each range its address for good, and leaves keeping that address valid to a graph. */
    void resolve(GraphResources resources) {
        for (int i = 0; i < count; i++) {
            Argument argument = arguments[i];
            if (argument.slice != null) {
                argument.bits = resources.use(argument.slice, argument.access());
                argument.slice = null;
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
        arguments[index].alignment =
                parameterAlignment > 0 ? parameterAlignment : structureAt(index).alignment();
    }

    void truncate(int newCount) {
        while (count > newCount) {
            Argument argument = arguments[--count];
            argument.slice = null;
            argument.structure = null;
            argument.scalar = null;
        }
    }

    /** Readies it to take a seat for a launch from a module. */
    ArgumentList holding(KernelModule launched) {
        if (module != launched) {
            module = launched;
        }
        return this;
    }

    /** Only its own stream asks a seat about a stream. */
    @Override
    public boolean uses(Object handle) {
        return handle instanceof DeviceStream
                || handle == module
                || Arrays.stream(arguments)
                        .map(argument -> argument == null ? null : argument.slice)
                        .anyMatch(slice -> slice != null && slice.buffer() == handle);
    }

    /**
     * Readies every range for work on the driver stream, or none. The caller must {@link #releaseAll} afterwards.
     *
     * @param seat the one that it has taken, which holds the buffers of that seat's stream
     */
    void acquireAll(DriverStream driverStream, @Nullable LaunchSeat seat) {
        int done = 0;
        try {
            for (; done < count; done++) {
                Argument argument = arguments[done];
                DeviceSlice slice = argument.slice;
                if (slice != null) {
                    argument.bits = slice.buffer().isHeldBy(seat)
                            ? slice.buffer().readyHeld(driverStream, argument.access()) + slice.offset()
                            : argument.access().acquire(slice, driverStream);
                }
            }
        } catch (Throwable e) {
            releaseFirst(done, driverStream, seat);
            throw e;
        }
    }

    void releaseAll(DriverStream driverStream, @Nullable LaunchSeat seat) {
        releaseFirst(count, driverStream, seat);
    }

    private void releaseFirst(int acquired, DriverStream driverStream, @Nullable LaunchSeat seat) {
        for (int i = 0; i < acquired; i++) {
            Argument argument = arguments[i];
            DeviceSlice slice = argument.slice;
            if (slice != null && slice.buffer().isHeldBy(seat)) {
                slice.buffer().noteWork(driverStream, argument.access());
            } else if (slice != null) {
                argument.access().release(slice, driverStream);
            }
        }
    }

    @Override
    public int count() {
        return count;
    }

    @Override
    public Kind kind(int index) {
        return arguments[index].kind;
    }

    @Override
    public long bits(int index) {
        return arguments[index].bits;
    }

    @Override
    public long extent(int index) {
        return arguments[index].extent;
    }

    @Override
    public int size(int index) {
        return kind(index) == Kind.STRUCTURE
                ? structureAt(index).size()
                : kind(index).bytes();
    }

    @Override
    public int alignment(int index) {
        return kind(index) == Kind.STRUCTURE
                ? arguments[index].alignment
                : kind(index).bytes();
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
        KernelStructure structure = arguments[index].structure;
        if (structure == null) {
            throw new BadArgumentException("Argument " + index + " is not a structure.");
        }
        return structure;
    }
}
