package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.InvertArguments;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;

/** The plugin's own kernel that inverts bytes, loaded on device 0 until the rule ends. */
final class SelfTestKernel {
    static final LaunchShape ONE_BLOCK = LaunchShape.grid(1);

    final Kernels kernels;
    final long module;
    final long handle;

    SelfTestKernel(Rig rig) {
        kernels = rig.capability(Kernels.class);
        KernelImage image = image(kernels);
        Bench device = rig.device();
        long loaded = kernels.loadModule(0, image);
        device.session().atEnd(() -> kernels.unloadModule(0, loaded));
        long found = kernels.findKernel(0, loaded, Kernels.SELF_TEST_KERNEL);
        device.session().atEnd(() -> kernels.releaseKernel(0, found));
        module = loaded;
        handle = found;
    }

    static KernelImage image(Kernels kernels) {
        return kernels.selfTestImage().orElseThrow(() -> Inapplicable.here("The plugin ships no self-test kernel."));
    }

    static boolean isShipped(Rig rig) {
        return rig.session().has(Kernels.class)
                && rig.capability(Kernels.class).selfTestImage().isPresent();
    }

    void invert(long stream, LaunchShape shape, long address, long count) {
        launch(stream, shape, new InvertArguments(address, count));
    }

    void launch(long stream, LaunchShape shape, InvertArguments arguments) {
        kernels.launch(0, stream, handle, shape, arguments);
    }
}
