package io.accelport.spi.kernel;

import io.accelport.spi.Capability;
import java.util.Optional;

/** Loads and launches the user's own kernels. */
public interface Kernels extends Capability {
    /** The name of the kernel in {@link #selfTestImage}. */
    String SELF_TEST_KERNEL = "accelport_invert";

    /**
     * Loads or builds a module for the device.
     *
     * @throws io.accelport.spi.UnsupportedFeatureException if the backend does not take this form of image
     * @throws io.accelport.spi.BadArgumentException if the image is faulty; the message has the compiler's log, if any
     */
    long loadModule(int device, KernelImage image);

    /** Unloads a module whose kernels were all released. The core has waited for their launches. */
    void unloadModule(int device, long module);

    /**
     * Finds a kernel. The core asks once for each name in a module.
     *
     * @throws io.accelport.spi.BadArgumentException if the module has none of that name
     */
    long findKernel(int device, long module, String name);

    /** Releases a kernel before its module is unloaded. The default suits a driver where unloading does that. */
    default void releaseKernel(int device, long kernel) {}

    /**
     * Queues a kernel. The arguments are valid only during the call. Several threads may launch one kernel at once.
     *
     * @throws io.accelport.spi.BadArgumentException if the shape has a part that this backend cannot honour
     */
    void launch(int device, long stream, long kernel, LaunchShape shape, KernelArguments arguments);

    /**
     * Returns a module for self-tests, where the plugin can ship one. Its kernel {@value #SELF_TEST_KERNEL} takes an
     * address and a 64-bit count, and inverts that many bytes under any shape that extends along x alone.
     */
    default Optional<KernelImage> selfTestImage() {
        return Optional.empty();
    }
}
