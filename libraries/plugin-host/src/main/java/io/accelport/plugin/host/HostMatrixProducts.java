package io.accelport.plugin.host;

import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.MatrixProducts;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Matrix products through OpenBLAS, which is loaded on first use. */
final class HostMatrixProducts implements MatrixProducts {
    private final BackendContext context;
    private final Machine machine;
    private final HostStreams streams;
    private final Workers workers;
    private final HostAssertions assertions;
    private volatile @Nullable OpenBlas loaded;

    HostMatrixProducts(
            BackendContext context, Machine machine, HostStreams streams, Workers workers, HostAssertions assertions) {
        // A copy of the options that loading reads, since the original may lead to the predecessor.
        this.context = BackendContext.of(Map.of(
                "binding", context.option("binding").orElse(""),
                "blas_library", context.option("blas_library").orElse("")));
        this.machine = machine;
        this.streams = streams;
        this.workers = workers;
        this.assertions = assertions;
    }

    @Override
    public String library(int device) {
        return blas().name();
    }

    @Override
    public void gemm(int device, long stream, long handle, Gemm gemm, long a, long b, long c) {
        OpenBlas blas = blas();
        Product product = new Product(blas, gemm, a, b, c, workers.cores());
        Launch.Call call = new Launch.Call(device, "gemm", product, product.shape(), new ArgumentValues());
        blas.retain();
        try {
            streams.submit(
                    device, stream, "gemm", new Product.Queued(blas, new Launch(machine, workers, assertions, call)));
        } catch (RuntimeException | Error e) {
            blas.release();
            throw e;
        }
    }

    private OpenBlas blas() {
        OpenBlas blas = loaded;
        return blas != null ? blas : load();
    }

    private synchronized OpenBlas load() {
        OpenBlas blas = loaded;
        if (blas == null) {
            if (!HostVirtualMemory.hasPluginSupport()) {
                throw new BackendUnavailableException("The host backend cannot call OpenBLAS without "
                        + "accelport-plugin-support. Add that jar and its dependencies, and install OpenBLAS.");
            }
            blas = OpenBlas.open(context);
            loaded = blas;
        }
        return blas;
    }

    /** Unbinds the library once the queued products have run. */
    void detach() {
        OpenBlas blas = loaded;
        if (blas != null) {
            blas.release();
        }
    }

    /** Unbinds the library, after this generation's threads have ended. */
    void close() {
        OpenBlas blas = loaded;
        if (blas != null) {
            blas.close();
        }
    }
}
