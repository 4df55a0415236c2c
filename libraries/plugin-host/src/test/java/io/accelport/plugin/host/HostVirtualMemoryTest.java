package io.accelport.plugin.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.Handover;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.memory.VirtualMemory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(value = OS.LINUX, disabledReason = "the host has virtual memory only on Linux")
class HostVirtualMemoryTest {
    @AutoClose
    private final Rig rig = new Rig();

    private final VirtualMemory pages = rig.capability(VirtualMemory.class);
    private final long size = pages.granularity(0);

    @Test
    void manyPagesShareOneFileAndADestroyedOneLeavesPhysicalMemory() throws IOException {
        long base = pages.reserve(0, 1000 * size);
        long[] handles = new long[1000];
        for (int i = 0; i < handles.length; i++) {
            handles[i] = pages.createPage(0, size);
            pages.map(0, base + i * size, size, handles[i]);
        }
        rig.memory.fill(0, 0, base, 3 * size, (byte) 1);
        pages.unmap(0, base + size, size);
        assertThat(pageFiles()).hasSize(1);
        assertThat(residentBytes(pageFiles().get(0))).isEqualTo(3 * size);
        pages.destroyPage(0, handles[1], size);
        assertThat(residentBytes(pageFiles().get(0))).isEqualTo(2 * size);
        assertThat(Rig.peek(base + 2 * size, 1).get()).isEqualTo((byte) 1);
        rig.close();
        assertThat(pageFiles()).isEmpty();
        assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain("memfd:accelport-host");
    }

    @Test
    void aSuccessorMapsItsPredecessorsPageASecondTime() throws Exception {
        long base = pages.reserve(0, 2 * size);
        long page = pages.createPage(0, size);
        pages.map(0, base, size, page);
        Rig.peek(base, 8).putLong(42);
        try (Rig next = rig.successor(new PluginLoader().provider())) {
            rig.capability(Handover.class).detach();
            VirtualMemory adopted = next.capability(VirtualMemory.class);
            adopted.map(0, base + size, size, page);
            assertThat(Rig.peek(base + size, 8).getLong()).isEqualTo(42);
            adopted.unmap(0, base, size);
            adopted.unmap(0, base + size, size);
            adopted.destroyPage(0, page, size);
            assertThat(pageFiles()).isEmpty();
        }
    }

    @Test
    void impossibleRequestsAreRefusedCleanly() {
        long page = pages.createPage(0, size);
        long base = pages.reserve(0, size);
        assertThatThrownBy(() -> pages.reserve(0, Long.MAX_VALUE & -size))
                .isInstanceOf(OutOfDeviceMemoryException.class);
        assertThatThrownBy(() -> pages.map(0, base + size, size, page)).isInstanceOf(BadArgumentException.class);
    }

    @Test
    void withoutPluginSupportOnlyVirtualMemoryIsMissing() throws Exception {
        try (Rig bare = new Rig(PluginLoader.withoutSupport().provider())) {
            assertThat(bare.backend.capability(VirtualMemory.class)).isEmpty();
            assertThat(bare.zeros(8)).isNotZero();
        }
    }

    private static List<Path> pageFiles() throws IOException {
        try (Stream<Path> descriptors =
                Files.list(Path.of("/proc", "" + ProcessHandle.current().pid(), "fd"))) {
            return descriptors.filter(HostVirtualMemoryTest::isPageFile).toList();
        }
    }

    private static boolean isPageFile(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString().contains("memfd:accelport-host");
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }

    private static long residentBytes(Path file) throws IOException {
        Process stat = new ProcessBuilder("stat", "-L", "-c", "%b", file.toString()).start();
        return 512 * Long.parseLong(stat.inputReader().readLine());
    }
}
