package io.accelport.plugin.bang;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.ArgumentPacking;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.ModuleImages;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DriverException;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;

/** Kernels from a fat binary. The grid counts tasks, and the shape's clusters choose a union task. */
final class BangKernels implements Kernels {
    private static final int BLOCK_CLASS = 1;
    private static final int UNION_CLASS_PER_CLUSTER = 4;
    private static final int MOST_CLUSTERS = 16;

    private final CndrvApi api;
    private final CallChecks checks;
    private final ModuleImages images;

    BangKernels(DriverSession session, CndrvApi api, CallChecks checks) {
        this.api = api;
        this.checks = checks;
        images = new ModuleImages(session);
    }

    @Override
    public long loadModule(int device, KernelImage image) {
        return images.load(
                image.binary(),
                (address, length) -> checks.moduleFrom(
                        device, "cnModuleLoadFatBinary", out -> api.cnModuleLoadFatBinary(address, out)));
    }

    @Override
    public void unloadModule(int device, long module) {
        images.unload(module, () -> checks.check(api.cnModuleUnload(module), device, "cnModuleUnload"));
    }

    @Override
    public long findKernel(int device, long module, String name) {
        return checks.kernelFrom(
                device, "cnModuleGetKernel", name, (text, out) -> api.cnModuleGetKernel(module, text, out));
    }

    @Override
    public boolean takesStructures() {
        return true;
    }

    @Override
    public void launch(int device, long stream, long kernel, LaunchShape shape, KernelArguments arguments) {
        int kernelClass = kernelClass(shape);
        try (Scratch scratch = Scratch.open()) {
            long pointers = ArgumentPacking.pointers(scratch, arguments);
            int status = api.cnInvokeKernel(
                    kernel, shape.gridX(), shape.gridY(), shape.gridZ(), kernelClass, 0, stream, pointers, 0);
            // A launch that found no room in time has harmed nothing, unless the queue says otherwise.
            if (status == BangErrors.LAUNCH_TIMED_OUT
                    && checks.errors().kind(api.cnQueryQueue(stream)) != DriverErrors.Kind.DEVICE_LOST) {
                throw new DriverException(checks.errors().describe(status, device, "cnInvokeKernel"));
            }
            checks.check(status, device, "cnInvokeKernel");
        }
    }

    private static int kernelClass(LaunchShape shape) {
        if (shape.blockX() != 1 || shape.blockY() != 1 || shape.blockZ() != 1 || shape.sharedBytes() != 0) {
            throw new BadArgumentException(
                    "An MLU task has neither threads nor dynamic shared memory, so it cannot launch " + shape + ".");
        }
        int clusters = shape.clusters();
        if (clusters > MOST_CLUSTERS || Integer.bitCount(clusters) > 1) {
            throw new BadArgumentException("A union task takes 1, 2, 4, 8 or 16 clusters, not " + clusters + ".");
        }
        return clusters == 0 ? BLOCK_CLASS : UNION_CLASS_PER_CLUSTER * clusters;
    }
}
