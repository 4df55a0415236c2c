package io.accelport.runtime;

import io.accelport.spi.BadArgumentException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A C structure or vector that a kernel takes by value. It holds numbers only: pass each buffer as an argument of its
 * own, so that the launch can track it. Immutable.
 *
 * @since 0.2
 */
public final class KernelStructure {
    /** No driver takes more for all of a kernel's arguments together. */
    private static final int MOST_BYTES = 32 << 10;

    private static final int LARGEST_ALIGNMENT = 128;

    private final ByteBuffer bytes;
    private final int alignment;

    private KernelStructure(ByteBuffer bytes, int alignment) {
        this.bytes = bytes.clear().asReadOnlyBuffer().order(ByteOrder.nativeOrder());
        this.alignment = alignment;
    }

    /**
     * Lays out fields as C does, with padding between and after them. A field is a {@code byte}, {@code short}, {@code
     * int}, {@code long}, {@code float} or {@code double}, another structure, or an array of any of these.
     *
     * @throws BadArgumentException if there is no field, a field of another type, or over 32 KiB in all
     */
    public static KernelStructure of(Object... fields) {
        List<Object> members = new ArrayList<>();
        flatten(fields, members);
        int alignment = 1;
        long end = 0;
        for (Object member : members) {
            alignment = Math.max(alignment, alignmentOf(member));
            end = alignUp(end, alignmentOf(member)) + sizeOf(member);
        }
        ByteBuffer bytes = allocate(alignUp(end, alignment));
        for (Object member : members) {
            bytes.position((int) alignUp(bytes.position(), alignmentOf(member)));
            put(bytes, member);
        }
        return new KernelStructure(bytes, alignment);
    }

    /**
     * Copies the remaining bytes of a structure that the caller has laid out. The buffer's position does not move.
     *
     * @param alignment the structure's alignment in C, such as 16 for a {@code float4}
     * @throws BadArgumentException if the alignment is not a power of two up to 128 that divides the size
     */
    public static KernelStructure ofBytes(ByteBuffer bytes, int alignment) {
        int size = bytes.remaining();
        if (alignment < 1
                || alignment > LARGEST_ALIGNMENT
                || Integer.bitCount(alignment) != 1
                || size % alignment != 0) {
            throw new BadArgumentException("A structure's alignment must be a power of two, up to " + LARGEST_ALIGNMENT
                    + ", that divides its size, but it is " + alignment + " for " + size + " bytes.");
        }
        return new KernelStructure(allocate(size).put(bytes.duplicate()), alignment);
    }

    /** Returns the size in bytes, as {@code sizeof} gives it. */
    public int size() {
        return bytes.capacity();
    }

    /** Returns the alignment in bytes. */
    public int alignment() {
        return alignment;
    }

    ByteBuffer bytes() {
        return bytes;
    }

    private static void flatten(@Nullable Object field, List<Object> members) {
        if (field == null) {
            throw new BadArgumentException("A structure's field cannot be null.");
        }
        if (!field.getClass().isArray()) {
            members.add(field);
            return;
        }
        for (int i = 0; i < Array.getLength(field) && members.size() <= MOST_BYTES; i++) {
            flatten(Array.get(field, i), members);
        }
    }

    private static ByteBuffer allocate(long size) {
        if (size < 1 || size > MOST_BYTES) {
            throw new BadArgumentException("A structure must have from 1 to " + MOST_BYTES + " bytes, but this one has "
                    + (size < 1 ? "none." : "more. Pass the data in a buffer."));
        }
        return ByteBuffer.allocate((int) size).order(ByteOrder.nativeOrder());
    }

    private static int alignmentOf(Object member) {
        return member instanceof KernelStructure inner ? inner.alignment : sizeOf(member);
    }

    private static int sizeOf(Object member) {
        if (member instanceof KernelStructure inner) {
            return inner.size();
        } else if (member instanceof Byte) {
            return Byte.BYTES;
        } else if (member instanceof Short) {
            return Short.BYTES;
        } else if (member instanceof Integer || member instanceof Float) {
            return Integer.BYTES;
        } else if (member instanceof Long || member instanceof Double) {
            return Long.BYTES;
        }
        throw new BadArgumentException(
                "A structure cannot hold a " + member.getClass().getSimpleName()
                        + ". Its fields are bytes, shorts, ints, longs, floats, doubles, structures, and arrays of those."
                        + " Pass a buffer as an argument of its own.");
    }

    private static void put(ByteBuffer bytes, Object member) {
        if (member instanceof KernelStructure inner) {
            bytes.put(inner.bytes.duplicate().clear());
        } else if (member instanceof Byte number) {
            bytes.put(number);
        } else if (member instanceof Short number) {
            bytes.putShort(number);
        } else if (member instanceof Integer number) {
            bytes.putInt(number);
        } else if (member instanceof Float number) {
            bytes.putFloat(number);
        } else if (member instanceof Long number) {
            bytes.putLong(number);
        } else {
            bytes.putDouble((Double) member);
        }
    }

    private static long alignUp(long offset, int alignment) {
        return (offset + alignment - 1) & -alignment;
    }

    @Override
    public String toString() {
        return "structure of " + size() + " bytes";
    }
}
