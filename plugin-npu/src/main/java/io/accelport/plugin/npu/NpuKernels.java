package io.accelport.plugin.npu;

import io.accelport.plugin.support.OptionalSymbol;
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
import java.util.Optional;

/** Kernels from an Ascend C object file, launched as a row of blocks. */
record NpuKernels(KernelApi api, CallChecks checks, ModuleImages images, boolean takesPointers) implements Kernels {
    interface KernelApi {
        int aclrtBinaryLoadFromData(long image, long bytes, long options, long moduleOut);

        int aclrtBinaryUnLoad(long module);

        int aclrtBinaryGetFunction(long module, long name, long kernelOut);

        @OptionalSymbol
        int aclrtLaunchKernelWithArgsArray(long kernel, int blocks, long stream, long config, long pointers);

        @OptionalSymbol
        int aclrtLaunchKernelWithHostArgs(
                long kernel,
                int blocks,
                long stream,
                long config,
                long packed,
                long packedBytes,
                long placeholders,
                long placeholderCount);
    }

    static Optional<NpuKernels> find(DriverSession session, Cann cann) {
        boolean takesPointers = cann.library().has("aclrtLaunchKernelWithArgsArray");
        if (!takesPointers && !cann.library().has("aclrtLaunchKernelWithHostArgs")) {
            return Optional.empty();
        }
        return cann.bindIfComplete(KernelApi.class)
                .map(api -> new NpuKernels(api, cann.checks(), new ModuleImages(session), takesPointers));
    }

    @Override
    public long loadModule(int device, KernelImage image) {
        return images.load(
                image.binary(),
                (address, length) -> checks.moduleFrom(
                        device,
                        "aclrtBinaryLoadFromData",
                        out -> api.aclrtBinaryLoadFromData(address, length, 0, out)));
    }

    @Override
    public void unloadModule(int device, long module) {
        images.unload(module, () -> checks.check(api.aclrtBinaryUnLoad(module), device, "aclrtBinaryUnLoad"));
    }

    @Override
    public long findKernel(int device, long module, String name) {
        return checks.kernelFrom(
                device, "aclrtBinaryGetFunction", name, (text, out) -> api.aclrtBinaryGetFunction(module, text, out));
    }

    @Override
    public void launch(int device, long stream, long kernel, LaunchShape shape, KernelArguments arguments) {
        if ((shape.gridY() | shape.gridZ() | shape.blockX() | shape.blockY() | shape.blockZ()) != 1
                || (shape.sharedBytes() | shape.clusters()) != 0) {
            throw new BadArgumentException(
                    "An NPU launches a row of blocks and nothing else, so it cannot launch " + shape + ".");
        }
        try (Scratch scratch = Scratch.open()) {
            if (takesPointers) {
                long pointers = ArgumentPacking.pointers(scratch, arguments);
                int status = api.aclrtLaunchKernelWithArgsArray(kernel, shape.gridX(), stream, 0, pointers);
                checks.check(status, device, "aclrtLaunchKernelWithArgsArray");
            } else {
                refuseNarrow(arguments);
                long packed = ArgumentPacking.room(scratch, arguments);
                int bytes = ArgumentPacking.pack(scratch, packed, arguments);
                int status = api.aclrtLaunchKernelWithHostArgs(kernel, shape.gridX(), stream, 0, packed, bytes, 0, 0);
                checks.check(status, device, "aclrtLaunchKernelWithHostArgs");
            }
        }
    }

    /** Huawei does not say how a packed buffer pads these, and a wrong guess would shift every later argument. */
    private static void refuseNarrow(KernelArguments arguments) {
        for (int i = 0; i < arguments.count(); i++) {
            if (arguments.kind(i).bytes() < Integer.BYTES) {
                throw new BadArgumentException("Argument " + i + " is an " + arguments.kind(i) + ", which needs a CANN"
                        + " with aclrtLaunchKernelWithArgsArray. Upgrade CANN, or make the parameter 32 bits wide.");
            }
        }
    }
}
