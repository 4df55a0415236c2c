package io.accelport.plugin.npu;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.DriverErrors.Kind;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.LazyLibrary;
import io.accelport.plugin.support.backend.LibraryCollectives;
import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Collectives;
import io.accelport.spi.collective.Reduction;
import java.lang.invoke.MethodHandles;
import java.util.Map;

/** HCCL's numbers, which for the types are not NCCL's. It moves every type, and reduces only some. */
final class Hccl {
    private static final Map<ElementType, Integer> TYPES = Map.ofEntries(
            Map.entry(ElementType.INT8, 0),
            Map.entry(ElementType.INT16, 1),
            Map.entry(ElementType.INT32, 2),
            Map.entry(ElementType.FLOAT16, 3),
            Map.entry(ElementType.FLOAT32, 4),
            Map.entry(ElementType.INT64, 5),
            Map.entry(ElementType.UINT64, 6),
            Map.entry(ElementType.UINT8, 7),
            Map.entry(ElementType.UINT16, 8),
            Map.entry(ElementType.UINT32, 9),
            Map.entry(ElementType.FLOAT64, 10),
            Map.entry(ElementType.BFLOAT16, 11));

    private static final Map<Reduction, Integer> REDUCTIONS =
            Map.of(Reduction.SUM, 0, Reduction.PRODUCT, 1, Reduction.MAX, 2, Reduction.MIN, 3);

    private Hccl() {}

    static Collectives collectives(DriverSession session, Cann cann) {
        LazyLibrary<HcclApi> library = new LazyLibrary<>(
                session,
                LibraryCollectives.OPTION,
                () -> Cann.search("HCCL", "libhccl.so"),
                found -> found.has("HcclBatchSendRecv")
                        ? found.bind(MethodHandles.lookup(), BatchingHcclApi.class)
                        : found.bind(MethodHandles.lookup(), HcclApi.class));
        DriverErrors.Builder codes = DriverErrors.builder(NpuProvider.TYPE)
                .codes(Kind.BAD_ARGUMENT, 1, 2)
                .codes(Kind.UNSUPPORTED, 5)
                .codes(Kind.OUT_OF_MEMORY, 24);
        return new LibraryCollectives("HCCL", library, HcclApi.class, codes, HcclApi.ID_BYTES, TYPES, REDUCTIONS)
                .reducingOnly((type, reduction) -> reduces(Chip.of(cann.api()), type, reduction));
    }

    /** As the reference of HcclAllReduce lists them. */
    private static boolean reduces(Chip chip, ElementType type, Reduction reduction) {
        boolean product = reduction == Reduction.PRODUCT;
        return switch (type) {
            case INT8, INT32, FLOAT16, FLOAT32 -> !product || chip != Chip.ASCEND_950;
            case INT16 -> chip == Chip.ASCEND_310 ? reduction == Reduction.SUM : !product && !chip.isBeforeA2();
            case BFLOAT16 -> !product && !chip.isBeforeA2();
            case INT64 -> chip != Chip.ASCEND_310;
            case UINT64, FLOAT64 -> chip == Chip.ASCEND_950;
            default -> false;
        };
    }
}
