package io.accelport.runtime;

import io.accelport.runtime.internal.driver.Cleanup;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DriverResources.Resource;
import io.accelport.runtime.internal.driver.OpenHandles;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;

/** Code that is loaded on one device, from {@link Device#loadModule}. It survives a handover, and must be closed. */
public final class KernelModule extends Handle implements AutoCloseable {
    private final Device device;
    private final DeviceContext context;
    private final Resource module;
    private final KernelImage.Form form;
    private final PortableDeclarations declarations;
    private final OpenHandles.Entry handleEntry;
    private final ReentrantLock lookup = new ReentrantLock();
    private final Map<String, Resource> kernels = new HashMap<>();
    private final Map<String, KernelSignature> signatures = new HashMap<>();

    KernelModule(Device device, DeviceContext context, KernelImage image) {
        this.device = device;
        this.context = context;
        declarations = new PortableDeclarations(image);
        ImageChoice.Loaded loaded = new ImageChoice(context, image).load();
        module = loaded.module();
        form = loaded.form();
        handleEntry = context.backendResources().openHandles().add("module", device.id(), 0);
    }

    /** Returns the device that it is loaded on. */
    public Device device() {
        return device;
    }

    /**
     * Returns the form of the image that the device took.
     *
     * @since 0.2
     */
    public KernelImage.Form form() {
        return form;
    }

    /**
     * Finds a kernel.
     *
     * @throws BadArgumentException if the module has none of that name
     */
    public Kernel kernel(String name) {
        return find(name, false);
    }

    /**
     * Finds a kernel that makes {@linkplain DeviceAssertions device-side assertions}. Each launch supplies the kernel's
     * last two arguments, which assertions need, whether assertions are on or off.
     */
    public Kernel assertingKernel(String name) {
        return find(name, true);
    }

    private Kernel find(String name, boolean asserts) {
        if (name.isEmpty() || name.indexOf('\0') >= 0) {
            throw new BadArgumentException("A kernel's name cannot be empty or contain a zero character.");
        }
        acquire();
        lookup.lock();
        try {
            context.driver().checkUsable();
            long handle = kernels.computeIfAbsent(name, this::create).handle();
            KernelSignature signature = signatures.computeIfAbsent(name, absent -> describe(name, handle));
            Kernel kernel = new Kernel(this, name, handle, signature, asserts);
            if (asserts) {
                signature.requireAssertionParameters(kernel);
            }
            return kernel;
        } finally {
            lookup.unlock();
            release();
        }
    }

    private Resource create(String name) {
        int ordinal = device.id().ordinal();
        return context.resources()
                .create(
                        backend -> backend.require(Kernels.class).findKernel(ordinal, module.handle(), name),
                        (backend, handle) -> backend.require(Kernels.class).releaseKernel(ordinal, handle));
    }

    private KernelSignature describe(String name, long handle) {
        return context.driver()
                .call(backend -> new KernelSignature(
                        backend.require(Kernels.class),
                        device.id().ordinal(),
                        handle,
                        () -> declarations.parametersOf(name)));
    }

    /** Waits for the device's queued work, and unloads the code. */
    @Override
    public void close() {
        markClosed();
    }

    DeviceContext context() {
        return context;
    }

    @Override
    boolean deferToLaunch() {
        return context.driverStreams().launchSeats().stream().anyMatch(seat -> seat.defer(this, this::end));
    }

    @Override
    void dispose() {
        try {
            Cleanup.unlessGone(context::synchronize);
            kernels.values().forEach(Resource::destroy);
            module.destroy();
        } finally {
            handleEntry.end();
        }
    }

    @Override
    public String toString() {
        return "module on " + device;
    }
}
