package io.accelport.plugin.opencl;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.KernelParameter;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Builds OpenCL C and launches it. Portable source is built as it is. */
final class OpenClKernels implements Kernels {
    private final OpenClApi api;
    private final DriverErrors errors;
    private final OpenClDevices devices;
    private final OpenClStreams streams;
    private final Programs programs;
    private final ParameterTypes types;
    private final KernelSource sources = new KernelSource();
    private final KernelImage selfTest = KernelImage.ofSource(KernelSource.resource("self_test.cl"));

    /** The address spaces of each kernel's parameters, which every generation shares. */
    private final Map<Long, int[]> addressSpaces;

    /** The kernels that this generation has used. */
    private final HandleMap<OpenClKernel> kernels = new HandleMap<>(new ConcurrentHashMap<>());

    OpenClKernels(
            DriverSession session, OpenClApi api, DriverErrors errors, OpenClDevices devices, OpenClStreams streams) {
        this.api = api;
        this.errors = errors;
        this.devices = devices;
        this.streams = streams;
        programs = new Programs(api, errors, devices, session.signals());
        types = new ParameterTypes(programs);
        addressSpaces = session.shared("kernelParameters", ConcurrentHashMap::new);
    }

    @Override
    public Set<KernelImage.Form> forms(int device) {
        return Set.of(KernelImage.Form.SOURCE, KernelImage.Form.PORTABLE);
    }

    @Override
    public boolean takesStructures() {
        return true;
    }

    @Override
    public long loadModule(int device, KernelImage image) {
        long program = programs.build(device, sources.prepare(image.source()), image.buildOptions());
        // Another generation may have unloaded a program that had this handle.
        types.forget(program);
        return program;
    }

    @Override
    public void unloadModule(int device, long module) {
        types.forget(module);
        errors.check(api.clReleaseProgram(module), device, "clReleaseProgram");
    }

    @Override
    public long findKernel(int device, long module, String name) {
        long kernel = programs.createKernel(device, module, name);
        addressSpaces.put(kernel, info(device, kernel).addressSpaces());
        kernels.remove(kernel);
        return kernel;
    }

    @Override
    public Optional<List<KernelParameter>> parameters(int device, long kernel) {
        return Optional.of(types.of(device, find(device, kernel).info()));
    }

    @Override
    public OptionalInt maxBlockThreads(int device, long kernel) {
        long threads = find(device, kernel).info().maxBlockThreads();
        return threads > 0 ? OptionalInt.of((int) Math.min(threads, Integer.MAX_VALUE)) : OptionalInt.empty();
    }

    @Override
    public void releaseKernel(int device, long kernel) {
        addressSpaces.remove(kernel);
        kernels.remove(kernel);
        errors.check(api.clReleaseKernel(kernel), device, "clReleaseKernel");
    }

    @Override
    public void launch(int device, long stream, long kernel, LaunchShape shape, KernelArguments arguments) {
        find(device, kernel).launch(streams, stream, shape, arguments);
    }

    private OpenClKernel find(int device, long handle) {
        OpenClKernel kernel = kernels.get(handle);
        if (kernel == null) {
            int[] spaces = addressSpaces.get(handle);
            if (spaces == null) {
                throw new BadArgumentException("0x" + Long.toHexString(handle) + " is not a kernel of this backend.");
            }
            kernel = new OpenClKernel(errors, device, devices.facts(device), info(device, handle), spaces);
            kernels.put(handle, kernel);
        }
        return kernel;
    }

    private KernelInfo info(int device, long kernel) {
        return new KernelInfo(api, devices.facts(device).id(), kernel);
    }

    @Override
    public Optional<KernelImage> selfTestImage() {
        return Optional.of(selfTest);
    }
}
