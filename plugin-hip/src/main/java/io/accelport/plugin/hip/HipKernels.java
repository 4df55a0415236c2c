package io.accelport.plugin.hip;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.ElfFile;
import io.accelport.plugin.support.backend.PluginFiles;
import io.accelport.plugin.support.gpu.CompiledKernels;
import io.accelport.plugin.support.gpu.GpuCompiler;
import io.accelport.plugin.support.gpu.ParameterSlot;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DriverException;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** Kernels from a code object, a bundle of them or source. */
final class HipKernels extends CompiledKernels {
    private static final String SELF_TEST = "self-test.cl";

    private final HipApi api;
    private final CallChecks checks;
    private final HipDevices devices;
    private final GpuCompiler compiler;
    private final boolean hasKernelAttributes;

    HipKernels(DriverSession session, HipApi api, CallChecks checks, HipDevices devices, GpuCompiler compiler) {
        super(session, api, checks, HipApi.LAUNCH_END, compiler);
        this.api = api;
        this.checks = checks;
        this.devices = devices;
        this.compiler = compiler;
        hasKernelAttributes = session.library().has("hipFuncGetAttribute");
    }

    @Override
    protected void requireWhole(ByteBuffer binary) {
        OffloadBundle.requireWhole(binary);
    }

    @Override
    protected String data(int device, ByteBuffer binary) {
        return codeObject(device, binary)
                .flatMap(file -> ElfFile.section(file, ".rodata"))
                .map(bytes -> ISO_8859_1.decode(bytes).toString())
                .orElse("");
    }

    @Override
    protected Optional<List<ParameterSlot>> slots(int device, long kernel, ByteBuffer binary, String symbol) {
        return codeObject(device, binary).flatMap(file -> CodeObject.slots(file, symbol));
    }

    private Optional<ByteBuffer> codeObject(int device, ByteBuffer binary) {
        return OffloadBundle.codeObject(binary, devices.architecture(device).orElse(""));
    }

    @Override
    public OptionalInt maxBlockThreads(int device, long kernel) {
        return hasKernelAttributes
                ? CallChecks.intIfKnown(out -> api.hipFuncGetAttribute(out, HipApi.KERNEL_MOST_THREADS, kernel))
                : OptionalInt.empty();
    }

    @Override
    protected void queue(int device, long stream, long kernel, LaunchShape shape, KernelArguments arguments) {
        // The runtime counts the threads of an axis in 32 bits.
        long threads = (long) shape.gridX() * shape.blockX()
                | (long) shape.gridY() * shape.blockY()
                | (long) shape.gridZ() * shape.blockZ();
        if (threads >>> Integer.SIZE != 0) {
            throw new BadArgumentException(
                    "HIP launches fewer than 2^32 threads along each axis, so it cannot launch " + shape + ".");
        }
        int status = tryLaunch(stream, kernel, shape, arguments);
        // The code for a kernel that died is also the refusal of a block above the kernel's launch bounds.
        if (status == HipErrors.LAUNCH_FAILURE && deviceStillAnswers()) {
            throw new BadArgumentException(
                    "HIP refused to launch " + shape + ". A block may not have more threads than the kernel's"
                            + " __launch_bounds__.",
                    new DriverException(checks.errors().describe(status, device, checks.symbol("launch"))));
        }
        checks.check(status, device, "launch");
    }

    private boolean deviceStillAnswers() {
        try (Scratch scratch = Scratch.open()) {
            return api.memoryInfo(scratch.word(), scratch.word()) == 0;
        }
    }

    /** A code object is for one chip, so the self-test needs the compiler. */
    @Override
    public Optional<KernelImage> selfTestImage() {
        if (!compiler.isInstalled()) {
            return Optional.empty();
        }
        byte[] source = PluginFiles.bytes(HipKernels.class.getResourceAsStream(SELF_TEST), SELF_TEST);
        return Optional.of(KernelImage.ofPortable(new String(source, UTF_8)).withFileName(SELF_TEST));
    }
}
