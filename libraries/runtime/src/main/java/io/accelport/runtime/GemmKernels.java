package io.accelport.runtime;

import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DeviceDriver;
import io.accelport.runtime.internal.driver.DriverResources.Resource;
import io.accelport.runtime.internal.driver.DriverStream;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.DeviceKind;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.ElementType;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.Gemm.Operand;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.KernelImage.Form;
import io.accelport.spi.kernel.LaunchShape;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;

/** The kernels that multiply matrices on one device where no library does. They stay loaded until the backend closes. */
final class GemmKernels {
    private static final String NAME = "gemm";

    /** Keeps a launch below the 2^32 threads that HIP and some OpenCL devices allow. */
    private static final int MOST_TILES = 1 << 22;

    /** The threads along each side of a block on a GPU, each of which computes 4 by 4 elements. */
    private static final int BEST_SIDE = 16;

    /** A CPU's one thread computes a whole tile, whose sides are multiples of the panel's in {@code gemm.cl}. */
    private static final Tile CPU_TILE = new Tile(96, 128, 1);

    private static final Tile JAVA_TILE = new Tile(JavaGemm.TILE_ROWS, JavaGemm.TILE_COLUMNS, 1);

    private record Tile(int rows, int columns, int side) {}

    private record Loaded(long kernel, Form form, Tile tile) {}

    private final DeviceContext context;
    private final ReentrantLock loading = new ReentrantLock();
    private final Map<ElementType, Loaded> kernels = new ConcurrentHashMap<>();

    GemmKernels(DeviceContext context) {
        this.context = context;
    }

    String name(ElementType type, String whyNoLibrary) {
        return kernel(type, whyNoLibrary).form == Form.JAVA ? "Java kernel" : "portable kernel";
    }

    void queue(DriverStream stream, Gemm gemm, long a, long b, long c, String whyNoLibrary) {
        Loaded loaded = kernel(gemm.type(), whyNoLibrary);
        Tile tile = loaded.tile;
        ArgumentList arguments = argumentsOf(gemm, a, b, c);
        int fixed = arguments.count();
        long tiles = ((gemm.m() - 1L) / tile.rows + 1) * ((gemm.n() - 1L) / tile.columns + 1) * gemm.batchCount();
        for (long first = 0; first < tiles; first += MOST_TILES) {
            arguments.truncate(fixed);
            arguments.add(Kind.INT64, first, 0, null);
            LaunchShape shape =
                    LaunchShape.grid((int) Math.min(MOST_TILES, tiles - first)).withBlock(tile.side * tile.side);
            context.driver().launch(stream.handle(), loaded.kernel, shape, arguments);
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

    private Loaded kernel(ElementType type, String whyNoLibrary) {
        Loaded known = kernels.get(type);
        if (known != null) {
            return known;
        }
        loading.lock();
        try {
            if (!kernels.containsKey(type)) {
                kernels.put(type, load(type, firstSide()));
            }
            return kernel(type, whyNoLibrary);
        } catch (UnsupportedFeatureException | BackendUnavailableException noKernel) {
            throw new UnsupportedFeatureException(context.driver().id() + " cannot multiply " + type + " matrices. "
                    + whyNoLibrary + " Accelport's own kernel cannot run there either: " + noKernel.getMessage());
        } finally {
            loading.unlock();
        }
    }

    private int firstSide() {
        DeviceDriver driver = context.driver();
        DeviceProperties properties = driver.ask(backend -> backend.devices().properties(driver.ordinal()));
        return properties.kind().equals(Optional.of(DeviceKind.CPU)) ? 1 : BEST_SIDE;
    }

    /** Tries smaller blocks until the device can run one: its limit depends on the compiled kernel. */
    private Loaded load(ElementType type, int side) {
        Tile tile = side == 1 ? CPU_TILE : new Tile(4 * side, 4 * side, side);
        ImageChoice.Loaded module = new ImageChoice(context, image(type, tile)).load();
        int device = context.driver().ordinal();
        Resource kernel = context.resources()
                .create(
                        backend -> backend.kernels()
                                .findKernel(device, module.module().handle(), NAME),
                        (backend, handle) -> backend.kernels().releaseKernel(device, handle));
        if (module.form() == Form.JAVA) {
            return new Loaded(kernel.handle(), Form.JAVA, JAVA_TILE);
        }
        OptionalInt limit =
                context.driver().call(backend -> backend.kernels().maxBlockThreads(device, kernel.handle()));
        if (side <= 2 || side * side <= limit.orElse(Integer.MAX_VALUE)) {
            return new Loaded(kernel.handle(), module.form(), tile);
        }
        kernel.destroy();
        module.module().destroy();
        return load(type, side / 2);
    }

    private static KernelImage image(ElementType type, Tile tile) {
        return KernelImage.ofPortable(source())
                .withFileName("gemm.cl")
                .withConstant(
                        "TYPE",
                        List.of(ElementType.FLOAT32, ElementType.FLOAT16, ElementType.BFLOAT16)
                                .indexOf(type))
                .withConstant("SIDE", tile.side)
                .withConstant("TILE_ROWS", tile.rows)
                .withConstant("TILE_COLUMNS", tile.columns)
                .or(KernelImage.ofJava(Map.of(NAME, new JavaGemm(type))));
    }

    private static String source() {
        try (InputStream text = GemmKernels.class.getResourceAsStream("gemm.cl")) {
            return new String(Objects.requireNonNull(text, "gemm.cl").readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
