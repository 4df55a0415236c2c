package io.accelport.system.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.doubles.DriverDouble;
import io.accelport.doubles.Vendor;
import io.accelport.plugin.cuda.CudaProvider;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.CollectiveGroup;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.ElementType;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.collective.Collectives;
import io.accelport.spi.collective.Reduction;
import io.accelport.transport.Tensor;
import io.accelport.transport.collective.Communicator;
import io.accelport.transport.collective.Rendezvous;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The life of a vendor's communicator, with one rank. */
class VendorCommunicatorTest {
    private static final Rendezvous ALONE = (name, worldSize, rank, card, timeout) -> List.of(card);

    @AutoClose
    private final Drivers drivers = new Drivers();

    private final Accelport port = drivers.open();

    @AfterEach
    void theDriversHoldNothing() {
        port.close();
        drivers.all.forEach(DriverDouble::assertClean);
    }

    private Communicator join(String device) {
        return Communicator.join(port, port.device(device), "alone", 1, 0, ALONE);
    }

    @Test
    void whatALibraryLacksIsRefusedByNameAndRunsOverPipesOnRequest() {
        DeviceStream stream = port.device("bang:0").defaultStream();
        try (Communicator library = join("bang:0");
                Communicator piped =
                        Communicator.join(port, stream.device(), "piped", 1, 0, ALONE, o -> o.withoutVendorLibrary());
                DeviceBuffer buffer = stream.allocate(8)) {
            Tensor wide = Tensor.of(buffer, ElementType.FLOAT64);
            Tensor narrow = Tensor.of(buffer, ElementType.FLOAT32, 2);

            assertThatThrownBy(() -> library.broadcast(stream, wide, 0))
                    .isInstanceOf(UnsupportedFeatureException.class)
                    .hasMessageContaining("bang:0 has no FLOAT64 for broadcast");
            assertThatThrownBy(() -> library.allReduce(stream, narrow, narrow, Reduction.AVERAGE))
                    .hasMessageContaining("no AVERAGE for allReduce");
            library.barrier(stream);
            piped.allReduce(stream, wide, wide, Reduction.AVERAGE);
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(ints = {0, 310, 910, 950})
    void hcclReducesExactlyWhatItSaysForEachChipAndARefusalEndsNothing(int chip) {
        drivers.all.get(List.of(Vendor.values()).indexOf(Vendor.NPU)).set("chip", chip);
        DeviceStream stream = port.device("npu:0").defaultStream();
        try (Communicator ranks = join("npu:0");
                DeviceBuffer buffer = stream.allocate(8)) {
            assertThat(ranks.supports(ElementType.UINT8)).isTrue();
            assertThat(ranks.supports(ElementType.FLOAT32, Reduction.SUM)).isTrue();
            assertThat(ranks.supports(ElementType.FLOAT64, Reduction.SUM)).isEqualTo(chip == 950);
            for (ElementType type : ElementType.values()) {
                Tensor tensor = Tensor.of(buffer.slice(0, type.bytes()), type);
                for (Reduction reduction : Reduction.values()) {
                    if (ranks.supports(type, reduction)) {
                        ranks.allReduce(stream, tensor, tensor, reduction);
                    } else {
                        assertThatThrownBy(() -> ranks.allReduce(stream, tensor, tensor, reduction))
                                .isInstanceOf(UnsupportedFeatureException.class);
                    }
                }
            }
            ranks.barrier(stream);
        }
    }

    @Test
    void twoCambriconRanksInOneProcessRunOverPipes(@TempDir Path folder) {
        List<CompletableFuture<Boolean>> ranks = IntStream.range(0, 2)
                .mapToObj(rank -> CompletableFuture.supplyAsync(
                        () -> {
                            Device device = port.device("bang:" + rank);
                            try (Communicator own =
                                    Communicator.join(port, device, "pair", 2, rank, Rendezvous.inFolder(folder))) {
                                own.barrier(device.defaultStream());
                                return own.usesVendorLibrary();
                            }
                        },
                        task -> new Thread(task).start()))
                .toList();
        assertThat(ranks).map(CompletableFuture::join).containsExactly(false, false);
    }

    @Test
    void anOperationThatMakesTwoCallsInARowStillWorksOnANonBlockingCommunicator() {
        Device device = port.device("cuda:0");
        DeviceStream stream = device.defaultStream();
        byte[] id = device.withCapability(Collectives.class, library -> library.newGroupId(0));
        try (CollectiveGroup group = CollectiveGroup.join(device, id, 1, 0);
                DeviceBuffer source = stream.allocate(2);
                DeviceBuffer target = stream.allocate(2)) {
            stream.copy(new byte[] {1, 2}, source);
            group.queue(stream, source, target, (library, ordinal, on, communicator, from, to) -> {
                library.allGather(ordinal, on, communicator, from, to + 1, 1, ElementType.INT8);
                library.allGather(ordinal, on, communicator, from + 1, to, 1, ElementType.INT8);
            });
            byte[] swapped = new byte[2];
            stream.copy(target, swapped);
            assertThat(swapped).containsExactly(2, 1);
        }
    }

    @Test
    void aCommunicatorSurvivesAHandover() {
        DeviceStream stream = port.device("cuda:0").defaultStream();
        try (Communicator ranks = join("cuda:0");
                DeviceBuffer source = stream.allocate(8);
                DeviceBuffer target = stream.allocate(8)) {
            port.install(new Successor());
            assertThat(stream.device().backend().version()).isEqualTo("99");
            assertThat(port.drains()).isEmpty();

            long[] value = {42};
            stream.copy(value, source);
            ranks.allGather(stream, Tensor.of(source, ElementType.INT64), Tensor.of(target, ElementType.INT64));
            long[] gathered = {0};
            stream.copy(target, gathered);
            assertThat(gathered).isEqualTo(value);
        }
    }

    @Test
    void aCommunicatorThatIsLeftOpenIsNamedAndReleasedWithItsBackend() {
        try (Communicator ranks = join("npu:1")) {
            assertThat(port.openHandles()).hasToString("[communicator on npu:1]");
            port.close();
            drivers.all.forEach(DriverDouble::assertClean);
        }
    }

    private static final class Successor implements BackendProvider {
        private final CudaProvider real = new CudaProvider();

        @Override
        public BackendInfo info() {
            return BackendInfo.builder(SPI_VERSION, "cuda")
                    .name("Successor")
                    .version("99")
                    .rank(real.info().rank())
                    .build();
        }

        @Override
        public Backend open(BackendContext context) {
            return real.open(context);
        }
    }
}
