package io.accelport.vendortests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.accelport.doubles.DriverDouble;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.DriverException;
import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Collectives;
import io.accelport.spi.collective.Reduction;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The vendor's collectives library: when it is loaded, and that its communicators outlive a plugin. */
public interface CollectivesContract extends PluginUnderTest {
    private static byte[] newGroupId(Rig rig) {
        byte[][] id = new byte[1][];
        rig.on(0, () -> id[0] = rig.capability(Collectives.class).newGroupId(0));
        return id[0];
    }

    private static long[] join(Rig rig, int ranks) {
        byte[] id = newGroupId(rig);
        long[] communicators = new long[ranks];
        onEachRank(rig, ranks, rank -> {
            communicators[rank] = rig.capability(Collectives.class).join(rank, id, ranks, rank);
        });
        for (int i = 0; i < ranks; i++) {
            int rank = i;
            rig.finallyOn(rank, () -> rig.capability(Collectives.class).leave(rank, communicators[rank]));
        }
        return communicators;
    }

    private static void onEachRank(Rig rig, int ranks, IntConsumer action) {
        CompletableFuture.allOf(IntStream.range(0, ranks)
                        .mapToObj(rank -> CompletableFuture.runAsync(
                                () -> rig.on(rank, () -> action.accept(rank)), task -> new Thread(task).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    private static byte[] floats(float... values) {
        ByteBuffer bytes = ByteBuffer.allocate(values.length * Float.BYTES).order(ByteOrder.nativeOrder());
        bytes.asFloatBuffer().put(values);
        return bytes.array();
    }

    @Test
    default void looksForTheLibraryOnlyOnFirstUseAndAgainAfterAFailure() {
        try (Rig rig = rig()) {
            rig.options().put("collectives_library", "/no/such/collectives.so");
            assertThat(rig.capability(Collectives.class).supports(ElementType.FLOAT32))
                    .isTrue();
            assertThatExceptionOfType(BackendUnavailableException.class)
                    .isThrownBy(() -> newGroupId(rig))
                    .withMessageContainingAll("/no/such/collectives.so", "_COLLECTIVES_LIBRARY");

            String file = VendorCalls.of(vendor()).collectives();
            rig.options().put("collectives_library", rig.driver().library(file).toString());
            assertThat(newGroupId(rig)).hasSizeGreaterThanOrEqualTo(128);
        }
    }

    @Test
    default void aSuccessorUsesTheCommunicatorsOfFourRanksWhateverItsOwnOptionsSay() {
        int ranks = 4;
        try (Rig rig = rig(DriverDouble.builder(vendor()).devices(ranks).set("clique_id_once", 0))) {
            long[] communicators = join(rig, ranks);
            long[] buffers = IntStream.range(0, ranks)
                    .mapToLong(rank -> rig.holding(rank, floats(rank, 10 * rank + 1)))
                    .toArray();

            rig.options().put("collectives_library", "/no/such/collectives.so");
            rig.handOverTo(provider());
            onEachRank(rig, ranks, rank -> {
                long buffer = buffers[rank];
                long stream = rig.stream(rank);
                Collectives collectives = rig.capability(Collectives.class);
                collectives.allReduce(
                        rank, stream, communicators[rank], buffer, buffer, 2, ElementType.FLOAT32, Reduction.SUM);
                assertThat(rig.download(rank, buffer, 8)).isEqualTo(floats(6, 64));
                collectives.checkHealth(rank, communicators[rank]);
            });
        }
    }

    @Test
    default void reportsAFailureInTheBackgroundWithItsCall() {
        String call = VendorCalls.of(vendor()).asyncError();
        try (Rig rig = rig()) {
            long communicator = join(rig, 1)[0];
            rig.driver().failNext(call, 2);
            assertThatExceptionOfType(DriverException.class)
                    .isThrownBy(() ->
                            rig.on(0, () -> rig.capability(Collectives.class).checkHealth(0, communicator)))
                    .withMessageContaining(call + " failed with code 2");
        }
    }
}
