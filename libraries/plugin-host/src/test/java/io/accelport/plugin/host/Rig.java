package io.accelport.plugin.host;

import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.Capability;
import io.accelport.spi.Handover;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** An open host backend with two devices, and short ways to use device 0. */
final class Rig implements AutoCloseable {
    final Backend backend;
    final AllocatorHooks memory;
    final StreamProvider streams;
    final Kernels kernels;

    record Argument(KernelArguments.Kind kind, long bits, long extent) {}

    Rig() {
        this(new HostProvider());
    }

    Rig(BackendProvider provider) {
        this(provider.open(BackendContext.of(Map.of("devices", "2"))));
    }

    private Rig(Backend backend) {
        this.backend = backend;
        memory = backend.memory();
        streams = backend.streams();
        kernels = capability(Kernels.class);
    }

    static Argument buffer(long address, long bytes) {
        return new Argument(KernelArguments.Kind.ADDRESS, address, bytes);
    }

    static Argument int32(int value) {
        return new Argument(KernelArguments.Kind.INT32, value, 0);
    }

    static Argument int64(long value) {
        return new Argument(KernelArguments.Kind.INT64, value, 0);
    }

    static ByteBuffer peek(long address, int bytes) {
        return HostRegion.at(address, bytes).window(0, bytes);
    }

    Rig successor(BackendProvider provider) {
        Handover handover = capability(Handover.class);
        return new Rig(provider.open(new BackendContext() {
            @Override
            public Optional<String> option(String name) {
                return Optional.empty();
            }

            @Override
            public Optional<Map<String, Object>> predecessorState(String domain) {
                return Optional.of(handover.state()).filter(state -> domain.equals(handover.domain()));
            }
        }));
    }

    <T extends Capability> T capability(Class<T> type) {
        return backend.capability(type).orElseThrow();
    }

    long newStream() {
        return streams.createStream(0, StreamPriority.NORMAL);
    }

    long record(long stream) {
        return streams.record(0, streams.createEvent(0, true), stream);
    }

    long zeros(int bytes) {
        long address = memory.allocate(0, bytes);
        peek(address, bytes).put(new byte[bytes]);
        return address;
    }

    /** Holds a stream up until the returned future is completed. */
    CompletableFuture<Void> block(long stream) {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        launch(stream, load(invocation -> gate.join()), LaunchShape.grid(1));
        return gate;
    }

    long load(JavaKernel kernel) {
        return kernels.findKernel(0, kernels.loadModule(0, KernelImage.ofJava(Map.of("test", kernel))), "test");
    }

    long loadSelfTest() {
        return kernels.findKernel(
                0, kernels.loadModule(0, kernels.selfTestImage().orElseThrow()), Kernels.SELF_TEST_KERNEL);
    }

    void launch(long stream, long kernel, LaunchShape shape, Argument... arguments) {
        kernels.launch(0, stream, kernel, shape, new Listed(List.of(arguments)));
    }

    @Override
    public void close() {
        backend.close();
    }

    private record Listed(List<Argument> values) implements KernelArguments {
        @Override
        public int count() {
            return values.size();
        }

        @Override
        public Kind kind(int index) {
            return values.get(index).kind();
        }

        @Override
        public long bits(int index) {
            return values.get(index).bits();
        }

        @Override
        public long extent(int index) {
            return values.get(index).extent();
        }
    }
}
