package io.accelport.runtime;

import io.accelport.registry.internal.table.OpenBackend;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DeviceDriver;
import io.accelport.runtime.internal.driver.DriverResources.Resource;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.ElementType;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.MatrixProducts;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** One device's matrix products: it checks each, and gives it to the plugin's library or else to a kernel. */
final class DeviceGemm {
    private static final String OPTION = "gemm";

    private final DeviceContext context;
    private final DeviceDriver driver;
    private final GemmKernels kernels;
    private final ReentrantLock creation = new ReentrantLock();
    private final Map<DriverStream, Long> handles = new ConcurrentHashMap<>();
    private volatile @Nullable Library library;

    /** What one generation said of its library: a name, or why there is none. A successor is asked afresh. */
    private record Library(WeakReference<OpenBackend> generation, boolean usable, String text) {}

    private DeviceGemm(DeviceContext context) {
        this.context = context;
        driver = context.driver();
        kernels = new GemmKernels(context);
    }

    static DeviceGemm of(DeviceContext context) {
        return context.part(DeviceGemm.class, DeviceGemm::new);
    }

    GemmImplementation implementation(ElementType type) {
        Gemm.builder(0, 0, 0).type(type).build();
        GemmImplementation asked =
                driver.call(backend -> new GemmImplementation(libraryOf(backend).text(), whyNoLibrary(backend, type)));
        return asked.reason()
                .map(reason -> new GemmImplementation(kernels.name(type, reason), reason))
                .orElse(asked);
    }

    void queue(DriverStream stream, Gemm gemm, DeviceSlice a, DeviceSlice b, DeviceSlice c) {
        ArgumentList ranges = new ArgumentList();
        ranges.add(Kind.ADDRESS, 0, 0, a);
        ranges.add(Kind.ADDRESS, 0, 0, b);
        ranges.add(Kind.ADDRESS, 0, 0, c);
        ranges.setAccess(0, Access.READ);
        ranges.setAccess(1, Access.READ);
        ranges.acquireAll(stream, null);
        try {
            check(gemm, a, ranges.bits(0), b, ranges.bits(1), c, ranges.bits(2));
            driver.checkUsable();
            if (gemm.c().bytes() > 0) {
                queueChecked(stream, gemm, ranges.bits(0), ranges.bits(1), ranges.bits(2));
            }
        } finally {
            ranges.releaseAll(stream, null);
        }
    }

    /** Checks a product on ranges that a graph holds, and returns it as a step. */
    GraphStep step(Gemm gemm, DeviceSlice a, long atA, DeviceSlice b, long atB, DeviceSlice c, long atC) {
        check(gemm, a, atA, b, atB, c, atC);
        // Throws now if the device has no way to multiply this type.
        implementation(gemm.type());
        return new GraphStep() {
            @Override
            public void prepare(DriverStream stream) {
                createHandle(stream, gemm.type());
            }

            @Override
            public void queue(DriverStream stream) {
                queueChecked(stream, gemm, atA, atB, atC);
            }
        };
    }

    private static void check(Gemm gemm, DeviceSlice a, long atA, DeviceSlice b, long atB, DeviceSlice c, long atC) {
        GemmBounds.checkFits(gemm, 'A', gemm.a(), a, atA);
        GemmBounds.checkFits(gemm, 'B', gemm.b(), b, atB);
        GemmBounds.checkFits(gemm, 'C', gemm.c(), c, atC);
        GemmBounds.checkApart(gemm, 'A', gemm.a(), atA, atC);
        GemmBounds.checkApart(gemm, 'B', gemm.b(), atB, atC);
    }

    private void queueChecked(DriverStream stream, Gemm gemm, long a, long b, long c) {
        String refusal = gemm.k() == 0 ? "A BLAS need not take a product with k=0." : tryLibrary(stream, gemm, a, b, c);
        if (refusal != null) {
            kernels.queue(stream, gemm, a, b, c, refusal);
        }
    }

    /** Returns null if the library has taken the product, or else why it has not. */
    private @Nullable String tryLibrary(DriverStream stream, Gemm gemm, long a, long b, long c) {
        Long known = handles.get(stream);
        if (known == null) {
            String refusal = createHandle(stream, gemm.type());
            return refusal != null ? refusal : tryLibrary(stream, gemm, a, b, c);
        }
        return driver.<@Nullable String>call(backend -> {
            String refusal = whyNoLibrary(backend, gemm.type());
            if (refusal != null) {
                return refusal;
            }
            MatrixProducts products = productsOf(backend);
            if (!products.accepts(driver.ordinal(), gemm, a, b, c)) {
                return "The plugin's library does not take this product.";
            }
            products.gemm(driver.ordinal(), stream.handle(), known, gemm, a, b, c);
            return null;
        });
    }

    private @Nullable String createHandle(DriverStream stream, ElementType type) {
        String refusal = driver.<@Nullable String>call(backend -> whyNoLibrary(backend, type));
        if (refusal != null) {
            return refusal;
        }
        creation.lock();
        try {
            if (!handles.containsKey(stream)) {
                Resource handle = context.resources().create(backend -> newHandle(backend, stream), this::destroy);
                handles.put(stream, handle.handle());
                stream.beforeEnd(() -> {
                    handles.remove(stream);
                    handle.destroy();
                });
            }
            return null;
        } finally {
            creation.unlock();
        }
    }

    private long newHandle(OpenBackend backend, DriverStream stream) {
        long handle =
                libraryOf(backend).usable() ? productsOf(backend).createHandle(driver.ordinal(), stream.handle()) : 0;
        if (handle != 0) {
            // Only a handle binds the successors. Without one, a plugin that lacks the capability may take over.
            backend.require(MatrixProducts.class);
        }
        return handle;
    }

    private void destroy(OpenBackend backend, long handle) {
        if (handle != 0) {
            backend.require(MatrixProducts.class).destroyHandle(driver.ordinal(), handle);
        }
    }

    private static MatrixProducts productsOf(OpenBackend backend) {
        return backend.capability(MatrixProducts.class).orElseThrow();
    }

    private @Nullable String whyNoLibrary(OpenBackend backend, ElementType type) {
        Library known = libraryOf(backend);
        if (!known.usable()) {
            return known.text();
        }
        return productsOf(backend).supports(driver.ordinal(), type)
                ? null
                : known.text() + " has no " + type + " product for " + driver.id() + ".";
    }

    private Library libraryOf(OpenBackend backend) {
        Library known = library;
        if (known == null || known.generation().get() != backend) {
            known = load(backend);
            library = known;
        }
        return known;
    }

    private Library load(OpenBackend backend) {
        WeakReference<OpenBackend> generation = new WeakReference<>(backend);
        if (isKernelChosen()) {
            return new Library(
                    generation,
                    false,
                    "The option '" + OPTION + "' (" + OptionChoice.variable(context, OPTION) + ") chooses the kernel.");
        }
        if (backend.capability(MatrixProducts.class).isEmpty()) {
            return new Library(
                    generation, false, "The plugin for " + driver.id().type() + " uses no BLAS library.");
        }
        try {
            return new Library(generation, true, productsOf(backend).library(driver.ordinal()));
        } catch (BackendUnavailableException missing) {
            return new Library(generation, false, String.valueOf(missing.getMessage()));
        }
    }

    private boolean isKernelChosen() {
        return OptionChoice.of(context, OPTION, "auto", "library", "kernel").equals("kernel");
    }
}
