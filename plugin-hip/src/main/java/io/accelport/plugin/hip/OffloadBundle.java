package io.accelport.plugin.hip;

import static io.accelport.plugin.support.backend.ModuleImages.requireInside;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.accelport.plugin.support.backend.ElfFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The container that {@code hipcc --genco} writes, with a code object for each of several chips. */
final class OffloadBundle {
    private static final String MAGIC = "__CLANG_OFFLOAD_BUNDLE__";
    private static final String COMPRESSED_MAGIC = "CCOB";
    private static final int ENTRY_HEADER_BYTES = 3 * Long.BYTES;
    private static final int SMALLEST_COMPRESSED_HEADER_BYTES = 20;

    private OffloadBundle() {}

    /** Refuses a bundle that is cut short, which the runtime would read past the end of. Any other file passes. */
    static void requireWhole(ByteBuffer bytes) {
        ByteBuffer file = bytes.slice().order(ByteOrder.LITTLE_ENDIAN);
        if (startsWith(file, COMPRESSED_MAGIC)) {
            requireInside(file.limit(), 0, SMALLEST_COMPRESSED_HEADER_BYTES);
            // Version 1 does not state its size. Version 2 does in 32 bits, and later ones in 64.
            int version = file.getChar(4);
            requireInside(file.limit(), 0, version < 2 ? 0 : version == 2 ? file.getInt(8) : file.getLong(8));
        }
        entries(file).values().forEach(ElfFile::requireWhole);
    }

    /** Returns a bundle's code object for an architecture, and any other file as it is. */
    static Optional<ByteBuffer> codeObject(ByteBuffer file, String architecture) {
        if (!startsWith(file, MAGIC)) {
            return Optional.of(file);
        }
        Map<String, ByteBuffer> entries = entries(file.slice().order(ByteOrder.LITTLE_ENDIAN));
        return entries.keySet().stream()
                .filter(target -> (target + ":").contains("-" + architecture + ":"))
                .findFirst()
                .or(() -> entries.keySet().stream()
                        .filter(target -> target.contains("-generic"))
                        .findFirst())
                .map(entries::get);
    }

    private static Map<String, ByteBuffer> entries(ByteBuffer file) {
        Map<String, ByteBuffer> entries = new LinkedHashMap<>();
        if (!startsWith(file, MAGIC)) {
            return entries;
        }
        int at = MAGIC.length() + Long.BYTES;
        requireInside(file.limit(), 0, at);
        for (long left = file.getLong(MAGIC.length()); left != 0; left--) {
            requireInside(file.limit(), at, ENTRY_HEADER_BYTES);
            long offset = file.getLong(at);
            long size = file.getLong(at + Long.BYTES);
            long nameLength = file.getLong(at + 2 * Long.BYTES);
            at += ENTRY_HEADER_BYTES;
            requireInside(file.limit(), at, nameLength);
            requireInside(file.limit(), offset, size);
            entries.put(
                    US_ASCII.decode(file.slice(at, (int) nameLength)).toString(), file.slice((int) offset, (int) size));
            at += (int) nameLength;
        }
        return entries;
    }

    private static boolean startsWith(ByteBuffer file, String magic) {
        return file.limit() >= magic.length() && file.slice(0, magic.length()).equals(US_ASCII.encode(magic));
    }
}
