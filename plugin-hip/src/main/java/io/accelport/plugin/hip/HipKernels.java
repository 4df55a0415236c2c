package io.accelport.plugin.hip;

import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.gpu.GpuKernels;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.LaunchShape;

/** Kernels from a code object or a bundle of them. Each is for given chips, so there is no image for self-tests. */
final class HipKernels extends GpuKernels {
    private final CallChecks checks;

    HipKernels(DriverSession session, HipApi api, CallChecks checks) {
        super(session, api, checks, HipApi.LAUNCH_END);
        this.checks = checks;
    }

    @Override
    public void launch(int device, long stream, long kernel, LaunchShape shape, KernelArguments arguments) {
        // The runtime counts the threads of an axis in 32 bits.
        long threads = (long) shape.gridX() * shape.blockX()
                | (long) shape.gridY() * shape.blockY()
                | (long) shape.gridZ() * shape.blockZ();
        if (threads >>> Integer.SIZE != 0) {
            throw new BadArgumentException(
                    "HIP launches fewer than 2^32 threads along each axis, so it cannot launch " + shape + ".");
        }
        checks.check(tryLaunch(stream, kernel, shape, arguments), device, "launch");
    }
}
