package io.accelport.plugin.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.memory.IpcMemory;
import io.accelport.spi.memory.PeerAccess;
import io.accelport.spi.memory.VirtualMemory;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MemoryTest {
    private final Rig rig = new Rig(Simulator.builder().devices(2).capacity(80L << 30));

    @Test
    void bytesSurviveCopiesAtOddOffsets() {
        byte[] data = new byte[300_001];
        new Random(1).nextBytes(data);
        HostRegion in = Rig.host(data.length);
        HostRegion out = Rig.host(data.length);
        in.window(0, data.length).put(data);
        long address = rig.memory.allocate(0, 1 << 20);
        rig.memory.upload(0, 0, in, address + 3);
        rig.memory.copy(0, 0, address + 3, address + 400_007, data.length);
        rig.memory.download(0, 0, address + 400_007, out);
        assertThat(out.window(0, data.length)).isEqualTo(in.window(0, data.length));
        assertThat(rig.read(address + 2)).isEqualTo(Simulator.FRESH_BYTE);
    }

    @Test
    void sizesBeyond32BitsWork() {
        long bytes = (4L << 30) + 5;
        long source = rig.memory.allocate(0, bytes);
        long target = rig.memory.allocate(0, bytes);
        rig.memory.fill(0, 0, source + bytes - 1, 1, (byte) 4);
        rig.memory.copy(0, 0, source, target, bytes);
        assertThat(rig.read(target + bytes - 1)).isEqualTo((byte) 4);
    }

    @Test
    void aPeerCopyNeedsAccess() {
        PeerAccess peers = rig.capability(PeerAccess.class);
        long token = rig.backend.devices().bind(1);
        long remote = rig.memory.allocate(1, 8);
        rig.memory.fill(1, 0, remote, 8, (byte) 5);
        rig.backend.devices().restore(token);
        long local = rig.memory.allocate(0, 8);
        assertThatThrownBy(() -> peers.copyPeer(0, 0, 1, remote, 0, local, 8)).hasMessageContaining("not enabled");
        peers.enableAccess(0, 1);
        peers.copyPeer(0, 0, 1, remote, 0, local, 8);
        assertThat(rig.read(local)).isEqualTo((byte) 5);
    }

    @Test
    void aFillSpansMappingsAndAPageKeepsItsBytesWhenMoved() {
        VirtualMemory pages = rig.capability(VirtualMemory.class);
        long size = pages.granularity(0);
        long base = pages.reserve(0, 4 * size);
        long second = pages.createPage(0, size);
        pages.map(0, base, size, pages.createPage(0, size));
        pages.map(0, base + size, size, second);
        rig.memory.fill(0, 0, base + size - 1, 2, (byte) 6);
        pages.map(0, base + 3 * size, size, second);
        pages.unmap(0, base + size, size);
        assertThat(rig.read(base + 3 * size)).isEqualTo((byte) 6);
        assertThatThrownBy(() -> rig.read(base + size)).isInstanceOf(BadArgumentException.class);
        assertThatThrownBy(() -> pages.destroyPage(0, second, size)).hasMessageContaining("still mapped");
        assertThatThrownBy(() -> pages.unreserve(0, base, 4 * size)).hasMessageContaining("still mapped");
    }

    @Test
    void anImportSeesTheExportedBytesUntilTheyAreFreed() {
        IpcMemory ipc = rig.capability(IpcMemory.class);
        long address = rig.memory.allocate(0, 8);
        byte[] handle = ipc.export(0, address, 8);
        long imported = ipc.openImport(0, handle, 8);
        rig.memory.fill(0, 0, address, 8, (byte) 8);
        assertThat(rig.read(imported)).isEqualTo((byte) 8);
        assertThatThrownBy(() -> ipc.openImport(0, new byte[3], 8)).isInstanceOf(BadArgumentException.class);
        assertThat(rig.simulator.violations()).isEmpty();
        rig.memory.free(0, address, 8);
        assertThat(rig.read(imported)).isEqualTo(Simulator.FREED_BYTE);
        assertThat(rig.simulator.violations()).hasSize(1);
    }
}
