package io.accelport.benchmarks.pipe;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;

/** The two kinds of socket within one machine. */
public enum Loopback {
    TCP,
    UNIX;

    SocketAddress freeAddress() throws IOException {
        if (this == TCP) {
            return new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        }
        Path folder = Files.createTempDirectory("accelport");
        Path socket = folder.resolve("socket");
        folder.toFile().deleteOnExit();
        socket.toFile().deleteOnExit();
        return UnixDomainSocketAddress.of(socket);
    }
}
