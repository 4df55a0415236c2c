package io.accelport.examples.transfer;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.AccelportException;
import io.accelport.transport.Message;
import io.accelport.transport.Tensor;
import io.accelport.transport.pipe.Pipe;
import io.accelport.transport.pipe.Pipes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Loads a file onto a device, sends it as a tensor, and waits for the receiver's word that it has it. */
@Command(name = "send", description = "Send a file, as a tensor on a device, to 'receive' on this machine.")
public final class Send implements Callable<Integer> {
    @Option(names = "--port", required = true, paramLabel = "N", description = "The receiver's TCP port.")
    int tcpPort;

    @Option(names = "--device", required = true, paramLabel = "ID", description = "The device, such as host:0.")
    String device = "";

    @Option(names = "--share-memory", description = "Use the backend's IPC if the receiver does too.")
    boolean shareMemory;

    @Option(names = "--timeout", paramLabel = "SECONDS", description = "Give up after this long; 600 by default.")
    int timeoutSeconds = 600;

    @Parameters(paramLabel = "IN", description = "The file to send.")
    Path file = Path.of("");

    @Override
    public Integer call() throws IOException {
        DeviceFiles.checkReadable(file);
        try (Accelport port = Accelport.open();
                DeviceStream stream = port.device(device).newStream();
                Pipes pipes = Pipes.open(port, options -> {
                    if (shareMemory) {
                        options.shareMemory();
                    }
                });
                DeviceBuffer buffer = DeviceFiles.load(file, stream);
                Pipe pipe = await(pipes.connect(tcpPort))) {
            Message message =
                    Message.builder("file").tensor(Tensor.ofBytes(buffer)).build();
            await(pipe.send(message, stream).thenCompose(sent -> pipe.receive()))
                    .close();
            System.out.println("sent " + buffer.size() + " bytes from " + stream.device());
            return 0;
        }
    }

    private <T> T await(CompletableFuture<T> future) throws IOException {
        try {
            return future.orTimeout(timeoutSeconds, TimeUnit.SECONDS).join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof TimeoutException) {
                throw new IOException("The receiver did not take the tensor within " + timeoutSeconds + " seconds.", e);
            }
            throw e.getCause() instanceof AccelportException cause ? cause : e;
        }
    }
}
