package io.accelport.doubles;

import static io.accelport.doubles.Calls.OUT;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class IpcTest {
    /** Maps the BANG handle given after the library's path, and fills its first byte. */
    static final class Importer {
        public static void main(String[] arguments) {
            try (Calls cnrt = new Calls(Path.of(arguments[0]))) {
                cnrt.ok("cnrtSetDevice", 0);
                cnrt.ok("cnrtMemset", cnrt.ok("cnrtMapMemHandle", OUT, Long.parseLong(arguments[1]), 0), 9, 1L);
            }
        }
    }

    @Test
    void anotherProcessWritesThroughBangsHandleWhichIsGivenOnlyOnce() throws Exception {
        try (Rig rig = new Rig(Vendor.BANG)) {
            long address = rig.holding(new byte[] {1, 2});
            long handle = rig.calls.ok("cnrtAcquireMemHandle", OUT, address);

            new ChildJvm(Importer.class, rig.driver, Long.toString(handle)).awaitSuccess();

            assertThat(rig.driver.read(address, 2)).containsExactly(9, 2);
            assertThat(rig.calls.status("cnrtAcquireMemHandle", OUT, address)).isNotZero();
            assertThat(rig.free(address)).isZero();
            assertThat(rig.driver.violations()).singleElement().asString().contains("only once");
        }
    }

    @Test
    void cudaRefusesItsOwnHandleAndADamagedOneAndNoticesAFreeUnderAnImporter() {
        try (Rig exporter = new Rig(Vendor.CUDA);
                Rig importer = new Rig(Vendor.CUDA)) {
            long address = exporter.holding((byte) 7);
            Rig.Bytes64 handle = new Rig.Bytes64();
            exporter.calls.ok("cuIpcGetMemHandle", handle.bytes, address);

            assertThat(exporter.calls.status("cuIpcOpenMemHandle_v2", OUT, handle, 1))
                    .isEqualTo(201);
            long mapped = importer.calls.ok("cuIpcOpenMemHandle_v2", OUT, handle, 1);
            assertThat(importer.driver.read(mapped, 1)).containsExactly(7);
            handle.bytes[63]++;
            assertThat(importer.calls.status("cuIpcOpenMemHandle_v2", OUT, handle, 1))
                    .isOne();

            exporter.free(address);
            assertThat(exporter.driver.violations()).singleElement().asString().contains("still mapped");
        }
    }

    @Test
    void hipsLazyPeerFlagDependsOnItsVersion() {
        try (Rig exporter = new Rig(Vendor.HIP);
                Rig five = new Rig(DriverDouble.builder(Vendor.HIP).hip5());
                Rig six = new Rig(Vendor.HIP)) {
            Rig.Bytes64 handle = new Rig.Bytes64();
            exporter.calls.ok("hipIpcGetMemHandle", handle.bytes, exporter.allocate(8L));

            assertThat(five.calls.status("hipIpcOpenMemHandle", OUT, handle, 1)).isOne();
            assertThat(six.calls.status("hipIpcOpenMemHandle", OUT, handle, 0)).isOne();
            five.calls.ok("hipIpcOpenMemHandle", OUT, handle, 0);
            six.calls.ok("hipIpcOpenMemHandle", OUT, handle, 1);
        }
    }

    @Test
    void ascendAdmitsOnlyListedImportersByItsOwnProcessNumbers() {
        try (Rig exporter = new Rig(Vendor.NPU);
                Rig importer = new Rig(Vendor.NPU)) {
            byte[] key = new byte[65];
            exporter.calls.ok("aclrtIpcMemGetExportKey", exporter.holding((byte) 7), 1L, key, 65L, 0L);
            exporter.calls.ok(
                    "aclrtIpcMemSetImportPid",
                    key,
                    new int[] {(int) ProcessHandle.current().pid()},
                    1L);
            assertThat(importer.calls.status("aclrtIpcMemImportByKey", OUT, key, 0L))
                    .isNotZero();

            int listed = (int) importer.calls.ok("aclrtDeviceGetBareTgid", OUT);
            exporter.calls.ok("aclrtIpcMemSetImportPid", key, new int[] {listed}, 1L);

            assertThat(importer.driver.read(importer.calls.ok("aclrtIpcMemImportByKey", OUT, key, 0L), 1))
                    .containsExactly(7);
            importer.calls.ok("aclrtIpcMemClose", key);
            exporter.calls.ok("aclrtIpcMemClose", key);
            assertThat(exporter.driver.violations()).isEmpty();
        }
    }
}
