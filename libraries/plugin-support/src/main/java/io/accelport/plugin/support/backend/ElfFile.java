package io.accelport.plugin.support.backend;

import static io.accelport.plugin.support.backend.ModuleImages.requireInside;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;

/**
 * Reads the sections of a 64-bit little-endian ELF file, which is what device binaries are.
 *
 * @since 0.2
 */
public final class ElfFile {
    private static final int MAGIC = 0x464c457f;
    private static final int HEADER_BYTES = 64;
    private static final int SECTION_HEADER_BYTES = 64;
    private static final int TAKES_NO_SPACE = 8;
    private static final int FIRST_VENDOR_TYPE = 0x60000000;

    private ElfFile() {}

    /**
     * Refuses an ELF file that is cut short. Most loaders take no length and trust the headers, so they would read past
     * its end. Any other kind of file passes.
     */
    public static void requireWhole(ByteBuffer bytes) {
        ByteBuffer file = bytes.slice().order(ByteOrder.LITTLE_ENDIAN);
        if (file.limit() < Integer.BYTES || file.getInt(0) != MAGIC) {
            return;
        }
        requireInside(file.limit(), 0, HEADER_BYTES);
        if (isReadable(file)) {
            requireInside(file.limit(), file.getLong(32), (long) file.getChar(54) * file.getChar(56));
            requireInside(file.limit(), file.getLong(40), (long) file.getChar(58) * file.getChar(60));
            for (int index = 0; index < sectionCount(file); index++) {
                // The offset of a vendor's own type of section need not refer to the file.
                int type = file.getInt(header(file, index) + 4);
                if (type > 0 && type != TAKES_NO_SPACE && type < FIRST_VENDOR_TYPE) {
                    contents(file, index);
                }
            }
        }
    }

    /** Returns a section of a file that passed {@link #requireWhole}, or nothing if that is no ELF file or lacks it. */
    public static Optional<ByteBuffer> section(ByteBuffer bytes, String name) {
        ByteBuffer file = bytes.slice().order(ByteOrder.LITTLE_ENDIAN);
        if (!isReadable(file) || file.getChar(62) >= sectionCount(file)) {
            return Optional.empty();
        }
        ByteBuffer names = contents(file, file.getChar(62));
        ByteBuffer wanted = UTF_8.encode(name + "\0");
        for (int index = 0; index < sectionCount(file); index++) {
            int at = file.getInt(header(file, index));
            if (at >= 0
                    && at <= names.limit() - wanted.limit()
                    && names.slice(at, wanted.limit()).equals(wanted)) {
                return Optional.of(contents(file, index));
            }
        }
        return Optional.empty();
    }

    private static boolean isReadable(ByteBuffer file) {
        return file.limit() >= HEADER_BYTES && file.getInt(0) == MAGIC && file.get(4) == 2 && file.get(5) == 1;
    }

    private static int sectionCount(ByteBuffer file) {
        return file.getChar(58) == SECTION_HEADER_BYTES ? file.getChar(60) : 0;
    }

    private static int header(ByteBuffer file, int index) {
        return (int) file.getLong(40) + index * SECTION_HEADER_BYTES;
    }

    private static ByteBuffer contents(ByteBuffer file, int index) {
        long offset = file.getLong(header(file, index) + 24);
        long length = file.getLong(header(file, index) + 32);
        requireInside(file.limit(), offset, length);
        return file.slice((int) offset, (int) length).order(ByteOrder.LITTLE_ENDIAN);
    }
}
