package io.accelport.plugin.hip;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.accelport.doubles.Vendor;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BadArgumentException;
import io.accelport.vendortests.PluginUnderTest;
import io.accelport.vendortests.Rig;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class OffloadBundleTest implements PluginUnderTest {
    @Override
    public Vendor vendor() {
        return Vendor.HIP;
    }

    @Override
    public BackendProvider provider() {
        return new HipProvider();
    }

    /** Lays a bundle out as clang does: an empty entry for the host, and then the code object. */
    static byte[] bundle(String architecture, byte[] codeObject) {
        int start = 256;
        ByteBuffer bundle = ByteBuffer.allocate(start + codeObject.length).order(ByteOrder.LITTLE_ENDIAN);
        bundle.put("__CLANG_OFFLOAD_BUNDLE__".getBytes(US_ASCII)).putLong(2);
        for (String target : new String[] {"host-x86_64-unknown-linux--", "hipv4-amdgcn-amd-amdhsa--" + architecture}) {
            bundle.putLong(start).putLong(target.startsWith("host") ? 0 : codeObject.length);
            bundle.putLong(target.length()).put(target.getBytes(US_ASCII));
        }
        return bundle.put(start, codeObject).array();
    }

    private static void assertEveryCutIsRefused(Rig rig, byte[] whole, int magicBytes) {
        OffloadBundle.requireWhole(ByteBuffer.wrap(whole));
        for (int length = magicBytes; length < whole.length; length++) {
            byte[] cut = Arrays.copyOf(whole, length);
            assertThatExceptionOfType(BadArgumentException.class)
                    .isThrownBy(() -> rig.kernel(cut, "k"))
                    .withMessageContaining("cut short");
        }
        assertThat(rig.driver().calls("hipModuleLoadData")).isZero();
    }

    @Test
    void aBundleThatIsCutAnywhereNeverReachesTheRuntime() {
        try (Rig rig = rig()) {
            assertEveryCutIsRefused(rig, bundle("gfx942", new byte[100]), 24);
            assertEveryCutIsRefused(
                    rig, Arrays.copyOf(HexFormat.of().parseHex("43434f42" + "02000100" + "40000000"), 64), 4);
            assertEveryCutIsRefused(rig, Arrays.copyOf(HexFormat.of().parseHex("43434f42" + "03000100" + "50"), 80), 4);
        }
    }

    @Test
    void aWholeBundleAroundACutCodeObjectIsRefused() {
        ByteBuffer bundle = ByteBuffer.wrap(bundle("gfx942", "\177ELF".getBytes(US_ASCII)));
        assertThatExceptionOfType(BadArgumentException.class).isThrownBy(() -> OffloadBundle.requireWhole(bundle));
    }
}
