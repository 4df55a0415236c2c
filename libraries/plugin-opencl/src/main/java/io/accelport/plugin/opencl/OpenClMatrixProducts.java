package io.accelport.plugin.opencl;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.LibrarySearch;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.LazyLibrary;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.DeviceKind;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.MatrixProducts;
import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Single-precision products through CLBlast, whose half-precision ones also sum in half precision. CLBlast takes buffer
 * objects, which OpenCL makes only over a whole allocation of shared virtual memory, so matrices are passed as offsets.
 */
final class OpenClMatrixProducts implements MatrixProducts {
    private static final long CL_MEM_USE_HOST_PTR = 1 << 3;

    /**
     * From a size that depends on the device, CLBlast's batched routine takes a path that drops the offset and the stride
     * of a dense matrix. Below this many multiplications it takes the other one.
     */
    private static final double SMALL_PRODUCT = 64 * 64 * 64;

    /** From this many multiplications, each product of a batch is worth a call of its own. */
    private static final double LARGE_PRODUCT = 256 * 256 * 256;

    private final DriverSession session;
    private final OpenClApi api;
    private final DriverErrors errors;
    private final OpenClDevices devices;
    private final OpenClStreams streams;
    private final OpenClMemory memory;
    private final LazyLibrary<ClBlastApi> library;
    private final AtomicBoolean used;
    private final Set<Program> built = ConcurrentHashMap.newKeySet();

    private record Program(int device, boolean batched) {}

    private record Matrix(long buffer, long offset) {}

    OpenClMatrixProducts(
            DriverSession session,
            OpenClApi api,
            DriverErrors errors,
            OpenClDevices devices,
            OpenClStreams streams,
            OpenClMemory memory) {
        this.session = session;
        this.api = api;
        this.errors = errors;
        this.devices = devices;
        this.streams = streams;
        this.memory = memory;
        library = new LazyLibrary<>(
                session,
                "blas_library",
                OpenClMatrixProducts::search,
                opened -> opened.bind(MethodHandles.lookup(), ClBlastApi.class));
        used = session.shared("clblastUsed", AtomicBoolean::new);
        // CLBlast's programs would keep the contexts alive until the process ends.
        session.onLastClose(() -> {
            if (used.get()) {
                library.get().clearCache();
            }
        });
    }

    private static LibrarySearch search() {
        return LibrarySearch.of(OpenClProvider.TYPE, "CLBlast")
                .linux("libclblast.so.1", "libclblast.so")
                .windows("clblast.dll")
                .home("CONDA_PREFIX", "lib", "Library/bin")
                .remedy("Install CLBlast (Debian and Ubuntu: libclblast1; conda-forge: clblast).");
    }

    @Override
    public String library(int device) {
        boolean demanded = session.context().option("gemm").orElse("").strip().equalsIgnoreCase("library");
        if (!demanded && devices.properties(device).kind().equals(Optional.of(DeviceKind.CPU))) {
            throw new BackendUnavailableException(
                    "CLBlast is left for GPUs, because on a CPU it is slower than the kernel. To use it anyway, install it "
                            + "(Debian and Ubuntu: libclblast1) and set ACCELPORT_OPENCL_GEMM=library.");
        }
        library.get();
        return "CLBlast";
    }

    @Override
    public boolean accepts(int device, Gemm gemm, long a, long b, long c) {
        double size = multiplications(gemm);
        return (gemm.batchCount() == 1 || size < SMALL_PRODUCT || size >= LARGE_PRODUCT)
                && isReachable(a, gemm.a())
                && isReachable(b, gemm.b())
                && isReachable(c, gemm.c());
    }

    private static double multiplications(Gemm gemm) {
        return (double) gemm.m() * gemm.n() * gemm.k();
    }

    /** Borrowed memory has no known allocation, and CLBlast's kernels index with an {@code int}. */
    private boolean isReachable(long address, Gemm.Operand matrix) {
        Map.Entry<Long, Long> allocation = memory.allocationAround(address, matrix.bytes());
        return allocation != null && (address - allocation.getKey() + matrix.bytes()) / Float.BYTES < Integer.MAX_VALUE;
    }

