package io.accelport.plugin.host;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.KernelParameter;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** Modules of Java kernels. */
final class HostKernels implements Kernels {
    /** Stands for {@link InvertKernel} in the shared state, where an object of this plugin may not go. */
    private static final String OWN_KERNEL = "the plugin's own kernel";

    private final Machine machine;
    private final HostStreams streams;
    private final Workers workers;
    private final HostAssertions assertions;
    private final Map<Long, Map<String, Object>> modules;
    private final Map<Long, Map.Entry<String, Object>> kernels;

    HostKernels(Machine machine, HostStreams streams, Workers workers, HostAssertions assertions) {
        this.machine = machine;
        this.streams = streams;
        this.workers = workers;
        this.assertions = assertions;
        modules = machine.part("modules", ConcurrentHashMap::new);
        kernels = machine.part("kernels", ConcurrentHashMap::new);
    }

    @Override
    public Set<KernelImage.Form> forms(int device) {
        return Set.of(KernelImage.Form.JAVA);
    }

    @Override
    public boolean takesStructures() {
        return true;
    }

    @Override
    public long loadModule(int device, KernelImage image) {
        Map<String, Object> code = new HashMap<>();
        // By name, since the image may come from another generation.
        image.javaKernels()
                .forEach((name, kernel) -> code.put(
                        name, kernel.getClass().getName().equals(InvertKernel.class.getName()) ? OWN_KERNEL : kernel));
        long module = machine.newHandle();
        modules.put(module, code);
        return module;
    }

    @Override
    public void unloadModule(int device, long module) {
        modules.remove(module);
    }

    @Override
    public long findKernel(int device, long module, String name) {
        Map<String, Object> names = modules.getOrDefault(module, Map.of());
        Object code = names.get(name);
        if (code == null) {
            throw new BadArgumentException(
                    "The module has no kernel '" + name + "'; it has " + new TreeSet<>(names.keySet()) + ".");
        }
        long kernel = machine.newHandle();
        kernels.put(kernel, Map.entry(name, code));
        return kernel;
    }

    @Override
    public Optional<List<KernelParameter>> parameters(int device, long kernel) {
        Map.Entry<String, Object> named = kernels.get(kernel);
        return named == null ? Optional.empty() : codeOf(named).parameters();
    }

    private static JavaKernel codeOf(Map.Entry<String, Object> named) {
        return named.getValue() instanceof JavaKernel given ? given : new InvertKernel();
    }

    @Override
    public void releaseKernel(int device, long kernel) {
        kernels.remove(kernel);
    }

    @Override
    public void launch(int device, long stream, long kernel, LaunchShape shape, KernelArguments arguments) {
        Map.Entry<String, Object> named = kernels.get(kernel);
        if (named == null) {
            throw new BadArgumentException("host:" + device + " has no kernel " + kernel + ".");
        }
        JavaKernel code = codeOf(named);
        // A kernel that runs a whole block has its own variables in place of the shared memory that other forms need.
        if ((shape.sharedBytes() > 0 && !code.runsPerBlock()) || shape.clusters() > 0) {
            throw new BadArgumentException("host:" + device + " has neither shared memory nor clusters, so it cannot"
                    + " launch the kernel " + named.getKey() + " as " + shape + ".");
        }
        if ((double) shape.gridX() * shape.gridY() * shape.gridZ() > Launch.MOST_BLOCKS) {
            throw new BadArgumentException("host:" + device + " runs at most 2^60 blocks at once, not " + shape + ".");
        }
        Launch.Call call = new Launch.Call(device, named.getKey(), code, shape, new ArgumentValues(arguments));
        streams.submit(device, stream, "launch", new Launch(machine, workers, assertions, call));
    }

    @Override
    public Optional<KernelImage> selfTestImage() {
        return Optional.of(KernelImage.ofJava(Map.of(SELF_TEST_KERNEL, new InvertKernel())));
    }
}
