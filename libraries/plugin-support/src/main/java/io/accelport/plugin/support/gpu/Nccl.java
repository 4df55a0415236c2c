package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.DriverErrors.Kind;
import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.LibrarySearch;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.LazyLibrary;
import io.accelport.plugin.support.backend.LibraryCollectives;
import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Collectives;
import io.accelport.spi.collective.Reduction;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.function.Supplier;

/** The collectives of NCCL and RCCL, which have one ABI. Each is bound through its own handle, so both can be loaded. */
public final class Nccl {
    private static final Map<ElementType, Integer> TYPES = Map.of(
            ElementType.INT8, 0,
            ElementType.UINT8, 1,
            ElementType.INT32, 2,
            ElementType.UINT32, 3,
            ElementType.INT64, 4,
            ElementType.UINT64, 5,
            ElementType.FLOAT16, 6,
            ElementType.FLOAT32, 7,
            ElementType.FLOAT64, 8,
            ElementType.BFLOAT16, 9);

    private static final Map<Reduction, Integer> REDUCTIONS =
            Map.of(Reduction.SUM, 0, Reduction.PRODUCT, 1, Reduction.MAX, 2, Reduction.MIN, 3, Reduction.AVERAGE, 4);

    private Nccl() {}

    /**
     * Returns collectives over the library that the search will find.
     *
     * @param type the backend's device type
     * @param name the library's name in messages
     */
    public static Collectives collectives(
            DriverSession session, String type, String name, Supplier<LibrarySearch> search) {
        LazyLibrary<NcclApi> library = new LazyLibrary<>(session, LibraryCollectives.OPTION, search, Nccl::bind);
        DriverErrors.Builder codes = DriverErrors.builder(type).codes(Kind.BAD_ARGUMENT, 4);
        return new LibraryCollectives(name, library, NcclApi.class, codes, NcclApi.ID_BYTES, TYPES, REDUCTIONS);
    }

    private static NcclApi bind(DriverLibrary library) {
        return library.missingSymbols(NonBlockingNcclApi.class).isEmpty()
                ? library.bind(MethodHandles.lookup(), NonBlockingNcclApi.class)
                : library.bind(MethodHandles.lookup(), NcclApi.class);
    }
}
