package io.accelport.plugin.host;

import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.LibrarySearch;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.Symbol;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.kernel.Gemm;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The bound library. Queued products outlive a generation, so the last user closes it. The rule of {@link WorkerClasses}
 * applies to all but {@link #open}.
 */
final class OpenBlas {
    private static final int ROW_MAJOR = 101;
    private static final int AS_STORED = 111;
    private static final int TRANSPOSED = 112;
    private static final int PTHREADS_BUILD = 1;

    /**
     * OpenBLAS's thread count belongs to the process, and all that copies of this class share is the JDK. So the number of
     * running products and the count to restore are system properties, and their lock is the interned key.
     */
    private static final String RUNNING = "io.accelport.openblas.running";

    private static final String THREADS_BEFORE = "io.accelport.openblas.threads";

    interface Api {
        @Symbol("cblas_sgemm")
        void sgemm(
                int order,
                int transposeA,
                int transposeB,
                int m,
                int n,
                int k,
                float alpha,
                long a,
                int lda,
                long b,
                int ldb,
                float beta,
                long c,
                int ldc);

        @Symbol("cblas_sgemv")
        void sgemv(
                int order,
                int transpose,
                int rows,
                int columns,
                float alpha,
                long a,
                int lda,
                long x,
                int stepX,
                float beta,
                long y,
                int stepY);

        @Symbol("openblas_get_config")
        String config();

        @Symbol("openblas_get_parallel")
        int threading();

        @Symbol("openblas_get_num_threads")
        int threads();

        @Symbol("openblas_set_num_threads")
        void setThreads(int count);
    }

    private final DriverLibrary library;
    private final Api api;
    private final String name;
    private final boolean splittable;
    private final AtomicInteger users = new AtomicInteger(1);

    private OpenBlas(DriverLibrary library) {
        this.library = library;
        api = library.bind(MethodHandles.lookup(), Api.class);
        String config = api.config();
        if (config.contains("USE64BITINT")) {
            throw new BackendUnavailableException(library.location()
                    + " is an OpenBLAS with 64-bit integers. Install the usual build, or set "
                    + "ACCELPORT_HOST_BLAS_LIBRARY to its file.");
        }
        name = config.replaceFirst("^(OpenBLAS \\S+).*", "$1");
        splittable = api.threading() == PTHREADS_BUILD;
        linkEveryFunction();
    }

    static OpenBlas open(BackendContext context) {
        DriverLibrary library = LibrarySearch.of("host", "OpenBLAS")
                .option("blas_library")
                .linux("libopenblas.so.0", "libopenblasp.so.0")
                .macOs("libopenblas.0.dylib")
                .windows("libopenblas.dll", "openblas.dll")
                .home("CONDA_PREFIX", "lib", "Library/bin")
                .folders("/opt/OpenBLAS/lib", "/opt/homebrew/opt/openblas/lib", "/usr/local/opt/openblas/lib")
                .remedy("Install OpenBLAS (Debian and Ubuntu: libopenblas0-pthread; conda-forge: libopenblas).")
                .keepLoaded()
                .open(context);
        try {
            return new OpenBlas(library);
        } catch (RuntimeException | Error e) {
            library.close();
            throw e;
        }
    }

    /** A function's first call loads classes, which a detached generation may no longer do. */
    private void linkEveryFunction() {
        try (Scratch scratch = Scratch.open()) {
            long zero = scratch.word();
            long result = scratch.word();
            api.sgemm(ROW_MAJOR, AS_STORED, AS_STORED, 1, 1, 1, 1, zero, 1, zero, 1, 0, result, 1);
            api.sgemv(ROW_MAJOR, AS_STORED, 1, 1, 1, zero, 1, zero, 1, 0, result, 1);
        }
        synchronized (RUNNING) {
            api.setThreads(api.threads());
        }
    }

    String name() {
        return name;
    }

    /** Tells whether several threads may call at once, each on one core. Other builds get one whole product at a time. */
    boolean isSplittable() {
        return splittable;
    }

    /**
     * Keeps OpenBLAS's own threads out of the calls until {@link #restoreThreads}. They spin after each product, and so
     * would take the cores from the kernel that comes next; and they cannot share out a batch of small products.
     */
    void useCallingThreadsOnly() {
        synchronized (RUNNING) {
            System.setProperty(RUNNING, Integer.toString(Integer.getInteger(RUNNING, 0) + 1));
            int threads = api.threads();
            if (threads > 1) {
                System.setProperty(THREADS_BEFORE, Integer.toString(threads));
                api.setThreads(1);
            }
        }
    }

    /** Gives other users of the library their count back, once no backend in the process runs a product. */
    void restoreThreads() {
        synchronized (RUNNING) {
            int running = Integer.getInteger(RUNNING, 1) - 1;
            if (running > 0) {
                System.setProperty(RUNNING, Integer.toString(running));
                return;
            }
            System.clearProperty(RUNNING);
            String before = System.clearProperty(THREADS_BEFORE);
            if (before != null) {
                api.setThreads(Integer.parseInt(before));
            }
        }
    }

    /** Computes {@code rows} by {@code columns} elements of one result. The addresses are those of that part. */
    void multiply(Gemm gemm, int rows, int columns, long a, long b, long c) {
        boolean transposeA = gemm.a().isTransposed();
        boolean transposeB = gemm.b().isTransposed();
        int lda = gemm.a().leadingDimension();
        int ldb = gemm.b().leadingDimension();
        int ldc = gemm.c().leadingDimension();
        // GEMM would first copy the whole matrix, for a single use of each element.
        if (gemm.n() == 1 && ldc == 1) {
            multiplyVector(gemm, rows, transposeA, a, lda, b, transposeB ? 1 : ldb, c);
        } else if (gemm.m() == 1) {
            multiplyVector(gemm, columns, !transposeB, b, ldb, a, transposeA ? lda : 1, c);
        } else {
            api.sgemm(
                    ROW_MAJOR,
                    transposeA ? TRANSPOSED : AS_STORED,
                    transposeB ? TRANSPOSED : AS_STORED,
                    rows,
                    columns,
                    gemm.k(),
                    gemm.alpha(),
                    a,
                    lda,
                    b,
                    ldb,
                    gemm.beta(),
                    c,
                    ldc);
        }
    }

    private void multiplyVector(
            Gemm gemm, int results, boolean transpose, long matrix, int leading, long vector, int step, long target) {
        api.sgemv(
                ROW_MAJOR,
                transpose ? TRANSPOSED : AS_STORED,
                transpose ? gemm.k() : results,
                transpose ? results : gemm.k(),
                gemm.alpha(),
                matrix,
                leading,
                vector,
                step,
                gemm.beta(),
                target,
                1);
    }

    void retain() {
        users.incrementAndGet();
    }

    void release() {
        if (users.decrementAndGet() == 0) {
            library.close();
        }
    }

    /** For when no work is left to run, although a lost device has skipped some. */
    void close() {
        library.close();
    }
}
