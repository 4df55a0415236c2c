package io.accelport.benchmarks.pipe;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.transport.Message;
import io.accelport.transport.Tensor;
import io.accelport.transport.pipe.Listener;
import io.accelport.transport.pipe.Pipe;
import io.accelport.transport.pipe.Pipes;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The exchanges of {@link SocketBenchmark} over a pipe. Each end has threads of its own, as in two processes. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@SuppressWarnings({
    "NullAway.Init", // JMH sets the fields.
    "FutureReturnValueIgnored" // A send that fails also fails the receive that is waited for.
})
public class PipeBenchmark {
    private static final int CHAIN = 100;
    private static final Message SHORT = Message.builder("short")
            .payload(new byte[PipeComparison.SHORT_BYTES])
            .build();

    @Param
    public Loopback socket;

    /** Whether futures complete on the event loop, and the far end answers from there. */
    @Param("false")
    public boolean callbacks;

    private final Accelport port = Accelport.open();
    private Pipes client;
    private Pipes server;
    private Pipe near;
    private DeviceBuffer buffer;
    private Message tensor;

    @Setup
    public void connect() throws IOException {
        DeviceStream stream = port.device("host:0").defaultStream();
        buffer = stream.allocate(PipeComparison.TENSOR_BYTES);
        stream.fill(buffer, (byte) 1);
        tensor = Message.builder("tensor").tensor(Tensor.ofBytes(buffer)).build();
        client = openPipes();
        server = openPipes();
        Listener listener = server.listen(socket.freeAddress());
        near = client.connect(listener.address()).join();
        Pipe far = listener.accept().join();
        if (callbacks) {
            answerInCallbacks(far);
        } else {
            new Thread(() -> answerBlocking(far)).start();
        }
    }

    @Benchmark
    public Message tensor() {
        return exchange(tensor).join();
    }

    @Benchmark
    public Message roundTrip() {
        return exchange(SHORT).join();
    }

    /** Each reply's callback sends the next request, so no thread but the two event loops takes part. */
    @Benchmark
    @OperationsPerInvocation(CHAIN)
    public Message chainedRoundTrips() {
        CompletableFuture<Message> last = exchange(SHORT);
        for (int i = 1; i < CHAIN; i++) {
            last = last.thenCompose(reply -> exchange(SHORT));
        }
        return last.join();
    }

    @TearDown
    public void close() {
        client.close();
        server.close();
        buffer.close();
        port.close();
    }

    private Pipes openPipes() {
        return callbacks ? Pipes.open(port, options -> options.completeOn(Runnable::run)) : Pipes.open(port);
    }

    private CompletableFuture<Message> exchange(Message request) {
        near.send(request);
        return near.receive();
    }

    private static void answerBlocking(Pipe far) {
        try {
            while (true) {
                far.receive().join().close();
                far.send(SHORT);
            }
        } catch (CompletionException ended) {
            far.close();
        }
    }

    private static void answerInCallbacks(Pipe far) {
        far.receive().thenAccept(request -> {
            far.send(SHORT);
            answerInCallbacks(far);
        });
    }
}
