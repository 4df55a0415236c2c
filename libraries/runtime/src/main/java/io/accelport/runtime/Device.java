package io.accelport.runtime;

import io.accelport.registry.internal.table.Registry;
import io.accelport.runtime.internal.driver.BackendResources;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.runtime.internal.driver.DeviceDriver;
import io.accelport.runtime.internal.timeline.Activity;
import io.accelport.runtime.internal.timeline.Span;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.Capability;
import io.accelport.spi.DeviceId;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.ElementType;
import io.accelport.spi.Handover;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.KernelImage;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One device of one {@link Accelport}, which has one such object for each id. It may be kept for good: after a swap it
 * leads to the backend that gets new work. Asking what it is does not open it; its first use does.
 */
public final class Device {
    private final Registry<BackendResources> registry;
    private final Guards guards;
    private final DeviceAssertions assertions;
    private final DeviceId id;
    private final DeviceMemory memory;
    private final Captures captures = new Captures();
    private volatile @Nullable DeviceStream defaultStream;
    private volatile @Nullable Opened opened;

    /** The context that gets new work at one version of the registry. */
    private record Opened(Object version, DeviceContext context) {}

    Device(Registry<BackendResources> registry, Guards guards, DeviceAssertions assertions, DeviceId id) {
        this.assertions = assertions;
        this.registry = registry;
        this.guards = guards;
        this.id = id;
        this.memory = new DeviceMemory(this);
    }

    /** Returns the id, with the backend's real type even if the device was asked for by an alias. */
    public DeviceId id() {
        return id;
    }

    /** Returns the device's name, size and other fixed facts. */
    public DeviceProperties properties() {
        return driver().ask(backend -> backend.devices().properties(id.ordinal()));
    }

    /** Returns the plugin that serves the device now. */
    public BackendInfo backend() {
        return registry.lookup(id.type()).gate().info();
    }

    /** Names the driver and its version. */
    public String driverName() {
        return driver().ask(backend -> backend.driver());
    }

    /** Tells whether a call has reported the device as lost. */
    public boolean isLost() {
        return driver().isLost();
    }

    /** Returns the device's allocator. */
    public DeviceMemory memory() {
        return memory;
    }

    /**
     * Returns the stream that the device has from the start, which needs no closing. So it does not keep a draining backend
     * open: after a swap without a handover, ask for it again.
     */
    public DeviceStream defaultStream() {
        DeviceContext context = context();
        DeviceStream stream = defaultStream;
        return stream != null && stream.context() == context ? stream : renewDefaultStream(context);
    }

    private synchronized DeviceStream renewDefaultStream(DeviceContext context) {
        DeviceStream stream = defaultStream;
        if (stream == null || stream.context() != context) {
            stream = DeviceStream.defaultOf(this, context);
            defaultStream = stream;
        }
        return stream;
    }

    /** Returns the stream of this thread's innermost {@link DeviceStream#guard} on this device, or else the default one. */
    public DeviceStream currentStream() {
        DeviceStream guarded = guards.currentStream(context());
        return guarded != null ? guarded : defaultStream();
    }

    /** Takes a stream of normal priority from the device's pool. */
    public DeviceStream newStream() {
        return newStream(StreamPriority.NORMAL);
    }

    /**
     * Takes an idle stream from the device's pool, or creates one. It is the caller's alone until it is closed, and may
     * come with the cached memory of an earlier user, but never with work. Only if 1,024 closed streams still have work
     * does this call wait, for the oldest.
     */
    public DeviceStream newStream(StreamPriority priority) {
        return newHandle(context -> DeviceStream.pooled(this, context, priority));
    }

    /**
     * Wraps a stream of this device that other code created. It is never destroyed.
     *
     * @param release runs once, on another thread, after the stream is closed and its work has finished; it does not run
     *     if this method throws
     * @throws BadArgumentException if Accelport has the stream already, or the handle means another stream on each thread
     */
    public DeviceStream borrowStream(long nativeHandle, Runnable release) {
        return DeviceStream.borrowed(this, context(), nativeHandle, Objects.requireNonNull(release, "release"));
    }

