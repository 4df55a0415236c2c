package io.accelport.spi.kernel;

import io.accelport.spi.Capability;
import java.util.Optional;

/**
 * Compiles source to a binary that {@link Kernels#loadModule} takes. With this capability the core keeps each binary on
 * disk, and loads it in place of the source. Both methods are called without a binding, from any thread, with an image of
 * the form {@link KernelImage.Form#SOURCE} or {@link KernelImage.Form#PORTABLE}.
 *
 * @since 0.2
 */
public interface KernelCompiler extends Capability {
    /**
     * Returns a text, of any length, that differs whenever the binary may: it covers the source, the options, the device's
     * architecture and the compiler's release. It is empty for a build that must not be kept, such as one that reads other
     * files.
     *
     * @throws io.accelport.spi.UnsupportedFeatureException if the compiler is missing; the message says what to install
     */
    Optional<String> cacheKey(int device, KernelImage image);

    /**
     * Compiles for the device. Kernels from the binary must behave, and report their parameters, as if the source had
     * been loaded.
     *
     * @throws io.accelport.spi.BadArgumentException if the source is faulty; the message has the compiler's log
     */
    byte[] compile(int device, KernelImage image);
}
