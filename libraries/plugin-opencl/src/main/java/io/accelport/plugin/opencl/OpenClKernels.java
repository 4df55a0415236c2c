package io.accelport.plugin.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.SignalGuard;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Builds OpenCL C and launches it. A block is a work-group. A kernel's one {@code __local} pointer parameter, if it has
 * one, receives the launch's shared memory and takes no argument.
 */
final class OpenClKernels implements Kernels {
    private static final int AXES = 3;

    private final OpenClApi api;
    private final DriverErrors errors;
    private final OpenClDevices devices;
    private final OpenClStreams streams;
    private final SignalGuard signals;
    private final KernelSource sources = new KernelSource();
    private final KernelImage selfTest = KernelImage.ofSource(KernelSource.resource("self_test.cl"));

    /**
     * For each kernel, the address space of each parameter, or 0 where the driver does not tell. A kernel object holds its
     * arguments until it is queued, so the array is also the lock for a launch.
     */
    private final Map<Long, int[]> parameters;

    OpenClKernels(
            DriverSession session, OpenClApi api, DriverErrors errors, OpenClDevices devices, OpenClStreams streams) {
        this.api = api;
        this.errors = errors;
        this.devices = devices;
        this.streams = streams;
        signals = session.signals();
        parameters = session.shared("kernelParameters", ConcurrentHashMap::new);
    }

    @Override
    public long loadModule(int device, KernelImage image) {
        byte[] source = sources.prepare(image.source()).getBytes(UTF_8);
        try (Scratch scratch = Scratch.open()) {
            long status = scratch.word();
            long program = api.clCreateProgramWithSource(
                    devices.context(device),
                    1,
                    scratch.word(scratch.bytes(source)),
                    scratch.word(source.length),
                    status);
            errors.check(scratch.getInt(status), device, "clCreateProgramWithSource");
            try {
                long options = scratch.string((image.buildOptions() + " -cl-kernel-arg-info").strip());
                int built = signals.call(() -> api.clBuildProgram(program, 0, 0, options, 0, 0));
                if (built != 0) {
                    throw buildFailure(device, program, built, image);
                }
                return program;
            } catch (RuntimeException e) {
                api.clReleaseProgram(program);
                throw e;
            }
        }
    }

    private AccelportException buildFailure(int device, long program, int status, KernelImage image) {
        AccelportException failure = errors.failure(status, device, "clBuildProgram");
        if (status != OpenClApi.CL_BUILD_PROGRAM_FAILURE && status != OpenClApi.CL_INVALID_BUILD_OPTIONS) {
            return failure;
        }
        long id = devices.facts(device).id();
        String log = InfoQuery.text((room, out, size) ->
                api.clGetProgramBuildInfo(program, id, OpenClApi.CL_PROGRAM_BUILD_LOG, room, out, size));
        String options = image.buildOptions().isBlank() ? "" : " with the options '" + image.buildOptions() + "'";
        return new BadArgumentException(failure.getMessage() + options + ":\n" + log, failure);
    }

    @Override
    public void unloadModule(int device, long module) {
        errors.check(api.clReleaseProgram(module), device, "clReleaseProgram");
    }

    @Override
    public long findKernel(int device, long module, String name) {
        try (Scratch scratch = Scratch.open()) {
            long status = scratch.word();
            long kernel = api.clCreateKernel(module, scratch.string(name), status);
            if (scratch.getInt(status) == OpenClApi.CL_INVALID_KERNEL_NAME) {
                String names = InfoQuery.text((room, out, size) ->
                        api.clGetProgramInfo(module, OpenClApi.CL_PROGRAM_KERNEL_NAMES, room, out, size));
                throw new BadArgumentException(
                        "The module has no kernel '" + name + "'. It has "
                                + (names.isEmpty() ? "none" : names.replace(";", ", ")) + ".",
                        errors.failure(scratch.getInt(status), device, "clCreateKernel"));
            }
            errors.check(scratch.getInt(status), device, "clCreateKernel");
            parameters.put(kernel, addressSpaces(kernel));
            return kernel;
        }
    }

    private int[] addressSpaces(long kernel) {
        long count = InfoQuery.number(
                (room, out, size) -> api.clGetKernelInfo(kernel, OpenClApi.CL_KERNEL_NUM_ARGS, room, out, size));
        int[] spaces = new int[(int) count];
        Arrays.setAll(spaces, index -> (int) InfoQuery.number((room, out, size) ->
                api.clGetKernelArgInfo(kernel, index, OpenClApi.CL_KERNEL_ARG_ADDRESS_QUALIFIER, room, out, size)));
        return spaces;
    }