    @Override
    public void gemm(int device, long stream, long handle, Gemm gemm, long a, long b, long c) {
        Map<Long, Long> buffers = new HashMap<>();
        try {
            Matrix left = wrap(device, a, buffers);
            Matrix right = wrap(device, b, buffers);
            Matrix result = wrap(device, c, buffers);
            boolean batched = gemm.batchCount() > 1 && multiplications(gemm) < SMALL_PRODUCT;
            build(new Program(device, batched), stream, result);
            for (int next = 0; next < (batched ? 1 : gemm.batchCount()); next++) {
                int index = next;
                streams.submit(
                        device,
                        stream,
                        batched ? "CLBlastSgemmStridedBatched" : "CLBlastSgemm",
                        (scratch, event) -> batched
                                ? multiplyAll(gemm, left, right, result, scratch.word(stream), event)
                                : multiplyOne(gemm, index, left, right, result, scratch.word(stream), event));
            }
        } finally {
            // The queued commands hold references of their own.
            buffers.values().forEach(api::clReleaseMemObject);
        }
    }

    private Matrix wrap(int device, long address, Map<Long, Long> buffers) {
        Map.Entry<Long, Long> allocation = Objects.requireNonNull(memory.allocationAround(address, 1), "allocation");
        long buffer = buffers.computeIfAbsent(allocation.getKey(), start -> {
            try (Scratch scratch = Scratch.open()) {
                long status = scratch.word();
                long flags = OpenClApi.CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR;
                long created = api.clCreateBuffer(devices.context(device), flags, allocation.getValue(), start, status);
                errors.check(scratch.getInt(status), device, "clCreateBuffer");
                return created;
            }
        });
        return new Matrix(buffer, (address - allocation.getKey()) / Float.BYTES);
    }

    /**
     * CLBlast compiles before it checks the sizes, so an empty product only compiles. That keeps the compiler away from
     * the JVM's signal handlers, and from the stream's lock.
     */
    private void build(Program program, long stream, Matrix any) {
        if (built.contains(program)) {
            return;
        }
        used.set(true);
        Gemm empty = Gemm.of(0, 0, 0);
        try (Scratch scratch = Scratch.open()) {
            long queue = scratch.word(stream);
            int status = session.signals()
                    .call(() -> program.batched
                            ? multiplyAll(empty, any, any, any, queue, 0)
                            : multiplyOne(empty, 0, any, any, any, queue, 0));
            if (status != ClBlastApi.INVALID_DIMENSION) {
                errors.check(status, program.device, "building CLBlast's kernels");
            }
        }
        built.add(program);
    }

    private int multiplyOne(Gemm gemm, int index, Matrix a, Matrix b, Matrix c, long queue, long event) {
        return library.get()
                .sgemm(
                        ClBlastApi.ROW_MAJOR,
                        transposition(gemm.a()),
                        transposition(gemm.b()),
                        gemm.m(),
                        gemm.n(),
                        gemm.k(),
                        gemm.alpha(),
                        a.buffer,
                        a.offset + index * gemm.a().stride(),
                        gemm.a().leadingDimension(),
                        b.buffer,
                        b.offset + index * gemm.b().stride(),
                        gemm.b().leadingDimension(),
                        gemm.beta(),
                        c.buffer,
                        c.offset + index * gemm.c().stride(),
                        gemm.c().leadingDimension(),
                        queue,
                        event);
    }

    private int multiplyAll(Gemm gemm, Matrix a, Matrix b, Matrix c, long queue, long event) {
        return library.get()
                .sgemmStridedBatched(
                        ClBlastApi.ROW_MAJOR,
                        transposition(gemm.a()),
                        transposition(gemm.b()),
                        gemm.m(),
                        gemm.n(),
                        gemm.k(),
                        gemm.alpha(),
                        a.buffer,
                        a.offset,
                        gemm.a().leadingDimension(),
                        gemm.a().stride(),
                        b.buffer,
                        b.offset,
                        gemm.b().leadingDimension(),
                        gemm.b().stride(),
                        gemm.beta(),
                        c.buffer,
                        c.offset,
                        gemm.c().leadingDimension(),
                        gemm.c().stride(),
                        gemm.batchCount(),
                        queue,
                        event);
    }

    private static int transposition(Gemm.Operand matrix) {
        return matrix.isTransposed() ? ClBlastApi.TRANSPOSED : ClBlastApi.AS_STORED;
    }
}
