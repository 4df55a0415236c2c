package io.accelport.system.transport;

import io.accelport.plugin.sim.Simulator;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.spi.ElementType;
import io.accelport.transport.Message;
import io.accelport.transport.Tensor;
import io.accelport.transport.pipe.Listener;
import io.accelport.transport.pipe.Pipe;
import io.accelport.transport.pipe.Pipes;
import java.net.InetSocketAddress;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** A process that sends and receives messages of all sizes as fast as it can, until it is killed or its pipe ends. */
final class Victim {
    static final int LARGEST = 6 << 20;

    private Victim() {}

    /** Takes a seed, and the port to connect to or 0 to listen. */
    public static void main(String[] args) {
        Random random = new Random(Long.parseLong(args[0]));
        int target = Integer.parseInt(args[1]);
        Accelport port = open();
        Pipes pipes = Pipes.open(port, options -> options.ring(random.nextInt(4) > 0));
        DeviceBuffer buffer = port.device("sim:0").defaultStream().allocate(LARGEST);
        Listener listener = pipes.listen(0);
        System.out.println("port " + ((InetSocketAddress) listener.address()).getPort());
        Pipe pipe = (target == 0 ? listener.accept() : pipes.connect(target)).join();
        talk(pipe, buffer, random, () -> {}).join();
    }

    static Accelport open() {
        return Accelport.open(options -> options.onlyGivenProviders()
                .provider(Simulator.builder().build().provider()));
    }

    /** Returns a future that fails once both directions have. */
    static CompletableFuture<?> talk(Pipe pipe, DeviceBuffer buffer, Random random, Runnable onMessage) {
        Executor ownThread = task -> new Thread(task).start();
        Runnable sending = () -> {
            while (true) {
                pipe.send(anyMessage(buffer, random)).join();
            }
        };
        Runnable receiving = () -> {
            while (true) {
                pipe.receive().join().close();
                onMessage.run();
            }
        };
        return CompletableFuture.allOf(
                CompletableFuture.runAsync(receiving, ownThread), CompletableFuture.runAsync(sending, ownThread));
    }

    private static Message anyMessage(DeviceBuffer buffer, Random random) {
        Message.Builder message = Message.builder("any");
        long size = 1L + random.nextInt(LARGEST >> random.nextInt(12));
        return switch (random.nextInt(4)) {
            case 0 -> message.payload(new byte[(int) size >> 4]).build();
            case 1 ->
                message.tensor(Tensor.strided(buffer, ElementType.INT8, new long[] {size / 512}, new long[] {500}))
                        .build();
            default -> message.tensor(Tensor.ofBytes(buffer.slice(0, size))).build();
        };
    }
}
