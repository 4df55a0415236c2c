package io.accelport.plugin.bang;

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

/** CNCL's numbers. It has neither doubles nor an average. */
final class Cncl {
    private static final Map<ElementType, Integer> TYPES = Map.ofEntries(
            Map.entry(ElementType.FLOAT16, 0x10),
            Map.entry(ElementType.BFLOAT16, 0x11),
            Map.entry(ElementType.FLOAT32, 0x12),
            Map.entry(ElementType.INT8, 0x20),
            Map.entry(ElementType.INT16, 0x21),
            Map.entry(ElementType.INT32, 0x22),
            Map.entry(ElementType.INT64, 0x23),
            Map.entry(ElementType.UINT8, 0x30),
            Map.entry(ElementType.UINT16, 0x31),
            Map.entry(ElementType.UINT32, 0x32),
            Map.entry(ElementType.UINT64, 0x33));

    private static final Map<Reduction, Integer> REDUCTIONS =
            Map.of(Reduction.SUM, 0, Reduction.PRODUCT, 1, Reduction.MAX, 2, Reduction.MIN, 3);

    private Cncl() {}

    static Collectives collectives(DriverSession session) {
        LazyLibrary<CnclApi> library = new LazyLibrary<>(
                session,
                LibraryCollectives.OPTION,
                () -> Neuware.search("CNCL", "libcncl.so"),
                found -> found.bind(MethodHandles.lookup(), CnclApi.class));
        DriverErrors.Builder codes = DriverErrors.builder(BangProvider.TYPE)
                .codes(Kind.OUT_OF_MEMORY, 0x08, 0x12, 0x33)
                .codes(Kind.UNSUPPORTED, 0x11)
                .codes(Kind.BAD_ARGUMENT, 0x07, 0x21)
                .code(Kind.BAD_ARGUMENT, 0x71, "CNCL takes only one rank of a group in each process");
        return new LibraryCollectives("CNCL", library, CnclApi.class, codes, CnclApi.ID_BYTES, TYPES, REDUCTIONS)
                .withOneRankPerProcess();
    }
}
