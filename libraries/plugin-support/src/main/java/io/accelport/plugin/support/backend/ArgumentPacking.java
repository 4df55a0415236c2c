package io.accelport.plugin.support.backend;

import io.accelport.plugin.support.Scratch;
import io.accelport.spi.kernel.KernelArguments;

/** Lays out a launch's arguments in the two ways that drivers take them. It makes no garbage. */
public final class ArgumentPacking {
    private ArgumentPacking() {}

    /** Returns zeroed room for {@link #pack}. */
    public static long room(Scratch scratch, KernelArguments arguments) {
        return scratch.allocate(arguments.count() * Long.BYTES);
    }

    /**
     * Writes the arguments as the fields of a C structure, each at a multiple of its size.
     *
     * @return where the last one ends, without padding after it
     */
    public static int pack(Scratch scratch, long room, KernelArguments arguments) {
        int end = 0;
        for (int i = 0, count = arguments.count(); i < count; i++) {
            int size = arguments.kind(i).bytes();
            int offset = (end + size - 1) & -size;
            put(scratch, room + offset, size, arguments.bits(i));
            end = offset + size;
        }
        return end;
    }

    /** Returns the address of an array with a pointer to each argument, and a null one after them. */
    public static long pointers(Scratch scratch, KernelArguments arguments) {
        int count = arguments.count();
        long values = room(scratch, arguments);
        long pointers = scratch.allocate((count + 1) * Long.BYTES);
        for (int i = 0; i < count; i++) {
            long offset = (long) i * Long.BYTES;
            put(scratch, values + offset, arguments.kind(i).bytes(), arguments.bits(i));
            scratch.putLong(pointers + offset, values + offset);
        }
        return pointers;
    }

    private static void put(Scratch scratch, long address, int size, long bits) {
        switch (size) {
            case Byte.BYTES -> scratch.putByte(address, (byte) bits);
            case Short.BYTES -> scratch.putShort(address, (short) bits);
            case Integer.BYTES -> scratch.putInt(address, (int) bits);
            default -> scratch.putLong(address, bits);
        }
    }
}