    @Override
    public void releaseKernel(int device, long kernel) {
        parameters.remove(kernel);
        errors.check(api.clReleaseKernel(kernel), device, "clReleaseKernel");
    }

    @Override
    public void launch(int device, long stream, long kernel, LaunchShape shape, KernelArguments arguments) {
        int[] spaces = parameters.get(kernel);
        if (spaces == null) {
            throw new BadArgumentException("0x" + Long.toHexString(kernel) + " is not a kernel of this backend.");
        }
        checkFit(device, spaces, shape, arguments);
        synchronized (spaces) {
            int next = 0;
            for (int parameter = 0; parameter < spaces.length; parameter++) {
                if (spaces[parameter] == OpenClApi.CL_KERNEL_ARG_ADDRESS_LOCAL) {
                    errors.check(
                            api.clSetKernelArg(kernel, parameter, shape.sharedBytes(), 0), device, "clSetKernelArg");
                } else {
                    setArgument(device, kernel, parameter, spaces[parameter], arguments, next++);
                }
            }
            streams.submit(device, stream, "clEnqueueNDRangeKernel", (scratch, out) -> {
                long threads = OpenClDevices.list(
                        scratch,
                        (long) shape.gridX() * shape.blockX(),
                        (long) shape.gridY() * shape.blockY(),
                        (long) shape.gridZ() * shape.blockZ());
                long block = OpenClDevices.list(scratch, shape.blockX(), shape.blockY(), shape.blockZ());
                return api.clEnqueueNDRangeKernel(stream, kernel, AXES, 0, threads, block, 0, 0, out);
            });
        }
    }

    /** A driver would run the kernel with an earlier launch's arguments, or abort the process over local memory. */
    private void checkFit(int device, int[] spaces, LaunchShape shape, KernelArguments arguments) {
        int locals = 0;
        for (int space : spaces) {
            locals += space == OpenClApi.CL_KERNEL_ARG_ADDRESS_LOCAL ? 1 : 0;
        }
        if (shape.clusters() != 0) {
            throw new BadArgumentException("OpenCL has no clusters, but the launch is " + shape + ".");
        }
        if (locals != (shape.sharedBytes() > 0 ? 1 : 0)) {
            throw new BadArgumentException(
                    "A launch's shared memory goes to the kernel's one __local pointer parameter, but"
                            + " the kernel has " + locals + " and the launch has " + shape.sharedBytes()
                            + " shared bytes.");
        }
        if (shape.sharedBytes() > devices.facts(device).localBytes()) {
            throw new BadArgumentException("The device has "
                    + devices.facts(device).localBytes() + " bytes of local memory, but the launch is " + shape + ".");
        }
        if (arguments.count() != spaces.length - locals) {
            throw new BadArgumentException("The kernel takes " + (spaces.length - locals)
                    + " arguments, but the launch has " + arguments.count() + ".");
        }
    }

    private void setArgument(int device, long kernel, int parameter, int space, KernelArguments arguments, int index) {
        KernelArguments.Kind kind = arguments.kind(index);
        long bits = arguments.bits(index);
        boolean isAddress = kind == KernelArguments.Kind.ADDRESS;
        // A driver would take a number for a pointer as a cl_mem, and follow it.
        if (space != 0 && isAddress == (space == OpenClApi.CL_KERNEL_ARG_ADDRESS_PRIVATE)) {
            throw new BadArgumentException("Argument " + index + " is of the kind " + kind + ", but the kernel takes a "
                    + (isAddress ? "number" : "pointer") + " there.");
        }
        if (isAddress) {
            errors.check(api.clSetKernelArgSVMPointer(kernel, parameter, bits), device, "clSetKernelArgSVMPointer");
            return;
        }
        try (Scratch scratch = Scratch.open()) {
            long value = scratch.word();
            switch (kind.bytes()) {
                case Byte.BYTES -> scratch.putByte(value, (byte) bits);
                case Short.BYTES -> scratch.putShort(value, (short) bits);
                case Integer.BYTES -> scratch.putInt(value, (int) bits);
                default -> scratch.putLong(value, bits);
            }
            int status = api.clSetKernelArg(kernel, parameter, kind.bytes(), value);
            if (status == OpenClApi.CL_INVALID_ARG_SIZE) {
                throw new BadArgumentException(
                        "Argument " + index + " is of the kind " + kind + ", but the kernel takes another size there.",
                        errors.failure(status, device, "clSetKernelArg"));
            }
            errors.check(status, device, "clSetKernelArg");
        }
    }

    @Override
    public Optional<KernelImage> selfTestImage() {
        return Optional.of(selfTest);
    }
}
