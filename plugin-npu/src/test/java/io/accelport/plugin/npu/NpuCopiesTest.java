package io.accelport.plugin.npu;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.HostRegion;
import io.accelport.spi.memory.IpcMemory;
import io.accelport.spi.memory.PeerAccess;
import io.accelport.spi.memory.VirtualMemory;
import io.accelport.vendortests.PluginUnderTest;
import io.accelport.vendortests.Rig;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Copies within a device, between peers and with imported memory, where AscendCL has a rule for each. */
class NpuCopiesTest implements PluginUnderTest {
    private static final int PAGE = 2 << 20;

    @Override
    public Vendor vendor() {
        return Vendor.NPU;
    }

    @Override
    public BackendProvider provider() {
        return new NpuProvider();
    }

    @ParameterizedTest
    @CsvSource({"11500,1", "11700,0"})
    void anUnalignedCopyComesAfterTheWorkOfItsStreamAndBlocksOnlyOnAnOlderRelease(int version, int blockingCopies) {
        try (Rig rig =
                rig(DriverDouble.builder(vendor()).set("version", version).set("lag_micros", 60_000_000))) {
            long address = rig.holding(0, new byte[4]);
            rig.on(0, () -> {
                rig.memory().fill(0, rig.stream(0), address, 1, (byte) 5);
                rig.memory().copy(0, rig.stream(0), address, address + 3, 1);
            });
            assertThat(rig.download(0, address, 4)).containsExactly(5, 0, 0, 5);
            assertThat(rig.driver().calls("aclrtMemcpy")).isEqualTo(blockingCopies);
        }
    }

    @Test
    void enablingAPeerSetsUpBothEndsOfTheLinkOnce() {
        try (Rig rig = rig()) {
            long source = rig.holding(0, new byte[] {7});
            long target = rig.holding(1, new byte[1]);
            PeerAccess peers = rig.capability(PeerAccess.class);
            rig.on(0, () -> {
                peers.enableAccess(0, 1);
                peers.copyPeer(0, rig.stream(0), 0, source, 1, target, 1);
                rig.streams().synchronizeDevice(0);
            });
            rig.on(1, () -> peers.enableAccess(1, 0));

            assertThat(rig.driver().read(target, 1)).containsExactly(7);
            assertThat(rig.driver().calls("aclrtDeviceEnablePeerAccess")).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @CsvSource({"0,8", "950,9"})
    void aChipBeforeA3LinksToEightPeersAndReachesNoMore(int chip, int links) {
        try (Rig rig = rig(DriverDouble.builder(vendor()).devices(10).set("chip", chip))) {
            PeerAccess peers = rig.capability(PeerAccess.class);
            rig.on(0, () -> {
                for (int peer = 1; peer <= links; peer++) {
                    assertThat(peers.canAccess(0, peer)).isTrue();
                    peers.enableAccess(0, peer);
                }
                assertThat(peers.canAccess(0, 1)).isTrue();
                assertThat(peers.canAccess(0, 9)).isEqualTo(links == 9);
            });
            rig.on(9, () -> assertThat(peers.canAccess(9, 0)).isEqualTo(links == 9));
        }
    }

    @ParameterizedTest
    @CsvSource({"11500,aclrtCreateContext,3", "11700,aclrtMemSetAccess,0"})
    void aPeerGetsMappedMemoryAlsoWhereTheDriverCannotCopyIt(int version, String absent, int offset) {
        byte[] bytes = new byte[PAGE - 64];
        new Random(1).nextBytes(bytes);
        try (Rig rig =
                rig(DriverDouble.builder(vendor()).set("version", version).without(absent))) {
            VirtualMemory pages = rig.capability(VirtualMemory.class);
            PeerAccess peers = rig.capability(PeerAccess.class);
            long mapped = rig.get(1, () -> pages.reserve(1, PAGE));
            long page = rig.get(1, () -> pages.createPage(1, PAGE));
            rig.on(1, () -> pages.map(1, mapped, PAGE, page));
            rig.finallyOn(1, () -> {
                pages.unmap(1, mapped, PAGE);
                pages.destroyPage(1, page, PAGE);
                pages.unreserve(1, mapped, PAGE);
            });
            rig.driver().write(mapped + offset, bytes);
            long target = rig.holding(0, new byte[bytes.length]);

            rig.on(0, () -> peers.enableAccess(0, 1));
            rig.on(1, () -> pages.grantAccess(1, mapped, PAGE, 0));
            rig.on(0, () -> peers.copyPeer(0, rig.stream(0), 1, mapped + offset, 0, target, bytes.length));

            assertThat(rig.download(0, target, bytes.length)).isEqualTo(bytes);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void closingOneDevicesImportLeavesAnothersMapped(int closedFirst) {
        try (Rig exporter = rig();
                Rig rig = rig()) {
            byte[] key = export(exporter, exporter.holding(0, new byte[] {7}), 1);
            IpcMemory ipc = rig.capability(IpcMemory.class);
            long[] imports = {
                rig.get(0, () -> ipc.openImport(0, key, 1)), rig.get(1, () -> ipc.openImport(1, key, 1)),
            };
            int other = 1 - closedFirst;

            rig.on(closedFirst, () -> ipc.closeImport(closedFirst, imports[closedFirst], 1, key));
            assertThat(rig.download(other, imports[other], 1)).containsExactly(7);

            long again = rig.get(closedFirst, () -> ipc.openImport(closedFirst, key, 1));
            rig.handOverTo(provider());
            rig.on(other, () -> rig.capability(IpcMemory.class).closeImport(other, imports[other], 1, key));
            assertThat(rig.download(closedFirst, again, 1)).containsExactly(7);
            rig.on(closedFirst, () -> rig.capability(IpcMemory.class).closeImport(closedFirst, again, 1, key));
        }
    }

    @Test
    void memoryImportedFromAnotherDeviceTakesCopiesToAndFromTheHost() {
        byte[] bytes = new byte[5 << 20];
        new Random(2).nextBytes(bytes);
        long size = bytes.length + 3L;
        try (Rig exporter = rig();
                Rig rig = rig()) {
            long shared = exporter.holding(0, new byte[(int) size]);
            byte[] key = export(exporter, shared, size);
            long imported = rig.get(1, () -> rig.capability(IpcMemory.class).openImport(1, key, size));
            rig.finallyOn(1, () -> rig.capability(IpcMemory.class).closeImport(1, imported, size, key));
            HostRegion host = HostRegion.of(
                    ByteBuffer.allocateDirect(bytes.length).put(bytes).flip());

            rig.on(1, () -> rig.memory().upload(1, rig.stream(1), host, imported + 3));

            assertThat(rig.download(1, imported + 3, bytes.length)).isEqualTo(bytes);
            assertThat(exporter.driver().read(shared + 3, bytes.length)).isEqualTo(bytes);
        }
    }

    private static byte[] export(Rig rig, long address, long bytes) {
        IpcMemory ipc = rig.capability(IpcMemory.class);
        byte[][] key = new byte[1][];
        rig.on(0, () -> key[0] = ipc.export(0, address, bytes));
        rig.finallyOn(0, () -> ipc.withdraw(0, address, key[0]));
        return key[0];
    }
}
