package io.accelport.plugin.support.backend;

import io.accelport.plugin.support.Scratch;
import io.accelport.spi.kernel.KernelArguments;
import java.nio.ByteBuffer;

/**
 * Lays out a launch's arguments in the two ways that drivers take them. It makes no garbage.
 *
 * @since 0.2
 */
public final class ArgumentPacking {
    private ArgumentPacking() {}

    /** Returns zeroed room for {@link #pack}. */
    public static long room(Scratch scratch, KernelArguments arguments) {
        int bytes = 0;
        for (int i = 0, count = arguments.count(); i < count; i++) {
            bytes = slot(bytes, arguments, i) + arguments.size(i);
        }
        return scratch.allocate(alignUp(bytes, Long.BYTES));
    }

    /**
     * Writes the arguments as the fields of a C structure, each at a multiple of its alignment.
     *
     * @return where the last one ends, without padding after it
     */
    public static int pack(Scratch scratch, long room, KernelArguments arguments) {
        int end = 0;
        for (int i = 0, count = arguments.count(); i < count; i++) {
            int offset = alignUp(end, arguments.alignment(i));
            put(scratch, room + offset, arguments, i);
            end = offset + arguments.size(i);
        }
        return end;
    }

    /** Returns the address of an array with a pointer to each argument, and a null one after them. */
    public static long pointers(Scratch scratch, KernelArguments arguments) {
        int count = arguments.count();
        long values = room(scratch, arguments);
        long pointers = scratch.allocate((count + 1) * Long.BYTES);
        int end = 0;
        for (int i = 0; i < count; i++) {
            int offset = slot(end, arguments, i);
            put(scratch, values + offset, arguments, i);
            scratch.putLong(pointers + (long) i * Long.BYTES, values + offset);
            end = offset + arguments.size(i);
        }
        return pointers;
    }

    /**
     * Writes one argument at an address that has room for it.
     *
     * @since 0.2
     */
    public static void put(Scratch scratch, long address, KernelArguments arguments, int index) {
        KernelArguments.Kind kind = arguments.kind(index);
        if (kind == KernelArguments.Kind.STRUCTURE) {
            ByteBuffer bytes = arguments.structure(index);
            for (int i = 0, size = arguments.size(index); i < size; i++) {
                scratch.putByte(address + i, bytes.get(i));
            }
            return;
        }
        long bits = arguments.bits(index);
        switch (kind.bytes()) {
            case Byte.BYTES -> scratch.putByte(address, (byte) bits);
            case Short.BYTES -> scratch.putShort(address, (short) bits);
            case Integer.BYTES -> scratch.putInt(address, (int) bits);
            default -> scratch.putLong(address, bits);
        }
    }

    /** Returns where an argument starts if each has whole words to itself. */
    private static int slot(int end, KernelArguments arguments, int index) {
        return alignUp(end, Math.max(Long.BYTES, arguments.alignment(index)));
    }

    private static int alignUp(int offset, int alignment) {
        return (offset + alignment - 1) & -alignment;
    }
}
