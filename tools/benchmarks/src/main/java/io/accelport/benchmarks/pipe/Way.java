package io.accelport.benchmarks.pipe;

import io.accelport.runtime.Accelport;
import io.accelport.transport.pipe.Pipes;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;

/** One way to carry a request of 64 MiB or 64 bytes, and a reply of 64 bytes. */
enum Way {
    RING_TENSOR(true, false, true),
    UNIX_TENSOR(true, true, true),
    BARE_UNIX_TENSOR(false, true, true),
    TCP_TENSOR(true, false, true),
    BARE_TCP_TENSOR(false, false, true),
    RING_SHORT(true, false, false),
    TCP_SHORT(true, false, false),
    TCP_CALLBACKS(true, false, false),
    BARE_TCP_SHORT(false, false, false),
    BARE_UNIX_SHORT(false, true, false);

    static final int SHORT_BYTES = 64;
    static final int TENSOR_BYTES = 64 << 20;

    final boolean isPipe;
    final boolean isUnix;
    final boolean isLarge;

    Way(boolean isPipe, boolean isUnix, boolean isLarge) {
        this.isPipe = isPipe;
        this.isUnix = isUnix;
        this.isLarge = isLarge;
    }

    /** The ring's ways keep every default. */
    Pipes open(Accelport port) {
        return Pipes.open(port, options -> {
            if (this != RING_TENSOR && this != RING_SHORT) {
                options.ring(false);
            }
            if (this == TCP_CALLBACKS) {
                options.completeOn(Runnable::run);
            }
        });
    }

    SocketAddress address(Path folder, int port) {
        return isUnix
                ? UnixDomainSocketAddress.of(folder.resolve(name()))
                : new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }
}
