package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;

/** A kernel from portable source, loaded on device 0 until the rule ends. */
final class PortableKernel {
    final Kernels kernels;
    final long handle;
    private final Bench device;

    PortableKernel(Rig rig, KernelImage image, String name) {
        kernels = compiler(rig);
        device = rig.device();
        long module = kernels.loadModule(0, image);
        device.session().atEnd(() -> kernels.unloadModule(0, module));
        handle = kernels.findKernel(0, module, name);
        device.session().atEnd(() -> kernels.releaseKernel(0, handle));
    }

    static Kernels compiler(Rig rig) {
        Kernels kernels = rig.capability(Kernels.class);
        if (!kernels.forms(0).contains(KernelImage.Form.PORTABLE)) {
            throw new Inapplicable("The device takes no portable source.");
        }
        rig.askForMoreTime();
        // Opens the device.
        rig.device();
        return kernels;
    }

    void run(LaunchShape shape, KernelArguments arguments) {
        kernels.launch(0, device.defaultStream(), handle, shape, arguments);
        device.settle();
    }
}
