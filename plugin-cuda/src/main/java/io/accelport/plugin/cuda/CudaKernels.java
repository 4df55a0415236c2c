package io.accelport.plugin.cuda;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.backend.ModuleImages;
import io.accelport.plugin.support.backend.PluginFiles;
import io.accelport.plugin.support.gpu.GpuKernels;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;

/** Kernels from PTX, a cubin or a fatbin. */
final class CudaKernels extends GpuKernels {
    private static final String SELF_TEST = "self-test.ptx";
    private static final int LOG_BYTES = 16 << 10;
    private static final int FATBIN_MAGIC = 0xba55ed50;
    private static final int FATBIN_HEADER_BYTES = 16;

    private final CudaApi api;
    private final CallChecks checks;
    private final CudaDevices devices;
    private final boolean keepsLog;
    private final boolean widensSharedMemory;

    CudaKernels(DriverSession session, CudaApi api, CallChecks checks, CudaDevices devices) {
        super(session, api, checks, CudaApi.LAUNCH_END);
        this.api = api;
        this.checks = checks;
        this.devices = devices;
        keepsLog = session.library().has("cuModuleLoadDataEx");
        widensSharedMemory = session.library().has("cuFuncGetAttribute", "cuFuncSetAttribute");
    }

    @Override
    public long loadModule(int device, KernelImage image) {
        ByteBuffer bytes = ByteBuffer.wrap(image.binary()).order(ByteOrder.LITTLE_ENDIAN);
        if (bytes.limit() >= Integer.BYTES && bytes.getInt(0) == FATBIN_MAGIC) {
            ModuleImages.requireInside(bytes.limit(), 0, FATBIN_HEADER_BYTES);
            ModuleImages.requireInside(bytes.limit(), bytes.getChar(6), bytes.getLong(8));
        }
        return super.loadModule(device, image);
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
            String said = scratch.getString(log).strip();
            String refusal = "The driver refused the module" + (said.isEmpty() ? "" : " (" + said + ")");
            checks.checkInput(status, device, "cuModuleLoadDataEx", refusal);
            return scratch.getLong(out);
        }
    }

    @Override
    public void launch(int device, long stream, long kernel, LaunchShape shape, KernelArguments arguments) {
        int status = tryLaunch(stream, kernel, shape, arguments);
        if (status == CudaErrors.INVALID_VALUE && shape.sharedBytes() > 0 && allowAllSharedMemory(device, kernel)) {
            status = tryLaunch(stream, kernel, shape, arguments);
        }
        checks.check(status, device, "launch");
    }

    /** A kernel gets over 48 KiB only on request. Asking for all there is keeps two launching threads from disagreeing. */
    private boolean allowAllSharedMemory(int device, long kernel) {
        if (!widensSharedMemory) {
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
