package io.accelport.plugin.hip;

import io.accelport.plugin.support.backend.ElfFile;
import io.accelport.plugin.support.gpu.ParameterSlot;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads a kernel's parameters from the metadata of a code object, of version 3 or later. */
final class CodeObject {
    private static final int NOTE_HEADER_BYTES = 12;
    private static final int METADATA_NOTE = 32;

    private CodeObject() {}

    /** Lists the parameters that take an argument, unless the metadata is absent or not understood. */
    static Optional<List<ParameterSlot>> slots(ByteBuffer file, String symbol) {
        try {
            return ElfFile.section(file, ".note").flatMap(notes -> find(notes, symbol));
        } catch (IllegalArgumentException | IndexOutOfBoundsException | BufferUnderflowException malformed) {
            return Optional.empty();
        }
    }

    private static Optional<List<ParameterSlot>> find(ByteBuffer notes, String symbol) {
        for (int at = 0; at + NOTE_HEADER_BYTES <= notes.limit(); ) {
            int start = at
                    + NOTE_HEADER_BYTES
                    + padded(notes.slice(at, notes.getInt(at)).limit());
            ByteBuffer note = notes.slice(start, notes.getInt(at + 4));
            if (notes.getInt(at + 8) == METADATA_NOTE) {
                for (Object kernel : list(MessagePack.read(note), "amdhsa.kernels")) {
                    if (symbol.equals(field(kernel, ".name"))) {
                        return Optional.of(list(kernel, ".args").stream()
                                .filter(argument -> !field(argument, ".value_kind")
                                        .toString()
                                        .startsWith("hidden_"))
                                .map(CodeObject::slot)
                                .toList());
                    }
                }
            }
            at = start + padded(note.limit());
        }
        return Optional.empty();
    }

    private static int padded(int bytes) {
        return (bytes + 3) & -4;
    }

    private static ParameterSlot slot(Object argument) {
        return new ParameterSlot(
                Integer.parseInt(field(argument, ".offset").toString()),
                Integer.parseInt(field(argument, ".size").toString()),
                field(argument, ".value_kind").equals("global_buffer") ? ParameterSlot.POINTER : ParameterSlot.UNKNOWN);
    }

    private static Object field(Object owner, String key) {
        Object value = owner instanceof Map<?, ?> map ? map.get(key) : null;
        return value == null ? "" : value;
    }

    private static List<?> list(Object owner, String key) {
        return field(owner, key) instanceof List<?> list ? list : List.of();
    }
}
