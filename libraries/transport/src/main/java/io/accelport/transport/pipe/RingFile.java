package io.accelport.transport.pipe;

import io.accelport.spi.internal.OffHeap;
import io.accelport.transport.internal.wire.Frames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * The memory of a {@link Ring}. The listening end makes a file that only its user can open, and unlinks it before writing
 * to it, so the memory goes when both ends have. The other end opens it through the maker's descriptor in {@code /proc},
 * which the maker then closes. The file starts with a nonce that the opener chose, so a peer cannot pass off other memory.
 */
final class RingFile {
    static final Path FOLDER = Path.of("/dev/shm");
    static final String PREFIX = "accelport-ring-";

    private static final Path SELF = Path.of("/proc/self");
    private static final Pattern UNLINKED = Pattern.compile(FOLDER + "/" + PREFIX + "[-0-9a-f]+ \\(deleted\\)");
    private static final int PIECE_BYTES = 64 << 10;

    private final OffHeap.Mapping mapping;
    private final FileChannel file;
    private final int descriptor;

    private RingFile(FileChannel file, int descriptor) throws IOException {
        this.file = file;
        this.descriptor = descriptor;
        mapping = OffHeap.ACCESS.map(file, Ring.BYTES);
    }

    static boolean isAvailable() {
        return Files.isDirectory(SELF.resolve("fd")) && Files.isDirectory(FOLDER);
    }

    static RingFile create(UUID nonce) throws IOException {
        FileStore store = Files.getFileStore(FOLDER);
        if (store.getUsableSpace() < store.getTotalSpace() / 2) {
            throw new IOException(FOLDER + " is more than half full");
        }
        removeLeftovers();
        Path path = FOLDER.resolve(PREFIX + UUID.randomUUID());
        // On Linux the last option unlinks the file as soon as it is open.
        FileChannel file = FileChannel.open(
                path,
                Set.of(
                        StandardOpenOption.CREATE_NEW,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        try {
            // A full folder fails a write, where it would kill the process at a page's first use.
            ByteBuffer zeros = ByteBuffer.allocate(PIECE_BYTES);
            for (long at = 0; at < Ring.BYTES; ) {
                at += file.write(zeros.clear().limit((int) Math.min(PIECE_BYTES, Ring.BYTES - at)), at);
            }
            file.write(bytesOf(nonce), 0);
            return new RingFile(file, descriptorOf(path));
        } catch (Throwable e) {
            file.close();
            throw e;
        }
    }

    /** A maker that is killed between its two system calls leaves an empty file. No living maker needs its file's name. */
    private static void removeLeftovers() throws IOException {
        try (DirectoryStream<Path> names = Files.newDirectoryStream(FOLDER, PREFIX + "*")) {
            for (Path name : names) {
                // Another user's cannot be deleted.
                boolean unused = name.toFile().delete();
            }
        }
    }

    private static int descriptorOf(Path unlinked) throws IOException {
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(SELF.resolve("fd"))) {
            for (Path descriptor : descriptors) {
                if (targetOf(descriptor).equals(unlinked + " (deleted)")) {
                    return Integer.parseInt(String.valueOf(descriptor.getFileName()));
                }
            }
        }
        throw new IOException(unlinked + " is not among this process's open files");
    }

    private static String targetOf(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString();
        } catch (IOException closedOrForeign) {
            return "";
        }
    }

    /** Takes only a file of this process's user, since its owner can shorten it under the mapping. */
    static RingFile open(long process, int descriptor, UUID nonce) throws IOException {
        Path path = Path.of("/proc", Long.toString(process), "fd", Integer.toString(descriptor));
        if (!UNLINKED.matcher(targetOf(path)).matches() || !Files.getOwner(path).equals(Files.getOwner(SELF))) {
            throw new IOException(path + " is not a ring of this user, or is out of this process's reach");
        }
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            ByteBuffer start = ByteBuffer.allocate(2 * Long.BYTES);
            if (file.size() != Ring.BYTES
                    || file.read(start, 0) < 0
                    || !start.flip().equals(bytesOf(nonce))) {
                throw new IOException(path + " is not the ring of this pipe");
            }
            return new RingFile(file, -1);
        }
    }

    private static ByteBuffer bytesOf(UUID nonce) {
        return ByteBuffer.allocate(2 * Long.BYTES)
                .order(Frames.ORDER)
                .putLong(nonce.getMostSignificantBits())
                .putLong(nonce.getLeastSignificantBits())
                .flip();
    }

    ByteBuffer memory() {
        return mapping.bytes();
    }

    int descriptor() {
        return descriptor;
    }

    /** From now on no process can open it. */
    void seal() {
        try {
            file.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Nobody may touch the memory during or after this. */
    void close() {
        mapping.unmap().run();
        seal();
    }
}
