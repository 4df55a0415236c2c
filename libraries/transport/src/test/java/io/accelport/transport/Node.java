package io.accelport.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.plugin.host.HostProvider;
import io.accelport.plugin.sim.Simulator;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.transport.pipe.PipeOptions;
import io.accelport.transport.pipe.Pipes;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Stands for one process, with the host backend and some simulators. Closing it fails if anything has leaked. */
public final class Node implements AutoCloseable {
    public final Accelport port;
    public final Simulator sim;
    private final List<Simulator> simulators;
    private final List<AutoCloseable> owned = new ArrayList<>();

    public Node(Simulator... simulators) {
        this.simulators =
                simulators.length == 0 ? List.of(Simulator.builder().devices(2).build()) : List.of(simulators);
        sim = this.simulators.get(0);
        port = Accelport.open(options -> {
            options.onlyGivenProviders().provider(new HostProvider());
            this.simulators.forEach(simulator -> options.provider(simulator.provider()));
        });
    }

    public static byte[] randomBytes(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    public static byte[] bytesOf(Tensor tensor) {
        byte[] bytes = new byte[(int) tensor.data().size()];
        tensor.device().defaultStream().copy(tensor.data(), bytes);
        return bytes;
    }

    public static Message messageOf(Tensor... tensors) {
        Message.Builder builder = Message.builder("test");
        List.of(tensors).forEach(builder::tensor);
        return builder.build();
    }

    public static Throwable failureOf(CompletableFuture<?> future) {
        Object result;
        try {
            result = future.join();
        } catch (CompletionException e) {
            return e.getCause();
        }
        throw new AssertionError("Expected a failure, but got " + result);
    }

    public static void assertFails(Throwable failure, TransportException.Reason reason, String... words) {
        assertThat(failure).isInstanceOf(TransportException.class).hasMessageContainingAll(words);
        assertThat(((TransportException) failure).reason())
                .as(failure.getMessage())
                .isEqualTo(reason);
    }

    /** Only the test's own timeout ends a wait for something that never happens. */
    public static void await(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            LockSupport.parkNanos(1_000_000);
            assertThat(Thread.interrupted()).as("timed out").isFalse();
        }
    }

    public <T extends AutoCloseable> T own(T resource) {
        owned.add(0, resource);
        return resource;
    }

    public Pipes pipes(Consumer<PipeOptions> options) {
        return own(Pipes.open(port, options));
    }

    public Device device(String id) {
        return port.device(id);
    }

    public DeviceStream stream(String device) {
        return own(device(device).newStream());
    }

    public Tensor tensor(String device, byte[] bytes) {
        DeviceStream stream = device(device).defaultStream();
        DeviceBuffer buffer = own(stream.allocate(bytes.length));
        stream.copy(bytes, buffer);
        return Tensor.ofBytes(buffer);
    }

    public long allocatedBytes(String device) {
        return device(device).memory().stats().allocatedBytes().current();
    }

    @Override
    public void close() throws Exception {
        try (port) {
            simulators.forEach(Simulator::resumeAll);
            for (AutoCloseable resource : owned) {
                resource.close();
            }
            // A chunk that was closed while it waited for its stream lets go once the runtime has seen that catch up.
            for (int i = 0; i < 20_000 && !port.openHandles().isEmpty(); i++) {
                LockSupport.parkNanos(1_000_000);
            }
            assertThat(port.openHandles()).isEmpty();
        }
        simulators.forEach(simulator -> assertThat(simulator.violations()).isEmpty());
    }
}