    /** Allocates host memory, whose contents are undefined, for copies on any device of this backend. It is cached. */
    public HostBuffer allocateHost(long bytes) {
        return newHandle(context -> new HostBuffer(context, bytes));
    }

    /**
     * Returns the forms of {@link KernelImage} that the device takes, best first. The set is empty if the device runs no
     * kernels.
     *
     * @since 0.2
     */
    public Set<KernelImage.Form> kernelForms() {
        return driver().ask(backend -> ImageChoice.forms(backend, id));
    }

    /**
     * Loads the best form of the image that the device can run: a binary, the vendor's source text, portable source or
     * Java objects.
     *
     * @throws UnsupportedFeatureException if the backend runs no kernels, or none in the image's forms
     * @throws BadArgumentException if the image is faulty; the message has the compiler's log, if there is one
     */
    public KernelModule loadModule(KernelImage image) {
        return newHandle(context -> new KernelModule(this, context, Objects.requireNonNull(image, "image")));
    }

    /**
     * Says what computes {@link DeviceStream#gemm} for an element type. It opens the device, and loads the library or builds
     * the kernel.
     *
     * @throws UnsupportedFeatureException if the device has neither a library nor a kernel for it
     * @since 0.2
     */
    public GemmImplementation gemmImplementation(ElementType type) {
        return DeviceGemm.of(context()).implementation(type);
    }

    /** Blocks until the work queued on all of the device's streams has finished. */
    public void synchronize() {
        if (captures.current() != null) {
            throw Capture.refusal("Device.synchronize(), which blocks");
        }
        DeviceContext context = context();
        context.backendResources()
                .services()
                .tracer()
                .run(Activity.SYNCHRONIZE, "the whole device", Span.NO_BYTES, id, context::synchronize);
        context.driverStreams().collectDrained();
        context.afterWait();
        context.launchFailures().checkAll();
    }

    /** Makes the device current on the calling thread until the guard is closed. */
    public Guard guard() {
        return guards.enter(this, context(), null);
    }

    /** Returns the driver's handle for the device's context, for native code, or 0 if the driver has no such thing. */
    public long nativeContext() {
        return context().driver().call(backend -> backend.devices().context(id.ordinal()));
    }

    /** Tells whether the backend has a capability. */
    public boolean supports(Class<? extends Capability> type) {
        return driver().supports(type);
    }

    /**
     * Runs code with one of the backend's capabilities, such as a vendor's own, and with the device bound. A swap waits
     * for the code, which must not keep the capability, and on a virtual thread must not block.
     *
     * @throws UnsupportedFeatureException if the backend lacks it
     */
    public <C extends Capability, R extends @Nullable Object> R withCapability(
            Class<C> type, Function<? super C, ? extends R> body) {
        if (Handover.class.isAssignableFrom(type)) {
            throw new BadArgumentException("Only Accelport itself may use Handover; install a successor instead.");
        }
        return context()
                .driver()
                .<R>inScope(backend -> body.apply(backend.capability(type)
                        .orElseThrow(() -> new UnsupportedFeatureException(
                                id + " lacks the capability " + type.getName() + "."))));
    }

    /** Makes a handle on the backend that gets new work, or on its successor if it finishes draining meanwhile. */
    private <H> H newHandle(Function<DeviceContext, H> make) {
        while (true) {
            BackendResources backendResources = registry.lookup(id.type());
            try {
                return make.apply(backendResources.context(id.ordinal()));
            } catch (BackendGoneException gone) {
                if (!backendResources.isDraining()) {
                    throw gone;
                }
            }
        }
    }

    DeviceContext context() {
        Opened known = opened;
        return known != null && known.version() == registry.version() ? known.context() : findContext();
    }

    private DeviceContext findContext() {
        Object version = registry.version();
        DeviceContext context = registry.lookup(id.type()).context(id.ordinal());
        opened = new Opened(version, context);
        return context;
    }

    DeviceDriver driver() {
        return registry.lookup(id.type()).driver(id.ordinal());
    }

    DeviceAssertions assertions() {
        return assertions;
    }

    Captures captures() {
        return captures;
    }

    Guards guards() {
        return guards;
    }

    @Override
    public String toString() {
        return id.toString();
    }
}
