package io.accelport.conformance.mutants;

import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rules.SubsetProgram;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostMemory;
import io.accelport.spi.HostRegion;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.KernelParameter;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import io.accelport.spi.kernel.LibraryHandles;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;

/**
 * The capabilities around kernels, for a device that knows {@value #PROGRAM} and the programs of {@link TestCompiler}. It
 * also runs Java kernels that read no argument.
 */
record TestKernels(HostSide host, Set<Long> assertionMemory, Map<String, JavaKernel> javaKernels, IntConsumer fault)
        implements Kernels, AssertionMemory, LibraryHandles {
    static final int BLOCK_THREADS = 256;
    static final int SHARED_BYTES = 48 << 10;

    private static final String PROGRAM = "invert";
    private static final long JAVA_KERNEL = 3;
    private static final long FIRST_PORTABLE = 100;

    @Override
    public Set<KernelImage.Form> forms(int device) {
        return Set.of(KernelImage.Form.SOURCE, KernelImage.Form.PORTABLE, KernelImage.Form.JAVA);
    }

    @Override
    public boolean takesStructures() {
        return true;
    }

    @Override
    public Optional<List<KernelParameter>> parameters(int device, long kernel) {
        return Optional.of(
                kernel < FIRST_PORTABLE
                        ? KernelParameter.parseAll("uchar *bytes, ulong count")
                        : TestCompiler.parametersOfValues());
    }

    @Override
    public Optional<KernelImage> selfTestImage() {
        return Optional.of(KernelImage.ofSource(PROGRAM));
    }

    @Override
    public long loadModule(int device, KernelImage image) {
        if (image.form() == KernelImage.Form.PORTABLE) {
            TestCompiler.build(image);
        } else if (image.form() == KernelImage.Form.JAVA) {
            javaKernels.clear();
            javaKernels.putAll(image.javaKernels());
        } else if (!image.source().equals(PROGRAM)) {
            throw new BadArgumentException("That does not compile.");
        }
        return 1;
    }

    @Override
    public void unloadModule(int device, long module) {}

    @Override
    public long findKernel(int device, long module, String name) {
        if (TestCompiler.KERNELS.contains(name)) {
            return FIRST_PORTABLE + TestCompiler.KERNELS.indexOf(name);
        }
        if (javaKernels.containsKey(name)) {
            return JAVA_KERNEL;
        }
        if (!name.equals(SELF_TEST_KERNEL)) {
            throw new BadArgumentException("There is no kernel " + name + ".");
        }
        return 2;
    }

    @Override
    public void launch(int device, long stream, long kernel, LaunchShape shape, KernelArguments arguments) {
        long address = arguments.bits(0);
        if (shape.blockX() * shape.blockY() * shape.blockZ() > BLOCK_THREADS || shape.sharedBytes() > SHARED_BYTES) {
            throw new BadArgumentException("The device cannot launch " + shape + ".");
        }
        if (kernel == JAVA_KERNEL) {
            try {
                javaKernels.values().forEach(code -> code.run(null));
            } catch (RuntimeException e) {
                fault.accept(device);
            }
            return;
        }
        if (kernel >= FIRST_PORTABLE) {
            int firstWord = ByteBuffer.wrap(host.read(device, stream, address, Integer.BYTES))
                    .order(ByteOrder.nativeOrder())
                    .getInt();
            String name = TestCompiler.KERNELS.get((int) (kernel - FIRST_PORTABLE));
            host.write(device, stream, address, SubsetProgram.bytesOf(TestCompiler.run(name, arguments, firstWord)));
            return;
        }
        long bytes = arguments.bits(1);
        if (assertionMemory.contains(address)) {
            HostRegion shared = HostRegion.at(address, bytes);
            Bytes.put(shared, Bytes.inverted(Bytes.of(shared)));
        } else {
            host.write(device, stream, address, Bytes.inverted(host.read(device, stream, address, bytes)));
        }
    }

    @Override
    public long allocateAssertions(int device) {
        long address = HostMemory.allocate(BYTES, 16);
        assertionMemory.add(address);
        return address;
    }

    @Override
    public long assertionsOnDevice(int device, long hostAddress) {
        return hostAddress;
    }

    @Override
    public void freeAssertions(int device, long hostAddress) {
        if (assertionMemory.remove(hostAddress)) {
            HostMemory.free(hostAddress);
        }
    }

    @Override
    public Set<String> libraries() {
        return Set.of("blas");
    }

    @Override
    public long createHandle(int device, long stream, String library) {
        return ~stream;
    }

    @Override
    public void destroyHandle(int device, String library, long handle) {}
}
