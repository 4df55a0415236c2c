package io.accelport.spi.kernel;

import io.accelport.spi.Capability;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** Loads and launches the user's own kernels. */
public interface Kernels extends Capability {
    /** The name of the kernel in {@link #selfTestImage}. */
    String SELF_TEST_KERNEL = "accelport_invert";

    /**
     * Returns the forms of image that the device takes. It is asked without a binding, and must not open the device. The
     * core passes {@link KernelImage.Form#PORTABLE} only to a plugin that lists it. The default is the form of the
     * {@link #selfTestImage}, or else a binary.
     *
     * @since 0.2
     */
    default Set<KernelImage.Form> forms(int device) {
        return Set.of(selfTestImage().map(KernelImage::form).orElse(KernelImage.Form.BINARY));
    }

    /**
     * Tells whether {@link #launch} understands {@link KernelArguments.Kind#STRUCTURE}.
     *
     * @since 0.2
     */
    default boolean takesStructures() {
        return false;
    }

    /**
     * Loads or builds a module for the device. The core passes one form of the user's image at a time.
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

    /**
     * Returns a kernel's parameters, if the driver, the image or the compiler tells them. The core asks once, and checks
     * every launch against the answer. There is one for each argument of a launch: the two for assertions count, and a
     * pointer that receives the launch's shared memory does not.
     *
     * @since 0.2
     */
    default Optional<List<KernelParameter>> parameters(int device, long kernel) {
        return Optional.empty();
    }

    /**
     * Returns the most threads that a block of this kernel can have, if the driver tells. That can be below the device's
     * limit. The core asks once, and refuses a larger block.
     *
     * @since 0.2
     */
    default OptionalInt maxBlockThreads(int device, long kernel) {
        return OptionalInt.empty();
    }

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
