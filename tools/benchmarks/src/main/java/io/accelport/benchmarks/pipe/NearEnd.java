package io.accelport.benchmarks.pipe;

import com.sun.management.ThreadMXBean;
import io.accelport.benchmarks.harness.Cost;
import io.accelport.benchmarks.harness.Processes;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.transport.Message;
import io.accelport.transport.Tensor;
import io.accelport.transport.pipe.Pipe;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** The JVM that asks. All ways take turns, and it prints each one's median time and garbage for an exchange. */
@SuppressWarnings("FutureReturnValueIgnored") // A send that fails also fails the receive that is waited for.
public final class NearEnd {
    static final String MEMCPY = "MEMCPY";

    private static final int WARM_UP_TURNS = 12;
    private static final int TURNS = 21;
    private static final int TENSORS_IN_A_TURN = 2;
    private static final int ROUND_TRIPS_IN_A_TURN = 2000;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private record Contender(String name, int exchanges, IntConsumer run, List<Cost> turns) {
        Contender(String name, boolean large, IntConsumer run) {
            this(name, large ? TENSORS_IN_A_TURN : ROUND_TRIPS_IN_A_TURN, run, new ArrayList<>());
        }

        void takeTurn() {
            long garbage = allocatedBytes();
            long start = System.nanoTime();
            run.accept(exchanges);
            turns.add(new Cost(System.nanoTime() - start, allocatedBytes() - garbage).dividedBy(exchanges));
        }
    }

    private NearEnd() {}

    static ProcessBuilder command(Path java, Class<?> main, Path folder) {
        return Processes.command(
                java,
                "-Xms512m",
                "-Xmx512m",
                "-Xmn64m",
                "-XX:MaxDirectMemorySize=1g",
                "-XX:+UseG1GC",
                "--enable-native-access=ALL-UNNAMED",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName(),
                folder);
    }

    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        Process far = command(Path.of(System.getProperty("java.home"), "bin", "java"), FarEnd.class, folder)
                .start();
        try {
            List<Contender> contenders = connect(far.inputReader(StandardCharsets.UTF_8), folder);
            for (int turn = 0; turn < WARM_UP_TURNS + TURNS; turn++) {
                contenders.forEach(Contender::takeTurn);
            }
            for (Contender each : contenders) {
                Cost median = Cost.medianOf(each.turns.subList(WARM_UP_TURNS, each.turns.size()));
                System.out.println(each.name + " " + median.nanos() + " " + median.garbage());
            }
        } finally {
            far.destroyForcibly().onExit().join();
        }
    }

    private static List<Contender> connect(BufferedReader ports, Path folder) throws IOException {
        Accelport port = Accelport.open();
        DeviceStream stream = port.device("host:0").defaultStream();
        DeviceBuffer buffer = stream.allocate(Way.TENSOR_BYTES);
        stream.fill(buffer, (byte) 1);
        Message tensor =
                Message.builder("tensor").tensor(Tensor.ofBytes(buffer)).build();
        List<Contender> contenders = new ArrayList<>();
        for (Way way : Way.values()) {
            SocketAddress address = way.address(folder, Integer.parseInt(ports.readLine()));
            IntConsumer run = way.isPipe
                    ? over(way.open(port).connect(address).join(), way, way.isLarge ? tensor : FarEnd.SHORT)
                    : repeating(new BareSocket(SocketChannel.open(address), way)::ask);
            contenders.add(new Contender(way.name(), way.isLarge, run));
        }
        ByteBuffer source = ByteBuffer.allocateDirect(Way.TENSOR_BYTES);
        ByteBuffer target = ByteBuffer.allocateDirect(Way.TENSOR_BYTES);
        contenders.add(new Contender(MEMCPY, true, repeating(() -> target.put(0, source, 0, Way.TENSOR_BYTES))));
        return contenders;
    }

    private static IntConsumer over(Pipe pipe, Way way, Message request) {
        Supplier<CompletableFuture<Message>> exchange = () -> {
            pipe.send(request);
            return pipe.receive();
        };
        if (way != Way.TCP_CALLBACKS) {
            return repeating(() -> exchange.get().join());
        }
        return times -> {
            CompletableFuture<Message> start = new CompletableFuture<>();
            CompletableFuture<Message> last = start;
            for (int i = 0; i < times; i++) {
                last = last.thenCompose(reply -> exchange.get());
            }
            start.complete(request);
            last.join();
        };
    }

    private static IntConsumer repeating(Runnable once) {
        return times -> {
            for (int i = 0; i < times; i++) {
                once.run();
            }
        };
    }

    private static long allocatedBytes() {
        return LongStream.of(THREADS.getThreadAllocatedBytes(THREADS.getAllThreadIds()))
                .filter(bytes -> bytes > 0)
                .sum();
    }
}
