package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.LibrarySearch;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.LazyLibrary;
import io.accelport.spi.ProfilerRanges;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Named ranges in a library like NVTX or ROCTx, which the first range loads. The option {@code profiler_library} names
 * its exact file.
 *
 * @since 0.2
 */
public final class GpuRanges implements ProfilerRanges {
    private final LazyLibrary<RangeCalls> library;

    /** Describes where the library may be, and how to bind it. */
    public GpuRanges(DriverSession session, Supplier<LibrarySearch> search, Function<DriverLibrary, RangeCalls> bind) {
        library = new LazyLibrary<>(session, "profiler_library", search, bind);
    }

    @Override
    public long startRange(String name) {
        RangeCalls calls = library.get();
        try (Scratch scratch = Scratch.open()) {
            return calls.startRange(scratch.string(name));
        }
    }

    @Override
    public void endRange(long range) {
        library.get().endRange(range);
    }
}
