package io.accelport.registry.internal.table;

import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.BackendGoneException;
import io.accelport.spi.Capability;
import io.accelport.spi.DriverException;
import io.accelport.spi.ElementType;
import io.accelport.spi.HostMemory;
import io.accelport.spi.HostRegion;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.collective.Collectives;
import io.accelport.spi.internal.Failures;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.Graphs;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import io.accelport.spi.kernel.LibraryHandles;
import io.accelport.spi.kernel.MatrixProducts;
import io.accelport.spi.memory.IpcMemory;
import io.accelport.spi.memory.PeerAccess;
import io.accelport.spi.memory.PinnedMemory;
import io.accelport.spi.memory.VirtualMemory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tries a successor before it gets anyone's work: its streams, events, allocation and copies, and each capability that is
 * in use. Closing it gives back what it took, which is apart because a free may wait for everybody's queued work.
 */
final class SelfTest implements AutoCloseable {
    private static final int BYTES = GatedResources.SELF_TEST_BYTES;
    private static final int HALF = BYTES / 2;

    private final OpenBackend backend;
    private final AllocatorHooks memory;
    private final StreamProvider streams;
    private final BooleanSupplier givenUp;
    private final Deque<Runnable> releases = new ArrayDeque<>();
    private @Nullable GatedResources predecessor;
    private @Nullable Duration warmUpWithin;

    SelfTest(OpenBackend backend, BooleanSupplier givenUp) {
        this.backend = backend;
        this.memory = backend.memory();
        this.streams = backend.streams();
        this.givenUp = givenUp;
    }

    /**
     * Throws if the backend fails.
     *
     * @param lentMemory see {@link GatedResources#allocateForSelfTest}; only these devices are touched
     * @param adopts whether the backend shares its predecessor's handles, and so must be able to use that memory
     */
    void run(Map<Integer, Long> lentMemory, boolean adopts, Set<Class<? extends Capability>> inUse) {
        lentMemory.forEach((device, lent) -> {
            if (device < backend.deviceCount()) {
                bound(device, () -> new OnDevice(device, inUse).run(adopts ? lent : 0));
            }
        });
    }

    /** Keeps the frees away from the captures of whoever is using the devices. */
    void beside(@Nullable GatedResources resources) {
        predecessor = resources;
    }

    /** Has the test of the first device end with a {@link WarmUp}. */
    void warmUp(@Nullable Duration openTimeout) {
        warmUpWithin = openTimeout;
    }

    @Override
    public void close() {
        Failures failures = new Failures();
        releases.forEach(failures::attempt);
        failures.throwIfAny();
    }

    private void bound(int device, Runnable calls) {
        long token = backend.devices().bind(device);
        try {
            calls.run();
        } finally {
            backend.devices().restore(token);
        }
    }

    private final class OnDevice {
        private final int device;
        private final Set<Class<? extends Capability>> inUse;
        private final long stream;
        private final WarmUp warmUp;

        OnDevice(int device, Set<Class<? extends Capability>> inUse) {
            this.device = device;
            this.inUse = inUse;
            stream = streams.createStream(device, StreamPriority.NORMAL);
            later(() -> streams.destroyStream(device, stream));
            warmUp = new WarmUp(backend, device, stream);
        }

        void run(long lent) {
            try {
                awaitByEvent();
                unlessFull(() -> inMemory(lent));
                ifInUse(Collectives.class, it -> it.supports(ElementType.FLOAT32));
                ifInUse(LibraryHandles.class, LibraryHandles::libraries);
                ifInUse(PeerAccess.class, this::peers);
                ifInUse(AssertionMemory.class, this::assertions);
                Duration timeout = warmUpWithin;
                warmUpWithin = null;
                if (timeout != null) {
                    unlessFull(() -> warmUp.run(timeout, givenUp));
                }
            } catch (RuntimeException | Error e) {
                // If this wait fails, work may still be running, and its memory is better lost than freed.
                try {
                    streams.synchronizeStream(device, stream);
                } catch (RuntimeException | Error unfinished) {
                    releases.clear();
                }
                throw e;
            }
        }

