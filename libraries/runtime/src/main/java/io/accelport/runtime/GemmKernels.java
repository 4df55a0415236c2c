package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DriverResources.Resource;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.spi.ElementType;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.Gemm.Operand;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;

/** The kernels that multiply matrices on one device where no library does. They stay loaded until the backend closes. */
final class GemmKernels {
    /** Keeps a launch below the 2^32 threads that HIP and some OpenCL devices allow. */
    private static final int MOST_TILES = 1 << 22;

    private final DeviceContext context;
    private final ReentrantLock loading = new ReentrantLock();
    private final Map<ElementType, Long> kernels = new ConcurrentHashMap<>();

    GemmKernels(DeviceContext context) {
        this.context = context;
    }

    String name(String whyNoLibrary) {
        kernel(ElementType.FLOAT32, whyNoLibrary);
        return "Java kernel";
    }

    void queue(DriverStream stream, Gemm gemm, long a, long b, long c, String whyNoLibrary) {
        long kernel = kernel(gemm.type(), whyNoLibrary);
        ArgumentList arguments = argumentsOf(gemm, a, b, c);
        int fixed = arguments.count();
        long tiles = ((gemm.m() - 1L) / JavaGemm.TILE_ROWS + 1)
                * ((gemm.n() - 1L) / JavaGemm.TILE_COLUMNS + 1)
                * gemm.batchCount();
        for (long first = 0; first < tiles; first += MOST_TILES) {
            arguments.truncate(fixed);
            arguments.add(Kind.INT64, first, 0, null);
            LaunchShape shape = LaunchShape.grid((int) Math.min(MOST_TILES, tiles - first));
            context.driver().launch(stream.handle(), kernel, shape, arguments);
        }
    }

    private static ArgumentList argumentsOf(Gemm gemm, long a, long b, long c) {
        ArgumentList arguments = new ArgumentList();
        arguments.add(Kind.INT32, gemm.m(), 0, null);
        arguments.add(Kind.INT32, gemm.n(), 0, null);
        arguments.add(Kind.INT32, gemm.k(), 0, null);
        arguments.add(Kind.FLOAT32, Float.floatToRawIntBits(gemm.alpha()), 0, null);
        arguments.add(Kind.FLOAT32, Float.floatToRawIntBits(gemm.beta()), 0, null);
        addFactor(arguments, gemm.a(), a, !gemm.a().isTransposed());
        addFactor(arguments, gemm.b(), b, gemm.b().isTransposed());
        arguments.add(Kind.ADDRESS, c, gemm.c().bytes(), null);
        arguments.add(Kind.INT64, gemm.c().leadingDimension(), 0, null);
        arguments.add(Kind.INT64, gemm.c().stride(), 0, null);
        return arguments;
    }

    private static void addFactor(ArgumentList arguments, Operand matrix, long address, boolean termsAreAdjacent) {
        arguments.add(Kind.ADDRESS, matrix.bytes() == 0 ? 0 : address, matrix.bytes(), null);
        arguments.add(Kind.INT64, termsAreAdjacent ? matrix.leadingDimension() : 1, 0, null);
        arguments.add(Kind.INT64, termsAreAdjacent ? 1 : matrix.leadingDimension(), 0, null);
        arguments.add(Kind.INT64, matrix.stride(), 0, null);
    }

    private long kernel(ElementType type, String whyNoLibrary) {
        Long known = kernels.get(type);
        if (known != null) {
            return known;
        }
        loading.lock();
        try {
            if (!kernels.containsKey(type)) {
                kernels.put(type, load(KernelImage.ofJava(Map.of("gemm", new JavaGemm(type)))));
            }
            return kernel(type, whyNoLibrary);
        } catch (UnsupportedFeatureException noKernel) {
            throw new UnsupportedFeatureException(context.driver().id() + " cannot multiply matrices. " + whyNoLibrary
                    + " Accelport's own kernel cannot run there either: " + noKernel.getMessage());
        } finally {
            loading.unlock();
        }
    }

    private long load(KernelImage image) {
        int device = context.driver().ordinal();
        Resource module = context.resources()
                .create(
                        backend -> backend.kernels().loadModule(device, image),
                        (backend, handle) -> backend.kernels().unloadModule(device, handle));
        return context.resources()
                .create(
                        backend -> backend.kernels().findKernel(device, module.handle(), "gemm"),
                        (backend, handle) -> backend.kernels().releaseKernel(device, handle))
                .handle();
    }
}
