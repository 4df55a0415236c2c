package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.LibrarySearch;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.LazyLibrary;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.KernelCompiler;
import io.accelport.spi.kernel.KernelImage;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Compiles for a backend's devices. The compiler is loaded for the first source text. */
public final class GpuCompiler implements KernelCompiler {
    private final DriverSession session;
    private final DeviceGuardProvider devices;
    private final Supplier<LibrarySearch> search;
    private final LazyLibrary<CompilerLibrary> library;
    private volatile boolean found;

    /** Describes where the compiler may be, and how to bind it. */
    public GpuCompiler(
            DriverSession session,
            DeviceGuardProvider devices,
            Supplier<LibrarySearch> search,
            Function<DriverLibrary, CompilerLibrary> bind) {
        this.session = session;
        this.devices = devices;
        this.search = search;
        library = new LazyLibrary<>(session, CompilerLibrary.OPTION, search, bind);
    }

    /** Tells whether there is a file to load. */
    public boolean isInstalled() {
        if (!found) {
            found = search.get()
                    .option(CompilerLibrary.OPTION)
                    .beside(session.library())
                    .hasCandidate(session.context());
        }
        return found;
    }

    @Override
    public Optional<String> cacheKey(int device, KernelImage image) {
        return library().cacheKey(image, target(device));
    }

    @Override
    public byte[] compile(int device, KernelImage image) {
        return library().compile(image, target(device));
    }

    private CompilerLibrary library() {
        try {
            return library.get();
        } catch (BackendUnavailableException missing) {
            throw new UnsupportedFeatureException(
                    "Without its compiler this backend takes kernels only in binary form. " + missing.getMessage(),
                    missing);
        }
    }

    private String target(int device) {
        return library()
                .targetFor(
                        devices.properties(device)
                                .architecture()
                                .orElseThrow(
                                        () -> new UnsupportedFeatureException(
                                                "The driver does not name the device's architecture, so nothing can be compiled for it.")));
    }
}
