package io.accelport.spi.kernel;

import io.accelport.spi.Capability;
import io.accelport.spi.ElementType;

/**
 * Matrix products through the vendor's BLAS. The core checks each product against its buffers, and runs a kernel of its
 * own where the backend lacks this capability, the library is not installed, or the library lacks the element type.
 *
 * @since 0.2
 */
public interface MatrixProducts extends Capability {
    /**
     * Loads the library if need be, and returns its name and version, such as {@code OpenBLAS 0.3.21}. The core calls
     * the other methods for a device only after this one has returned, except {@link #destroyHandle}.
     *
     * @throws io.accelport.spi.BackendUnavailableException if the library is missing or unusable; the message says what
     *     to install
     */
    String library(int device);

    /** Tells whether the library multiplies matrices of this type on the device, with sums in single precision. */
    default boolean supports(int device, ElementType type) {
        return type == ElementType.FLOAT32;
    }

    /**
     * Tells whether the library can compute this product at these addresses. If not, the core's kernel does. The default
     * accepts every product.
     */
    default boolean accepts(int device, Gemm gemm, long a, long b, long c) {
        return true;
    }

    /**
     * Creates what the library needs to queue work on a stream. The core asks once for each stream, and the handle
     * passes to a successor in a handover. The default returns 0, for a library that needs no handle.
     */
    default long createHandle(int device, long stream) {
        return 0;
    }

    /** Destroys a handle other than 0, after its stream's work has finished and before the stream is destroyed. */
    default void destroyHandle(int device, long handle) {}

    /**
     * Queues a product of row-major matrices. Its sizes and its batch count are at least 1, and it has passed {@link
     * #supports} and {@link #accepts}. The addresses may be anywhere inside an allocation, and are aligned only to the element
     * type. Elements between the rows and the matrices of C must stay as they are, and with a beta of 0 the old contents
     * of C must not matter, even if they are NaN. Several threads may call at once, also for one stream.
     *
     * @param handle what {@link #createHandle} returned for the stream
     */
    void gemm(int device, long stream, long handle, Gemm gemm, long a, long b, long c);
}