        private void inMemory(long lent) {
            HostRegion host = hostMemory();
            if (lent != 0) {
                roundTrip(host, lent, "its predecessor's memory");
            }
            ifInUse(VirtualMemory.class, it -> pages(it, host));
            long own = memory.allocate(device, BYTES);
            later(() -> memory.free(device, own, BYTES));
            roundTrip(host, own, "a new allocation");
            warmUp.addCopies(host, own);
            ifInUse(Kernels.class, it -> it.selfTestImage().ifPresent(image -> kernel(it, image, host, own)));
            ifInUse(MatrixProducts.class, it -> product(it, host, own));
            ifInUse(Graphs.class, it -> graph(it, host, own));
            ifInUse(IpcMemory.class, it -> {
                byte[] handle = it.export(device, own, BYTES);
                later(() -> it.withdraw(device, own, handle));
            });
        }

        private HostRegion hostMemory() {
            boolean pin = memory.needsPinnedMemory() || inUse.contains(PinnedMemory.class);
            PinnedMemory pinned = pin ? backend.capability(PinnedMemory.class).orElse(null) : null;
            long address = pinned == null ? HostMemory.allocate(BYTES, 64) : pinned.allocatePinned(device, BYTES);
            later(pinned == null ? () -> HostMemory.free(address) : () -> pinned.freePinned(device, address, BYTES));
            return HostRegion.at(address, BYTES);
        }

        private void roundTrip(HostRegion host, long address, String what) {
            byte[] pattern = randomBytes();
            upload(host, pattern, address);
            memory.copy(device, stream, address, address + HALF, HALF);
            expect(host, address + HALF, pattern, "from " + what);
        }

        private void pages(VirtualMemory pages, HostRegion host) {
            long size = pages.granularity(device);
            long address = pages.reserve(device, size);
            later(() -> pages.unreserve(device, address, size));
            long page = pages.createPage(device, size);
            later(() -> pages.destroyPage(device, page, size));
            pages.map(device, address, size, page);
            later(() -> pages.unmap(device, address, size));
            if (size >= BYTES) {
                roundTrip(host, address, "a mapped page");
            }
        }

        private void kernel(Kernels kernels, KernelImage image, HostRegion host, long address) {
            long module = kernels.loadModule(device, image);
            later(() -> kernels.unloadModule(device, module));
            long kernel = kernels.findKernel(device, module, Kernels.SELF_TEST_KERNEL);
            later(() -> kernels.releaseKernel(device, kernel));
            byte[] pattern = randomBytes();
            upload(host, pattern, address);
            Runnable launch =
                    () -> kernels.launch(device, stream, kernel, LaunchShape.grid(1), new InvertArguments(address));
            launch.run();
            for (int i = 0; i < HALF; i++) {
                pattern[i] = (byte) ~pattern[i];
            }
            expect(host, address, pattern, "after a kernel");
            warmUp.add(launch);
        }

        private void product(MatrixProducts products, HostRegion host, long address) {
            products.library(device);
            if (!products.supports(device, ElementType.FLOAT32)) {
                return;
            }
            long handle = products.createHandle(device, stream);
            if (handle != 0) {
                later(() -> products.destroyHandle(device, handle));
            }
            upload(host, floats(1, 2, 3, 4, 5, 6, 7, 8, 0, 0, 0, 0), address);
            products.gemm(device, stream, handle, Gemm.of(2, 2, 2), address, address + 16, address + 32);
            expect(host, address + 32, floats(19, 22, 43, 50), "after a matrix product");
        }

