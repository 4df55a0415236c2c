package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.LazyLibrary;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ElementType;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.LibraryHandles;
import io.accelport.spi.kernel.MatrixProducts;
import java.util.Set;
import java.util.stream.Stream;

/** Matrix products and library handles of cuBLAS or hipBLAS, which is loaded for the first of either. */
public abstract class GpuBlas implements MatrixProducts, LibraryHandles {
    /** The backend's option that names the library's file. */
    public static final String OPTION = "blas_library";

    /**
     * A handle has one workspace, so calls with it must not overlap. The locks belong to the class because two plugins use
     * the same handles during a handover.
     */
    private static final Object[] LOCKS =
            Stream.generate(Object::new).limit(251).toArray();

    private final String name;
    private final LazyLibrary<? extends BlasCalls> library;
    private final CallChecks checks;
    private final Numbers numbers;

    /** The numbers in which the two libraries differ. */
    public record Numbers(int plain, int transposed, int singlePrecisionSums, int defaultAlgorithm) {}

    /**
     * Wraps a library.
     *
     * @param name its name among the {@link #libraries}
     */
    protected GpuBlas(String name, LazyLibrary<? extends BlasCalls> library, CallChecks checks, Numbers numbers) {
        this.name = name;
        this.library = library;
        this.checks = checks;
        this.numbers = numbers;
    }

    @Override
    public final Set<String> libraries() {
        return Set.of(name);
    }

    @Override
    public final long createHandle(int device, long stream, String wanted) {
        requireKnown(wanted);
        return create(device, stream);
    }

    /** A handle for the core's own products is never the user's, who may change the modes of theirs. */
    @Override
    public long createHandle(int device, long stream) {
        return create(device, stream);
    }

    private long create(int device, long stream) {
        BlasCalls calls = library.get();
        long handle = checks.longFrom(device, "create", calls::create);
        int status = calls.setStream(handle, stream);
        if (status != 0) {
            calls.destroy(handle);
        }
        checks.check(status, device, "setStream");
        return handle;
    }

    @Override
    public final void destroyHandle(int device, String wanted, long handle) {
        requireKnown(wanted);
        destroyHandle(device, handle);
    }

    @Override
    public final void destroyHandle(int device, long handle) {
        checks.check(library.get().destroy(handle), device, "destroy");
    }

    private void requireKnown(String wanted) {
        if (!wanted.equals(name)) {
            throw new BadArgumentException("This backend has handles for " + name + ", not for '" + wanted + "'.");
        }
    }

    /** A row-major matrix is the column-major one transposed, so the library computes C' = B' * A'. */
    @Override
    public final void gemm(int device, long stream, long handle, Gemm gemm, long a, long b, long c) {
        BlasCalls calls = library.get();
        int type = gemm.type() == ElementType.FLOAT32
                ? BlasCalls.FLOAT32
                : gemm.type() == ElementType.FLOAT16 ? BlasCalls.FLOAT16 : BlasCalls.BFLOAT16;
        int onA = gemm.a().isTransposed() ? numbers.transposed : numbers.plain;
        int onB = gemm.b().isTransposed() ? numbers.transposed : numbers.plain;
        boolean single = gemm.batchCount() == 1;
        int status;
        try (Scratch scratch = Scratch.open()) {
            long alpha = scratch.word();
            long beta = scratch.word();
            scratch.putInt(alpha, Float.floatToRawIntBits(gemm.alpha()));
            scratch.putInt(beta, Float.floatToRawIntBits(gemm.beta()));
            synchronized (LOCKS[Math.floorMod(handle, LOCKS.length)]) {
                status = single
                        ? calls.gemm(
                                handle,
                                onB,
                                onA,
                                gemm.n(),
                                gemm.m(),
                                gemm.k(),
                                alpha,
                                b,
                                type,
                                gemm.b().leadingDimension(),
                                a,
                                type,
                                gemm.a().leadingDimension(),
                                beta,
                                c,
                                type,
                                gemm.c().leadingDimension(),
                                numbers.singlePrecisionSums,
                                numbers.defaultAlgorithm)
                        : calls.gemmBatch(
                                handle,
                                onB,
                                onA,
                                gemm.n(),
                                gemm.m(),
                                gemm.k(),
                                alpha,
                                b,
                                type,
                                gemm.b().leadingDimension(),
                                gemm.b().stride(),
                                a,
                                type,
                                gemm.a().leadingDimension(),
                                gemm.a().stride(),
                                beta,
                                c,
                                type,
                                gemm.c().leadingDimension(),
                                gemm.c().stride(),
                                gemm.batchCount(),
                                numbers.singlePrecisionSums,
                                numbers.defaultAlgorithm);
            }
        }
        checks.check(status, device, single ? "gemm" : "gemmBatch");
    }
}
