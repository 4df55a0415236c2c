package io.accelport.system.transport;

import io.accelport.runtime.Accelport;
import io.accelport.transport.Message;
import io.accelport.transport.pipe.Listener;
import io.accelport.transport.pipe.Pipe;
import io.accelport.transport.pipe.PipeOptions;
import io.accelport.transport.pipe.Pipes;
import java.net.InetSocketAddress;

/** A process that takes one message from each peer in turn, and sends it back with the device that it arrived on. */
final class Echo {
    private Echo() {}

    public static void main(String[] args) {
        try (Accelport port = Accelport.open();
                Pipes pipes = Pipes.open(port, PipeOptions::shareMemory);
                Listener listener = pipes.listen(0)) {
            System.out.println("port " + ((InetSocketAddress) listener.address()).getPort());
            while (true) {
                try (Pipe pipe = listener.accept().join();
                        Message message = pipe.receive().join()) {
                    Message.Builder reply =
                            Message.builder(message.tensors().get(0).device().toString());
                    message.tensors().forEach(reply::tensor);
                    pipe.send(reply.build()).join();
                }
            }
        }
    }
}
