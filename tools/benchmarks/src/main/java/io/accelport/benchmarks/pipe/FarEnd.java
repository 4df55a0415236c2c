package io.accelport.benchmarks.pipe;

import io.accelport.runtime.Accelport;
import io.accelport.transport.Message;
import io.accelport.transport.pipe.Listener;
import io.accelport.transport.pipe.Pipe;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;

/** The JVM that answers {@link NearEnd}. It prints a port for each way, and ends with its input. */
@SuppressWarnings("FutureReturnValueIgnored") // A failure here fails the receive that the other JVM waits for.
public final class FarEnd {
    static final Message SHORT =
            Message.builder("short").payload(new byte[Way.SHORT_BYTES]).build();

    private FarEnd() {}

    public static void main(String[] args) throws IOException {
        Accelport port = Accelport.open();
        for (Way way : Way.values()) {
            SocketAddress wanted = way.address(Path.of(args[0]), 0);
            if (way.isPipe) {
                Listener listener = way.open(port).listen(wanted);
                announce(listener.address());
                answer(listener.accept().join(), way);
            } else {
                try (ServerSocketChannel server = ServerSocketChannel.open(
                        way.isUnix ? StandardProtocolFamily.UNIX : StandardProtocolFamily.INET)) {
                    announce(server.bind(wanted).getLocalAddress());
                    forever(new BareSocket(server.accept(), way)::answer);
                }
            }
        }
        System.in.readAllBytes();
        Runtime.getRuntime().halt(0);
    }

    private static void announce(SocketAddress bound) {
        System.out.println(bound instanceof InetSocketAddress host ? host.getPort() : 0);
    }

    private static void answer(Pipe pipe, Way way) {
        if (way == Way.TCP_CALLBACKS) {
            pipe.receive().thenAccept(request -> {
                pipe.send(SHORT);
                answer(pipe, way);
            });
        } else {
            forever(() -> {
                pipe.receive().join().close();
                pipe.send(SHORT);
            });
        }
    }

    private static void forever(Runnable answer) {
        new Thread(() -> {
                    while (true) {
                        answer.run();
                    }
                })
                .start();
    }
}
