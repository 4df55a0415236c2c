package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.ArgumentPacking;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.ModuleImages;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * Modules and launches. Arguments go as one packed buffer, not as an array of pointers: HIP's header asks for that, and a
 * launch with too few of them then cannot make the driver follow a pointer that is not there.
 */
public abstract class GpuKernels implements Kernels {
    private static final int EXTRA_BYTES = 6 * Long.BYTES;

    private final GpuCalls calls;
    private final CallChecks checks;
    private final ModuleImages images;
    private final int endMarker;

    /**
     * Wraps a driver's calls.
     *
     * @param endMarker what ends a launch's extra options, in which the drivers differ
     */
    protected GpuKernels(DriverSession session, GpuCalls calls, CallChecks checks, int endMarker) {
        this.calls = calls;
        this.checks = checks;
        this.endMarker = endMarker;
        images = new ModuleImages(session);
    }

    @Override
    public long loadModule(int device, KernelImage image) {
        return images.load(image.binary(), (address, length) -> load(device, address));
    }

    /** Loads the image at an address, and returns the module. */
    protected long load(int device, long image) {
        return checks.moduleFrom(device, "loadModule", out -> calls.loadModule(out, image));
    }

    @Override
    public final void unloadModule(int device, long module) {
        images.unload(module, () -> checks.check(calls.unloadModule(module), device, "unloadModule"));
    }

    @Override
    public long findKernel(int device, long module, String name) {
        return checks.kernelFrom(device, "findKernel", name, (text, out) -> calls.findKernel(out, module, text));
    }

    /** Views the image that a module was loaded from. */
    final Optional<ByteBuffer> image(long module) {
        return images.view(module);
    }

    @Override
    public final boolean takesStructures() {
        return true;
    }

    /** Makes the launch call, and returns its status. */
    protected final int tryLaunch(long stream, long kernel, LaunchShape shape, KernelArguments arguments) {
        if (shape.clusters() != 0) {
            throw new BadArgumentException("This backend has no union tasks, so it cannot launch " + shape + ".");
        }
        try (Scratch scratch = Scratch.open()) {
            return calls.launch(
                    kernel,
                    shape.gridX(),
                    shape.gridY(),
                    shape.gridZ(),
                    shape.blockX(),
                    shape.blockY(),
                    shape.blockZ(),
                    shape.sharedBytes(),
                    stream,
                    0,
                    arguments.count() == 0 ? 0 : extra(scratch, arguments));
        }
    }

    /** Returns the extra options that carry the arguments. */
    final long extra(Scratch scratch, KernelArguments arguments) {
        long buffer = ArgumentPacking.room(scratch, arguments);
        long extra = scratch.allocate(EXTRA_BYTES);
        long size = extra + 5 * Long.BYTES;
        scratch.putLong(extra, GpuCalls.LAUNCH_BUFFER_POINTER);
        scratch.putLong(extra + Long.BYTES, buffer);
        scratch.putLong(extra + 2 * Long.BYTES, GpuCalls.LAUNCH_BUFFER_SIZE);
        scratch.putLong(extra + 3 * Long.BYTES, size);
        scratch.putLong(extra + 4 * Long.BYTES, endMarker);
        scratch.putLong(size, ArgumentPacking.pack(scratch, buffer, arguments));
        return extra;
    }
}
