package io.accelport.plugin.opencl;

import io.accelport.plugin.support.Scratch;

/** The last three arguments of every {@code clGet...Info} call. A failed query reads as zero or as empty text. */
@FunctionalInterface
interface InfoQuery {
    int ask(long room, long valueOut, long sizeOut);

    static String text(InfoQuery query) {
        try (Scratch scratch = Scratch.open()) {
            long size = scratch.word();
            if (query.ask(0, 0, size) != 0) {
                return "";
            }
            int length = Math.toIntExact(scratch.getLong(size));
            long text = scratch.allocate(length + 1);
            return query.ask(length, text, 0) == 0 ? scratch.getString(text).strip() : "";
        }
    }

    static long number(InfoQuery query) {
        try (Scratch scratch = Scratch.open()) {
            long value = scratch.word();
            long size = scratch.word();
            if (query.ask(Long.BYTES, value, size) != 0) {
                return 0;
            }
            return scratch.getLong(size) == Integer.BYTES
                    ? Integer.toUnsignedLong(scratch.getInt(value))
                    : scratch.getLong(value);
        }
    }
}
