package io.accelport.plugin.cuda;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.ElfFile;
import io.accelport.plugin.support.backend.ModuleImages;
import io.accelport.plugin.support.backend.PluginFiles;
import io.accelport.plugin.support.gpu.CompiledKernels;
import io.accelport.plugin.support.gpu.GpuCompiler;
import io.accelport.plugin.support.gpu.ParameterSlot;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** Kernels from PTX, a cubin, a fatbin or source. */
final class CudaKernels extends CompiledKernels {
    private static final String SELF_TEST = "self-test.ptx";
    private static final int LOG_BYTES = 16 << 10;
    private static final int FATBIN_MAGIC = 0xba55ed50;
    private static final int FATBIN_HEADER_BYTES = 16;

    private final CudaApi api;
    private final CallChecks checks;
    private final CudaDevices devices;
    private final boolean keepsLog;
    private final boolean listsParameters;
    private final boolean hasKernelAttributes;

    CudaKernels(DriverSession session, CudaApi api, CallChecks checks, CudaDevices devices, GpuCompiler compiler) {
        super(session, api, checks, CudaApi.LAUNCH_END, compiler);
        this.api = api;
        this.checks = checks;
        this.devices = devices;
        keepsLog = session.library().has("cuModuleLoadDataEx");
        listsParameters = session.library().has("cuFuncGetParamInfo");
        hasKernelAttributes = session.library().has("cuFuncGetAttribute", "cuFuncSetAttribute");
    }

    @Override
    protected void requireWhole(ByteBuffer binary) {
        ByteBuffer bytes = binary.order(ByteOrder.LITTLE_ENDIAN);
        if (bytes.limit() >= Integer.BYTES && bytes.getInt(0) == FATBIN_MAGIC) {
            ModuleImages.requireInside(bytes.limit(), 0, FATBIN_HEADER_BYTES);
            ModuleImages.requireInside(bytes.limit(), bytes.getChar(6), bytes.getLong(8));
        }
    }

    @Override
    protected String data(int device, ByteBuffer binary) {
        return ptx(binary)
                .map(Ptx::recordedData)
                .or(() -> ElfFile.section(binary, ".nv.global.init").map(CudaKernels::text))
                .orElse("");
    }

    /** The driver has accepted the image, and PTX is the only kind of text that it takes. */
    private static Optional<String> ptx(ByteBuffer binary) {
        boolean isText = binary.limit() >= Integer.BYTES && binary.getInt(0) != FATBIN_MAGIC && binary.get(0) != 0x7f;
        return isText ? Optional.of(text(binary)) : Optional.empty();
    }

    private static String text(ByteBuffer bytes) {
        return ISO_8859_1.decode(bytes.duplicate()).toString();
    }

    @Override
    protected Optional<List<ParameterSlot>> slots(int device, long kernel, ByteBuffer binary, String symbol) {
        return ptx(binary)
                .flatMap(text -> Ptx.slots(text, symbol))
                .or(() -> listsParameters ? askDriver(kernel) : Cubin.slots(binary, symbol));
    }

    private Optional<List<ParameterSlot>> askDriver(long kernel) {
        List<ParameterSlot> slots = new ArrayList<>();
        try (Scratch scratch = Scratch.open()) {
            long offset = scratch.word();
            long size = scratch.word();
            int status;
            while ((status = api.cuFuncGetParamInfo(kernel, slots.size(), offset, size)) == 0) {
                slots.add(new ParameterSlot(
                        (int) scratch.getLong(offset), (int) scratch.getLong(size), ParameterSlot.UNKNOWN));
            }
            return status == CudaErrors.INVALID_VALUE ? Optional.of(slots) : Optional.empty();
        }
    }

    @Override
    public OptionalInt maxBlockThreads(int device, long kernel) {
        return hasKernelAttributes
                ? CallChecks.intIfKnown(out -> api.cuFuncGetAttribute(out, CudaApi.KERNEL_MOST_THREADS, kernel))
                : OptionalInt.empty();
    }

    /** Asks for the log as well, which is all that tells where PTX is faulty. */
    @Override
    protected long load(int device, long image) {
        if (!keepsLog) {
            return super.load(device, image);
        }
        try (Scratch scratch = Scratch.open()) {
            long log = scratch.allocate(LOG_BYTES + 1);
            long options = scratch.allocate(2 * Integer.BYTES);
            scratch.putInt(options, CudaApi.JIT_ERROR_LOG);
            scratch.putInt(options + Integer.BYTES, CudaApi.JIT_ERROR_LOG_BYTES);
            long values = scratch.allocate(2 * Long.BYTES);
            scratch.putLong(values, log);
            scratch.putLong(values + Long.BYTES, LOG_BYTES);
            long out = scratch.word();
            int status = api.cuModuleLoadDataEx(out, image, 2, options, values);
            if (status == CudaErrors.NO_JIT_COMPILER || status == CudaErrors.JIT_DISABLED) {
                throw new UnsupportedFeatureException(checks.errors().describe(status, device, "cuModuleLoadDataEx")
                        + ". The driver cannot compile PTX: install its libnvidia-ptxjitcompiler and unset"
                        + " CUDA_DISABLE_PTX_JIT, or load a cubin.");
            }
            String said = scratch.getString(log).strip();
            String refusal = "The driver refused the module" + (said.isEmpty() ? "" : " (" + said + ")");
            checks.checkInput(status, device, "cuModuleLoadDataEx", refusal);
            return scratch.getLong(out);
        }
    }

    @Override
    protected void queue(int device, long stream, long kernel, LaunchShape shape, KernelArguments arguments) {
        int status = tryLaunch(stream, kernel, shape, arguments);
        if (status == CudaErrors.INVALID_VALUE && shape.sharedBytes() > 0 && allowAllSharedMemory(device, kernel)) {
            status = tryLaunch(stream, kernel, shape, arguments);
        }
        checks.check(status, device, "launch");
    }

    /** A kernel gets over 48 KiB only on request. Asking for all there is keeps two launching threads from disagreeing. */
    private boolean allowAllSharedMemory(int device, long kernel) {
        if (!hasKernelAttributes) {
            return false;
        }
        int most =
                devices.attribute(device, CudaApi.ATTRIBUTE_MOST_SHARED_BYTES).orElse(0);
        int taken = CallChecks.intIfKnown(
                        out -> api.cuFuncGetAttribute(out, CudaApi.KERNEL_STATIC_SHARED_BYTES, kernel))
                .orElse(most);
        return most > taken
                && api.cuFuncSetAttribute(kernel, CudaApi.KERNEL_MOST_DYNAMIC_SHARED_BYTES, most - taken) == 0;
    }

    @Override
    public Optional<KernelImage> selfTestImage() {
        return Optional.of(
                KernelImage.ofBinary(PluginFiles.bytes(CudaKernels.class.getResourceAsStream(SELF_TEST), SELF_TEST)));
    }
}
