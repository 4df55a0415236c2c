package io.accelport.runtime.internal.build;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class BuildCacheTest {
    private static final int ROOM_FOR_THREE = 3500;

    private final List<String> built = Collections.synchronizedList(new ArrayList<>());

    @TempDir
    Path root;

    private Path folder() {
        return root.resolve("caches/kernels");
    }

    private File[] files() {
        return folder().toFile().listFiles();
    }

    /** Each call has a cache of its own, as another process would. */
    private void get(String key) {
        byte[] binary = key.repeat(1000).getBytes(UTF_8);
        assertThat(new BuildCache(folder(), ROOM_FOR_THREE).get(key, () -> {
                    built.add(key);
                    return binary;
                }))
                .isEqualTo(binary);
    }

    @Test
    void aBinaryIsBuiltOnceForEachKey() {
        List.of("a", "b", "a", "b").forEach(this::get);
        assertThat(built).containsExactly("a", "b");
    }

    @Test
    void aDamagedFileIsBuiltAgainAndMended() throws IOException {
        get("b");
        byte[] ofAnotherKey = Files.readAllBytes(files()[0].toPath());
        Files.delete(files()[0].toPath());
        get("a");
        Path file = files()[0].toPath();
        byte[] intact = Files.readAllBytes(file);
        List<byte[]> damaged = new ArrayList<>(
                List.of(new byte[0], Arrays.copyOf(intact, 500), Arrays.copyOf(intact, 5000), ofAnotherKey));
        for (int flipped : new int[] {23, 30, intact.length - 1}) {
            damaged.add(intact.clone());
            damaged.get(damaged.size() - 1)[flipped] ^= 3;
        }
        for (byte[] bytes : damaged) {
            built.clear();
            Files.write(file, bytes);
            get("a");
            assertThat(built).containsExactly("a");
            assertThat(file).hasBinaryContent(intact);
        }
    }

    @Test
    void theLeastRecentlyUsedLeaveAndOtherFilesStay() throws IOException {
        List.of("a", "b", "c").forEach(this::get);
        Path notes = Files.write(folder().resolve("notes.kernel"), new byte[ROOM_FOR_THREE]);
        for (File file : files()) {
            assertThat(file.setLastModified(1000)).isTrue();
        }
        List.of("a", "c", "d", "a", "c", "d", "too large", "b").forEach(this::get);

        assertThat(built).containsExactly("a", "b", "c", "d", "too large", "b");
        assertThat(files()).hasSize(4).contains(notes.toFile());
    }

    @Test
    void aFailedBuildLeavesNothing() {
        assertThatIllegalStateException()
                .isThrownBy(() -> new BuildCache(folder(), 100).get("a", () -> {
                    throw new IllegalStateException();
                }));
        assertThat(files()).isEmpty();
    }

    @Test
    void concurrentWritersAndEvictionsNeverGiveWrongBytes() {
        IntStream.range(0, 4)
                .mapToObj(thread -> CompletableFuture.runAsync(
                        () -> IntStream.range(0, 100).forEach(i -> get(Integer.toString((i * (thread + 1)) % 5))),
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
        get("z");
        assertThat(files()).hasSizeBetween(1, 3);
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void theFolderIsPrivateAndIsNotTrustedOnceOthersMayWriteToIt() throws IOException {
        get("a");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder())))
                .isEqualTo("rwx------");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(files()[0].toPath())))
                .isEqualTo("rw-------");

        Files.setPosixFilePermissions(folder(), PosixFilePermissions.fromString("rwxrwxrwx"));
        List.of("a", "b").forEach(this::get);
        assertThat(built).containsExactly("a", "a", "b");
        assertThat(files()).hasSize(1);
    }

    @Test
    void aFolderThatCannotBeMadeOnlyCostsTheBuild() throws IOException {
        Files.createFile(folder().getParent());
        List.of("a", "a").forEach(this::get);
        assertThat(built).containsExactly("a", "a");
    }
}
