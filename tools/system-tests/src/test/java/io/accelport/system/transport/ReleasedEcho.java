package io.accelport.system.transport;

import io.accelport.runtime.Accelport;
import io.accelport.transport.Message;
import io.accelport.transport.TransportException;
import io.accelport.transport.pipe.Listener;
import io.accelport.transport.pipe.Pipe;
import io.accelport.transport.pipe.Pipes;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletionException;

/** Runs on the released jars, so it uses only their API. It sends back each message of one pipe. */
final class ReleasedEcho {
    private ReleasedEcho() {}

    /** Takes the port to connect to, or 0 to listen. */
    public static void main(String[] args) {
        int target = Integer.parseInt(args[0]);
        try (Accelport port = Accelport.open();
                Pipes pipes = Pipes.open(port);
                Listener listener = pipes.listen(0)) {
            System.out.println(
                    "from " + Pipes.class.getProtectionDomain().getCodeSource().getLocation());
            System.out.println("port " + ((InetSocketAddress) listener.address()).getPort());
            Pipe pipe = (target == 0 ? listener.accept() : pipes.connect(target)).join();
            while (true) {
                try (Message message = pipe.receive().join()) {
                    pipe.send(message).join();
                }
            }
        } catch (CompletionException e) {
            System.out.println("ended " + ((TransportException) e.getCause()).reason());
        }
    }
}
