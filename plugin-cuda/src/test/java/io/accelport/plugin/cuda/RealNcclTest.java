package io.accelport.plugin.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.accelport.doubles.HeaderProbe;
import io.accelport.doubles.Prerequisites;
import io.accelport.doubles.Vendor;
import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.gpu.Nccl;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Collectives;
import io.accelport.spi.collective.PeerTransfer;
import io.accelport.vendortests.Declarations;
import io.accelport.vendortests.PluginUnderTest;
import io.accelport.vendortests.Rig;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The declarations against NVIDIA's own NCCL, which loads without a GPU but makes no communicator. */
class RealNcclTest {
    private static Class<?> declarations(String name) throws ClassNotFoundException {
        return Class.forName(Nccl.class.getPackageName() + "." + name);
    }

    private static Path library() {
        Path home = Prerequisites.ncclHeaders().getParent();
        Optional<Path> file = List.of("lib", "lib64", "lib/x86_64-linux-gnu").stream()
                .map(folder -> home.resolve(folder).resolve("libnccl.so.2"))
                .filter(Files::exists)
                .findFirst();
        return Prerequisites.require(file, "NCCL's library (conda-forge's nccl; set NCCL_HOME)");
    }

    @Test
    void everyFunctionHasTheHeadersParameters() throws Exception {
        String header = Files.readString(Prerequisites.ncclHeaders().resolve("nccl.h"), UTF_8);
        Declarations.assertParameters(HeaderProbe.nccl(), header, declarations("NonBlockingNcclApi"));
    }

    @Test
    void everyConstantAndOffsetIsTheHeaders() throws Exception {
        String table = """
                ID_BYTES sizeof(ncclUniqueId)
                IN_PROGRESS ncclInProgress
                CONFIG_BYTES offsetof(ncclConfig_t, minCTAs)
                CONFIG_MAGIC offsetof(ncclConfig_t, magic)
                CONFIG_VERSION offsetof(ncclConfig_t, version)
                CONFIG_BLOCKING offsetof(ncclConfig_t, blocking)
                CONFIG_CLUSTER_SIZE offsetof(ncclConfig_t, cgaClusterSize)
                MAGIC (int) ((ncclConfig_t) NCCL_CONFIG_INITIALIZER).magic
                VERSION NCCL_VERSION(2, 14, 0)
                UNDEFINED NCCL_CONFIG_UNDEF_INT
                """;
        Declarations.assertConstants(
                HeaderProbe.nccl(), table, declarations("NcclApi"), declarations("NonBlockingNcclApi"));
    }

    /** This JVM may have loaded the system's C++ library already, which is too old for conda-forge's build. */
    @Tag("slow")
    @Test
    void theLibraryItselfPassesItsTestsInAnotherJvm() throws Exception {
        ProcessBuilder child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Daccelport.root=" + System.getProperty("accelport.root"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Vendor.class.getPackageName() + ".TestsMain",
                        Loaded.class.getName())
                .redirectErrorStream(true);
        Path cpp = library().resolveSibling("libstdc++.so.6");
        if (Files.exists(cpp)) {
            child.environment().put("LD_PRELOAD", cpp.toString());
        }
        Process process = child.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }

    static class Loaded implements PluginUnderTest {
        private static final int INVALID_USAGE = 5;

        interface Groups {
            int ncclGroupEnd();
        }

        @Override
        public Vendor vendor() {
            return Vendor.CUDA;
        }

        @Override
        public BackendProvider provider() {
            return new CudaProvider();
        }

        @Test
        void exportsEverySymbol() throws Exception {
            Declarations.assertExportedBy(library(), declarations("NonBlockingNcclApi"));
        }

        @Test
        void aRefusalCarriesTheLibrarysOwnWarningAndLeavesNoGroupOfCallsOpen() {
            try (Rig rig = rig()) {
                rig.options().put("collectives_library", library().toString());
                Collectives collectives = rig.capability(Collectives.class);
                List<PeerTransfer> one = List.of(PeerTransfer.send(0, 1, ElementType.INT8, 1));

                assertThatExceptionOfType(BadArgumentException.class)
                        .isThrownBy(() -> collectives.exchange(0, 0, 0, 0, one))
                        .withMessageContainingAll("ncclGroupEnd", "invalid argument", "comm argument is NULL");

                try (DriverLibrary nccl = Rig.load(library())) {
                    assertThat(nccl.bind(MethodHandles.lookup(), Groups.class).ncclGroupEnd())
                            .isEqualTo(INVALID_USAGE);
                }
            }
        }
    }
}
