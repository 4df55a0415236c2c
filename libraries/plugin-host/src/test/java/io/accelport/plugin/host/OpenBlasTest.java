package io.accelport.plugin.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.doubles.Prerequisites;
import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.LibrarySearch;
import io.accelport.spi.BackendContext;
import io.accelport.spi.Handover;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.MatrixProducts;
import java.lang.invoke.MethodHandles;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class OpenBlasTest {
    private static final String FILE = "libopenblas.so.0";
    private static final BackendContext NO_OPTIONS = BackendContext.of(Map.of());

    @BeforeAll
    static void needsOpenBlas() {
        Prerequisites.library(FILE, "libopenblas0-pthread");
    }

    /** With its own threads OpenBLAS sums in another order, so a swap would change the last bits of a result. */
    @Test
    void itsThreadsStayOffUntilEveryGenerationHasFinished() {
        OpenBlas old = OpenBlas.open(NO_OPTIONS);
        OpenBlas next = OpenBlas.open(NO_OPTIONS);
        try (DriverLibrary library =
                LibrarySearch.of("host", "OpenBLAS").linux(FILE).open(NO_OPTIONS)) {
            OpenBlas.Api otherUser = library.bind(MethodHandles.lookup(), OpenBlas.Api.class);
            otherUser.setThreads(2);
            old.useCallingThreadsOnly();
            next.useCallingThreadsOnly();
            old.restoreThreads();
            assertThat(otherUser.threads()).isOne();
            next.restoreThreads();
            assertThat(otherUser.threads()).isEqualTo(2);
        } finally {
            old.close();
            next.close();
        }
    }

    @Test
    void aQueuedProductCompletesAfterItsLoaderHasStopped() throws Exception {
        PluginLoader loader = PluginLoader.withOwnSupport();
        Rig old = new Rig(loader.provider());
        try (Rig next = old.successor(new HostProvider())) {
            long address = old.zeros(32);
            var matrices = Rig.peek(address, 32).order(ByteOrder.nativeOrder()).asFloatBuffer();
            matrices.put(0, new float[] {1, 2, 3, 4});
            CompletableFuture<Void> gate = next.block(0);
            long stream = old.newStream();
            old.streams.waitFor(0, stream, next.record(0));
            old.capability(MatrixProducts.class).gemm(0, stream, 0, Gemm.of(2, 2, 2), address, address, address + 16);
            old.capability(Handover.class).detach();
            loader.sealed = true;
            gate.complete(null);

            next.streams.synchronizeStream(0, stream);
            float[] result = new float[4];
            matrices.get(4, result);
            assertThat(result).containsExactly(7, 10, 15, 22);
            assertThat(loader.refused).isEmpty();
        }
    }
}
