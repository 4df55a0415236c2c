package io.accelport.examples.transfer;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceStream;
import io.accelport.transport.DeviceMap;
import io.accelport.transport.Message;
import io.accelport.transport.Tensor;
import io.accelport.transport.pipe.Listener;
import io.accelport.transport.pipe.Pipe;
import io.accelport.transport.pipe.Pipes;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Serves every peer that connects, all at once, until one has sent a good message. */
@Command(name = "receive", description = "Wait for one good message, and write its tensor to a file.")
public final class Receive implements Callable<Integer> {
    @Option(names = "--port", required = true, paramLabel = "N", description = "The loopback TCP port; 0 picks one.")
    int tcpPort;

    @Option(names = "--device", required = true, paramLabel = "ID", description = "The device, such as host:0.")
    String device = "";

    @Option(names = "--share-memory", description = "Use the backend's IPC if the sender does too.")
    boolean shareMemory;

    @Parameters(paramLabel = "OUT", description = "The file to write.")
    Path file = Path.of("");

    private final CompletableFuture<Delivery> first = new CompletableFuture<>();

    private record Delivery(Message message, Pipe pipe) {}

    @Override
    public Integer call() throws IOException {
        DeviceFiles.checkWritable(file);
        try (Accelport port = Accelport.open();
                DeviceStream stream = port.device(device).newStream();
                Pipes pipes = Pipes.open(port, options -> {
                    options.receiveMap(DeviceMap.allTo(device));
                    if (shareMemory) {
                        options.shareMemory();
                    }
                });
                Listener listener = pipes.listen(tcpPort)) {
            System.out.println("listening on port " + ((InetSocketAddress) listener.address()).getPort());
            serve(listener, stream);
            Delivery delivery = first.join();
            try (Message message = delivery.message()) {
                Tensor tensor = message.tensors().get(0);
                DeviceFiles.save(tensor.data(), stream, file);
                System.out.println("received " + tensor.data().size() + " bytes on " + tensor.device());
            }
            // The file is good even if the sender did not stay for its receipt.
            delivery.pipe()
                    .send(Message.builder("receipt").build())
                    .handle((sent, failure) -> true)
                    .join();
            return 0;
        }
    }

    // The stages report their own failures, and accepting ends when the listener closes.
    @SuppressWarnings("FutureReturnValueIgnored")
    private void serve(Listener listener, DeviceStream stream) {
        listener.accept().thenAccept(pipe -> {
            pipe.receive(stream).whenComplete((message, failure) -> {
                if (failure != null) {
                    drop(pipe, String.valueOf(failure.getMessage()));
                } else if (message.tensors().size() != 1 || !first.complete(new Delivery(message, pipe))) {
                    drop(pipe, "Its message has " + message.tensors().size() + " tensors, and not one.");
                    message.close();
                    pipe.close();
                }
            });
            serve(listener, stream);
        });
    }

    private void drop(Pipe pipe, String why) {
        if (!first.isDone()) {
            System.err.println("dropped " + pipe.peer() + " and still waiting: " + why);
        }
    }
}
