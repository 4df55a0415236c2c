package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.backend.CallChecks;
import io.accelport.plugin.support.backend.DriverSession;
import io.accelport.plugin.support.internal.translate.EmbeddedSignature;
import io.accelport.plugin.support.internal.translate.PortableSource;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.KernelImage.Form;
import io.accelport.spi.kernel.KernelParameter;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;

/** Kernels that may also come from source, and whose parameters are known. */
public abstract class CompiledKernels extends GpuKernels {
    private final GpuCompiler compiler;

    /** For each kernel, its module and its symbol. */
    private final Map<Long, Map.Entry<Long, String>> origins;

    /** The kernels with a {@code local} pointer parameter, sorted, so that a launch looks one up without garbage. */
    private final AtomicReference<long[]> needSharedMemory;

    /** Wraps a driver's calls and its compiler. */
    protected CompiledKernels(
            DriverSession session, GpuCalls calls, CallChecks checks, int endMarker, GpuCompiler compiler) {
        super(session, calls, checks, endMarker);
        this.compiler = compiler;
        origins = session.shared("kernel origins", ConcurrentSkipListMap::new);
        needSharedMemory = session.shared("kernels that need shared memory", () -> new AtomicReference<>(new long[0]));
    }

    /** Refuses a binary in one of the vendor's containers that is cut short. */
    protected abstract void requireWhole(ByteBuffer binary);

    /** Returns the bytes of a binary's constants, with one character for each. Other bytes may surround them. */
    protected abstract String data(int device, ByteBuffer binary);

    /** Lists a kernel's parameters, if the driver or the binary tells them. */
    protected abstract Optional<List<ParameterSlot>> slots(int device, long kernel, ByteBuffer binary, String symbol);

    /** Queues a kernel. */
    protected abstract void queue(int device, long stream, long kernel, LaunchShape shape, KernelArguments arguments);

    @Override
    public final Set<Form> forms(int device) {
        return compiler.isInstalled() ? Set.of(Form.BINARY, Form.SOURCE, Form.PORTABLE) : Set.of(Form.BINARY);
    }

    @Override
    public final long loadModule(int device, KernelImage image) {
        if (image.form() == Form.SOURCE || image.form() == Form.PORTABLE) {
            return super.loadModule(device, KernelImage.ofBinary(compiler.compile(device, image)));
        }
        requireWhole(ByteBuffer.wrap(image.binary()));
        return super.loadModule(device, image);
    }

    @Override
    public final long findKernel(int device, long module, String name) {
        String renamed = PortableSource.symbol(name);
        Optional<EmbeddedSignature> signature = signature(device, module, renamed);
        String symbol = signature.isPresent() ? renamed : name;
        long kernel = super.findKernel(device, module, symbol);
        origins.put(kernel, Map.entry(module, symbol));
        noteSharedMemory(
                kernel, signature.filter(EmbeddedSignature::needsSharedMemory).isPresent());
        return kernel;
    }

    private Optional<EmbeddedSignature> signature(int device, long module, String symbol) {
        return image(module).flatMap(binary -> EmbeddedSignature.find(data(device, binary), symbol));
    }

    private void noteSharedMemory(long kernel, boolean needed) {
        needSharedMemory.updateAndGet(kernels -> LongStream.concat(
                        Arrays.stream(kernels).filter(other -> other != kernel),
                        needed ? LongStream.of(kernel) : LongStream.empty())
                .sorted()
                .toArray());
    }

    @Override
    public final Optional<List<KernelParameter>> parameters(int device, long kernel) {
        Map.Entry<Long, String> origin = origins.get(kernel);
        if (origin == null) {
            return Optional.empty();
        }
        return image(origin.getKey())
                .flatMap(binary -> slots(device, kernel, binary, origin.getValue()))
                .map(slots -> ParameterSlot.describe(slots, signature(device, origin.getKey(), origin.getValue())));
    }

    @Override
    public final void releaseKernel(int device, long kernel) {
        origins.remove(kernel);
        noteSharedMemory(kernel, false);
    }

    @Override
    public final void launch(int device, long stream, long kernel, LaunchShape shape, KernelArguments arguments) {
        if (shape.sharedBytes() == 0 && Arrays.binarySearch(needSharedMemory.get(), kernel) >= 0) {
            throw new BadArgumentException(
                    "The kernel has a local pointer parameter, which receives the launch's shared"
                            + " memory, but the launch has none. Give it some with withSharedBytes.");
        }
        queue(device, stream, kernel, shape, arguments);
    }
}
