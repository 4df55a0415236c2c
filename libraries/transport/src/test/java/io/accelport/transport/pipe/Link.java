package io.accelport.transport.pipe;

import io.accelport.transport.Node;
import java.util.function.Consumer;

/** Both ends of a pipe. */
record Link(Pipe client, Pipe server) {
    static Link between(Node client, Node server) {
        return between(client, options -> {}, server, options -> {});
    }

    static Link between(Node client, Consumer<PipeOptions> ofClient, Node server, Consumer<PipeOptions> ofServer) {
        return to(server.pipes(ofServer).listen(0), client.pipes(ofClient));
    }

    static Link to(Listener listener, Pipes clients) {
        return new Link(
                clients.connect(listener.address()).join(), listener.accept().join());
    }
}
