package io.accelport.plugin.npu;

import io.accelport.plugin.support.OptionalSymbol;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.ArgumentPacking;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.ModuleImages;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.KernelParameter;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.LongStream;

/**
 * Kernels from an Ascend C object file, launched as a row of blocks. The launch that takes a pointer to each argument is
 * preferred, but needs a description of the parameters, which older compilers do not write.
 */
final class NpuKernels implements Kernels {
    private static final String CORE_TYPE = "core_type";
    private static final Map<String, Integer> MAGIC_NUMBERS =
            Map.of("aicore", 0x43554245, "vector", 0x41415246, "cube", 0x41494343);

    // aclrtBinaryLoadOption is a type and a value, and aclrtBinaryLoadOptions an address and a count.
    private static final int OPTION_BYTES = 20;
    private static final int OPTION_MAGIC = 2;

    private static final int REMEMBERED_KERNELS = 251;

    private final BackendContext context;
    private final Cann cann;
    private final KernelApi api;
    private final CallChecks checks;
    private final ModuleImages images;
    private final boolean takesPointers;
    private final boolean takesPacked;
    private final boolean countsParameters;
    private final boolean sizesParameters;

    /** A cache of the kernels without a description, since the driver logs each launch that it refuses. */
    private final AtomicLongArray undescribed = new AtomicLongArray(REMEMBERED_KERNELS);

    interface KernelApi {
        int aclrtBinaryLoadFromData(long image, long bytes, long options, long moduleOut);

        int aclrtBinaryUnLoad(long module);

        int aclrtBinaryGetFunction(long module, long name, long kernelOut);

        @OptionalSymbol
        int aclrtFunctionGetParamCount(long kernel, long countOut);

        @OptionalSymbol
        int aclrtFunctionGetParamInfo(long kernel, long index, long offsetOut, long bytesOut);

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

    private NpuKernels(DriverSession session, Cann cann, KernelApi api) {
        context = session.context();
        this.cann = cann;
        this.api = api;
        checks = cann.checks();
        images = new ModuleImages(session);
        takesPointers = cann.library().has("aclrtLaunchKernelWithArgsArray");
        takesPacked = cann.library().has("aclrtLaunchKernelWithHostArgs");
        countsParameters = cann.library().has("aclrtFunctionGetParamCount");
        sizesParameters = cann.library().has("aclrtFunctionGetParamInfo");
    }

    static Optional<NpuKernels> find(DriverSession session, Cann cann) {
        return cann.bindIfComplete(KernelApi.class)
                .map(api -> new NpuKernels(session, cann, api))
                .filter(kernels -> kernels.takesPointers || kernels.takesPacked);
    }

    @Override
    public long loadModule(int device, KernelImage image) {
        try (Scratch scratch = Scratch.open()) {
            long options = loadOptions(scratch);
            return images.load(
                    image.binary(),
                    (address, length) -> checks.moduleFrom(
                            device,
                            "aclrtBinaryLoadFromData",
                            out -> api.aclrtBinaryLoadFromData(address, length, options, out)));
        }
    }

    /** An object from an older compiler does not say for which cores it is, and the driver would guess. */
    private long loadOptions(Scratch scratch) {
        String type = context.option(CORE_TYPE).orElse("").strip();
        if (type.isEmpty()) {
            return 0;
        }
        Integer magic = MAGIC_NUMBERS.get(type.toLowerCase(Locale.ROOT));
        if (magic == null) {
            throw new BadArgumentException(
                    "The option " + CORE_TYPE + " of npu is aicore, vector or cube, but was '" + type + "'.");
        }
        long option = scratch.allocate(OPTION_BYTES);
        scratch.putInt(option, OPTION_MAGIC);
        scratch.putInt(option + Integer.BYTES, magic);
        long options = scratch.allocate(2 * Long.BYTES);
        scratch.putLong(options, option);
        scratch.putLong(options + Long.BYTES, 1);
        return options;
    }

    @Override
    public void unloadModule(int device, long module) {
        // The handles of its kernels may be given out again.
        for (int slot = 0; slot < REMEMBERED_KERNELS; slot++) {
            undescribed.set(slot, 0);
        }
        images.unload(module, () -> checks.check(api.aclrtBinaryUnLoad(module), device, "aclrtBinaryUnLoad"));
    }

