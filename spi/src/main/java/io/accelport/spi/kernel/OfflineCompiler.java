package io.accelport.spi.kernel;

import io.accelport.spi.BackendContext;

/**
 * Compiles kernels with neither a device nor its driver. A {@link io.accelport.spi.BackendProvider} that also implements
 * this interface serves {@code accelport compile}.
 *
 * @since 0.2
 */
public interface OfflineCompiler {
    /**
     * Compiles portable source, or source in the backend's own language, to a binary for an architecture such as {@code
     * sm_90}.
     *
     * @throws io.accelport.spi.BadArgumentException if the source is faulty or the architecture unknown; the message has
     *     the compiler's log
     * @throws io.accelport.spi.BackendUnavailableException if the compiler is missing; the message says what to install
     */
    byte[] compile(BackendContext context, KernelImage image, String architecture);
}