        private void graph(Graphs graphs, HostRegion host, long address) {
            Runnable end = predecessor == null ? () -> {} : predecessor.openCapture(device);
            if (end == null) {
                // The predecessor's users are waiting for the whole device, which rules a capture out.
                return;
            }
            long graph;
            try {
                graph = capture(graphs, () -> memory.copy(device, stream, address, address + HALF, HALF));
            } finally {
                end.run();
            }
            later(() -> graphs.destroyGraph(device, graph));
            long executable = graphs.instantiate(device, graph);
            later(() -> graphs.destroyExecutable(device, executable));
            byte[] pattern = randomBytes();
            upload(host, pattern, address);
            graphs.launchGraph(device, stream, executable);
            expect(host, address + HALF, pattern, "after a graph");
        }

        private long capture(Graphs graphs, Runnable work) {
            graphs.beginCapture(device, stream);
            try {
                work.run();
            } catch (RuntimeException | Error e) {
                graphs.destroyGraph(device, graphs.endCapture(device, stream));
                throw e;
            }
            return graphs.endCapture(device, stream);
        }

        private void peers(PeerAccess access) {
            for (int peer = 0; peer < backend.deviceCount(); peer++) {
                if (peer != device) {
                    access.canAccess(device, peer);
                }
            }
        }

        private void assertions(AssertionMemory assertions) {
            long address = assertions.allocateAssertions(device);
            later(() -> assertions.freeAssertions(device, address));
            assertions.assertionsOnDevice(device, address);
        }

        private void upload(HostRegion host, byte[] bytes, long address) {
            if (givenUp.getAsBoolean()) {
                throw new BackendGoneException("The self-test was given up.");
            }
            host.window(0, BYTES).put(bytes).put(new byte[BYTES - bytes.length]);
            memory.upload(device, stream, host.slice(0, bytes.length), address);
        }

        private void expect(HostRegion host, long address, byte[] bytes, String where) {
            memory.download(device, stream, address, host.slice(HALF, bytes.length));
            awaitByEvent();
            if (!host.window(HALF, bytes.length).equals(ByteBuffer.wrap(bytes))) {
                throw new DriverException(
                        "Its self-test read back wrong bytes " + where + " on device " + device + ".");
            }
            streams.synchronizeStream(device, stream);
        }

        private void awaitByEvent() {
            long event = streams.createEvent(device, false);
            try {
                event = streams.record(device, event, stream);
                streams.synchronizeEvent(device, event);
                if (!streams.isFinished(device, event)) {
                    throw new DriverException("In its self-test an event was unfinished after a wait for it.");
                }
            } finally {
                streams.destroyEvent(device, event);
            }
        }

        private <C extends Capability> void ifInUse(Class<C> type, Consumer<C> test) {
            if (inUse.contains(type)) {
                unlessFull(() -> backend.capability(type).ifPresent(test));
            }
        }

        private void unlessFull(Runnable test) {
            try {
                test.run();
            } catch (OutOfDeviceMemoryException full) {
                // The predecessor's users have filled the device, which says nothing about the successor.
                streams.synchronizeStream(device, stream);
            }
        }

        private void later(Runnable release) {
            Runnable whileBound = () -> bound(device, release);
            GatedResources others = inUse.contains(Graphs.class) ? predecessor : null;
            releases.push(others == null ? whileBound : () -> others.afterCaptures(device, whileBound));
        }
    }

    /** Lent memory still holds an earlier test's bytes, so the same ones again would prove nothing. */
    private static byte[] randomBytes() {
        byte[] bytes = new byte[HALF];
        ThreadLocalRandom.current().nextBytes(bytes);
        return bytes;
    }

    private static byte[] floats(float... values) {
        ByteBuffer bytes = ByteBuffer.allocate(values.length * Float.BYTES).order(ByteOrder.nativeOrder());
        bytes.asFloatBuffer().put(values);
        return bytes.array();
    }

    private record InvertArguments(long address) implements KernelArguments {
        @Override
        public int count() {
            return 2;
        }

        @Override
        public Kind kind(int index) {
            return index == 0 ? Kind.ADDRESS : Kind.INT64;
        }

        @Override
        public long bits(int index) {
            return index == 0 ? address : HALF;
        }

        @Override
        public long extent(int index) {
            return index == 0 ? HALF : 0;
        }
    }
}
