package io.accelport.vendortests;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.doubles.DriverDouble;
import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.LibrarySearch;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.Capability;
import io.accelport.spi.Handover;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A backend on its own fake driver. Closing it releases what its helpers made, and fails on any leak or violation. */
public final class Rig implements AutoCloseable {
    private final DriverDouble driver;
    private final Map<String, String> options = new ConcurrentHashMap<>();
    private final Map<String, String> settings = new ConcurrentHashMap<>();
    private final Deque<Runnable> releases = new ArrayDeque<>();
    private final Set<String> stranded = new HashSet<>();
    private Backend backend;

    Rig(DriverDouble driver, BackendProvider provider) {
        this.driver = driver;
        options.putAll(driver.options());
        backend = provider.open(context(null));
    }

    /** Loads a library as other code in the process would. */
    public static DriverLibrary load(Path file) {
        return LibrarySearch.of("test", file.toString()).open(BackendContext.of(Map.of("library", file.toString())));
    }

    /** Returns the fake driver. */
    public DriverDouble driver() {
        return driver;
    }

    /** Returns the backend that serves now. */
    public Backend backend() {
        return backend;
    }

    /** Returns its memory. */
    public AllocatorHooks memory() {
        return backend.memory();
    }

    /** Returns its streams. */
    public StreamProvider streams() {
        return backend.streams();
    }

    /** Returns a capability that it must have. */
    public <T extends Capability> T capability(Class<T> type) {
        return backend.capability(type).orElseThrow();
    }

    /** Returns the options, which a test may change. */
    public Map<String, String> options() {
        return options;
    }

    /** Returns the allocator settings, which a test may change. */
    public Map<String, String> settings() {
        return settings;
    }

    /** Returns what the core would give a backend that follows this one, or none. */
    public BackendContext context(@Nullable Handover predecessor) {
        String domain = predecessor == null ? "" : predecessor.domain();
        Map<String, Object> state = predecessor == null ? Map.of() : Map.copyOf(predecessor.state());
        return new BackendContext() {
            @Override
            public Optional<String> option(String name) {
                return Optional.ofNullable(options.get(name));
            }

            @Override
            public Optional<String> setting(String key) {
                return Optional.ofNullable(settings.get(key));
            }

            @Override
            public Optional<Map<String, Object>> predecessorState(String asked) {
                return asked.equals(domain) ? Optional.of(state) : Optional.empty();
            }
        };
    }

    /** Detaches the backend and only then opens its successor, as an update in place does. */
    public void handOverTo(BackendProvider provider) {
        Handover handover = capability(Handover.class);
        BackendContext context = context(handover);
        handover.detach();
        backend = provider.open(context);
    }

    /** Runs an action with the device bound. */
    public void on(int device, Runnable action) {
        long token = backend.devices().bind(device);
        try {
            action.run();
        } finally {
            backend.devices().restore(token);
        }
    }

    /** Makes a call with the device bound, and returns its answer. */
    public long get(int device, LongSupplier call) {
        long[] answer = new long[1];
        on(device, () -> answer[0] = call.getAsLong());
        return answer[0];
    }

    /** Adds a step to the closing, with the device bound and idle. Later steps run first. */
    public void finallyOn(int device, Runnable release) {
        releases.push(() -> on(device, () -> {
            streams().synchronizeDevice(device);
            release.run();
        }));
    }

    /** Allocates device memory that holds the bytes, with the backend's padding after them. */
    public long holding(int device, byte[] bytes) {
        long size = (long) bytes.length + memory().padding();
        long address = get(device, () -> memory().allocate(device, size));
        finallyOn(device, () -> memory().free(device, address, size));
        driver.write(address, bytes);
        return address;
    }

    /** Downloads through the default stream. */
    public byte[] download(int device, long address, int length) {
        HostRegion host = HostRegion.of(ByteBuffer.allocateDirect(length));
        on(device, () -> {
            memory().download(device, stream(device), address, host);
            streams().synchronizeStream(device, stream(device));
        });
        byte[] bytes = new byte[length];
        host.window(0, length).get(bytes);
        return bytes;
    }

    /** Returns the device's default stream. */
    public long stream(int device) {
        return get(device, () -> streams().defaultStream(device));
    }

    /** Loads a module on device 0 and finds a kernel in it. */
    public long kernel(byte[] image, String name) {
        long module = get(0, () -> capability(Kernels.class).loadModule(0, KernelImage.ofBinary(image)));
        finallyOn(0, () -> capability(Kernels.class).unloadModule(0, module));
        return get(0, () -> capability(Kernels.class).findKernel(0, module, name));
    }

    /** Allows for a kind of handle that the driver refuses to release on a lost device. */
    public void mayStrand(String kind) {
        stranded.add(kind);
    }

    @Override
    public void close() {
        try (driver) {
            driver.resume();
            releases.forEach(Runnable::run);
            backend.close();
            assertThat(driver.violations()).isEmpty();
            assertThat(driver.leaks().keySet()).isSubsetOf(stranded);
        }
    }
}
