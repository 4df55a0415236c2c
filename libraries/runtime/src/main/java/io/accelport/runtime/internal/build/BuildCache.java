package io.accelport.runtime.internal.build;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A folder of binaries, each in a file that is named after the hash of its key. A file holds the format's version, a hash
 * of the key and the binary, and the binary. It appears by an atomic rename, so processes share the folder without locks.
 * The time of a file is that of its last use, and the oldest go first. No failure of the disk fails a build. Thread-safe.
 */
public final class BuildCache {
    private static final Logger LOG = LoggerFactory.getLogger(BuildCache.class);
    private static final byte[] VERSION = "accelport-kernel-cache 1\n".getBytes(US_ASCII);
    private static final int HEADER_BYTES = VERSION.length + 32;
    private static final int MOST_FILES = 4096;

    /** Nothing else is ever deleted, since the user may have named a folder that holds other files. */
    private static final Pattern OWN_FILE = Pattern.compile("[0-9a-f]{64}(\\.kernel|-\\d+\\.tmp)");

    private final Path folder;
    private final long mostBytes;
    private final AtomicBoolean warned = new AtomicBoolean();

    private record Entry(File file, long used, long bytes) {}

    public BuildCache(Path folder, long mostBytes) {
        this.folder = folder;
        this.mostBytes = mostBytes;
    }

    /** Returns the binary for a key, and builds and keeps it if the folder has no intact one. */
    public byte[] get(String key, Supplier<byte[]> build) {
        byte[] keyHash = hash(key.getBytes(UTF_8));
        String name = HexFormat.of().formatHex(keyHash);
        Path file = folder.resolve(name + ".kernel");
        try {
            requirePrivate(name);
        } catch (IOException e) {
            warn(e);
            return build.get();
        }
        return read(file, keyHash).orElseGet(() -> {
            byte[] binary = build.get();
            try {
                write(name, file, keyHash, binary);
            } catch (IOException e) {
                warn(e);
            }
            return binary;
        });
    }

    /** Whoever can write to the folder can run code in this process's device memory. */
    private void requirePrivate(String name) throws IOException {
        if (!folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            Files.createDirectories(folder);
            return;
        }
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        }
        Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(folder);
        if (permissions.contains(PosixFilePermission.GROUP_WRITE)
                || permissions.contains(PosixFilePermission.OTHERS_WRITE)) {
            throw new IOException("other users may write to it");
        }
        // A new file tells who this process is, also in a container whose user has no name.
        Path probe = Files.createTempFile(folder, name + "-", ".tmp");
        try {
            if (!Files.getOwner(probe).equals(Files.getOwner(folder))) {
                throw new IOException("it belongs to another user");
            }
        } finally {
            Files.deleteIfExists(probe);
        }
    }

    private Optional<byte[]> read(Path file, byte[] keyHash) {
        try {
            long size = Files.isRegularFile(file) ? Files.size(file) : 0;
            byte[] stored = size <= Math.min(mostBytes, 1 << 30) && size > 0 ? Files.readAllBytes(file) : new byte[0];
            if (stored.length < HEADER_BYTES) {
                return Optional.empty();
            }
            byte[] binary = Arrays.copyOfRange(stored, HEADER_BYTES, stored.length);
            if (!Arrays.equals(stored, contents(keyHash, binary))) {
                LOG.info("{} is damaged or of another version, and is built again.", file);
                return Optional.empty();
            }
            file.toFile().setLastModified(System.currentTimeMillis());
            return Optional.of(binary);
        } catch (IOException evictedMeanwhile) {
            return Optional.empty();
        }
    }

    private void write(String name, Path file, byte[] keyHash, byte[] binary) throws IOException {
        if ((long) HEADER_BYTES + binary.length > mostBytes) {
            return;
        }
        Path fresh = Files.createTempFile(folder, name + "-", ".tmp");
        try {
            Files.write(fresh, contents(keyHash, binary));
            Files.move(fresh, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(fresh);
        }
        evict(file.toFile());
    }

    /** The temporary files of processes that died count too, and so leave in their turn. */
    private void evict(File newest) throws IOException {
        List<Entry> entries = Stream.ofNullable(folder.toFile()
                        .listFiles((in, name) -> OWN_FILE.matcher(name).matches()))
                .flatMap(Arrays::stream)
                .map(file -> new Entry(file, file.equals(newest) ? Long.MAX_VALUE : file.lastModified(), file.length()))
                .sorted(Comparator.comparingLong(Entry::used).reversed())
                .toList();
        long bytes = 0;
        for (int i = 0; i < entries.size(); i++) {
            bytes += entries.get(i).bytes;
            if (bytes > mostBytes || i >= MOST_FILES) {
                Files.deleteIfExists(entries.get(i).file.toPath());
            }
        }
    }

    private static byte[] contents(byte[] keyHash, byte[] binary) {
        return ByteBuffer.allocate(HEADER_BYTES + binary.length)
                .put(VERSION)
                .put(hash(keyHash, binary))
                .put(binary)
                .array();
    }

    private static byte[] hash(byte[]... parts) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            Arrays.stream(parts).forEach(digest::update);
            return digest.digest();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java platform has SHA-256.", e);
        }
    }

    private void warn(IOException cause) {
        if (!warned.getAndSet(true)) {
            LOG.warn(
                    "Compiled kernels are not kept in {}: {}. Set ACCELPORT_KERNEL_CACHE to a private folder, or to off.",
                    folder,
                    cause.getClass() == IOException.class ? cause.getMessage() : cause.toString());
        }
    }
}