    @Override
    public long findKernel(int device, long module, String name) {
        return checks.kernelFrom(
                device, "aclrtBinaryGetFunction", name, (text, out) -> api.aclrtBinaryGetFunction(module, text, out));
    }

    /** The object file has each parameter's size, but neither its name nor its type. */
    @Override
    public Optional<List<KernelParameter>> parameters(int device, long kernel) {
        if (!countsParameters) {
            return Optional.empty();
        }
        try (Scratch scratch = Scratch.open()) {
            long count = scratch.word();
            if (api.aclrtFunctionGetParamCount(kernel, count) != 0) {
                cann.forgetFailure();
                return Optional.empty();
            }
            return Optional.of(LongStream.range(0, scratch.getLong(count))
                    .mapToObj(index -> KernelParameter.ofSize("", parameterSize(kernel, index)))
                    .toList());
        }
    }

    /** Returns 0 if the driver does not tell. */
    private int parameterSize(long kernel, long index) {
        if (!sizesParameters) {
            return 0;
        }
        try (Scratch scratch = Scratch.open()) {
            long bytes = scratch.word();
            if (api.aclrtFunctionGetParamInfo(kernel, index, scratch.word(), bytes) == 0) {
                return (int) scratch.getLong(bytes);
            }
            cann.forgetFailure();
            return 0;
        }
    }

    @Override
    public boolean takesStructures() {
        return true;
    }

    @Override
    public void launch(int device, long stream, long kernel, LaunchShape shape, KernelArguments arguments) {
        if ((shape.gridY() | shape.gridZ() | shape.blockX() | shape.blockY() | shape.blockZ()) != 1
                || (shape.sharedBytes() | shape.clusters()) != 0) {
            throw new BadArgumentException(
                    "An NPU launches a row of blocks and nothing else, so it cannot launch " + shape + ".");
        }
        int slot = Math.floorMod(kernel, REMEMBERED_KERNELS);
        try (Scratch scratch = Scratch.open()) {
            if (takesPointers && undescribed.get(slot) != kernel) {
                long pointers = ArgumentPacking.pointers(scratch, arguments);
                int status = api.aclrtLaunchKernelWithArgsArray(kernel, shape.gridX(), stream, 0, pointers);
                if (status != AclErrors.BAD_PARAMETER || !takesPacked || isDescribed(scratch, kernel)) {
                    checks.check(status, device, "aclrtLaunchKernelWithArgsArray");
                    return;
                }
                cann.forgetFailure();
            }
            refuseNarrow(arguments);
            // The call refuses an empty buffer, so a kernel without parameters gets a word that it ignores.
            long packed = arguments.count() == 0 ? scratch.word() : ArgumentPacking.room(scratch, arguments);
            int bytes = arguments.count() == 0 ? Long.BYTES : ArgumentPacking.pack(scratch, packed, arguments);
            int status = api.aclrtLaunchKernelWithHostArgs(kernel, shape.gridX(), stream, 0, packed, bytes, 0, 0);
            checks.check(status, device, "aclrtLaunchKernelWithHostArgs");
            undescribed.set(slot, kernel);
        }
    }

    private boolean isDescribed(Scratch scratch, long kernel) {
        return countsParameters && api.aclrtFunctionGetParamCount(kernel, scratch.word()) == 0;
    }

    /** Huawei does not say how a packed buffer pads these, and a wrong guess would shift every later argument. */
    private static void refuseNarrow(KernelArguments arguments) {
        for (int i = 0; i < arguments.count(); i++) {
            if (arguments.kind(i) == KernelArguments.Kind.STRUCTURE || arguments.size(i) < Integer.BYTES) {
                throw new BadArgumentException(
                        "Argument " + i + " is of the kind " + arguments.kind(i) + ", which needs a CANN"
                                + " with aclrtLaunchKernelWithArgsArray and a kernel that describes its parameters. Build the"
                                + " kernel with a current CANN, or pass only buffers and numbers of 32 or 64 bits.");
            }
        }
    }
}
