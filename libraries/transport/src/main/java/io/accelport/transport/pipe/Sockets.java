package io.accelport.transport.pipe;

import io.accelport.spi.BadArgumentException;
import io.accelport.transport.Chunk;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;

/** What differs between TCP and Unix sockets. */
final class Sockets {
    private Sockets() {}

    static boolean isUnix(SocketAddress address) {
        if (!(address instanceof InetSocketAddress || address instanceof UnixDomainSocketAddress)) {
            throw new BadArgumentException(
                    "A pipe needs an InetSocketAddress or a UnixDomainSocketAddress, but was given " + address + ".");
        }
        return address instanceof UnixDomainSocketAddress;
    }

    static void tune(Channel channel, SocketAddress address) {
        if (isUnix(address)) {
            // Unlike TCP's, this buffer does not grow by itself, and a chunk would take several wake-ups of each side.
            channel.config().setOption(ChannelOption.SO_SNDBUF, Chunk.MOST_BYTES);
        } else {
            channel.config().setOption(ChannelOption.TCP_NODELAY, true);
            channel.config().setOption(ChannelOption.SO_KEEPALIVE, true);
        }
    }

    static boolean isWithinMachine(Channel channel) {
        if (channel.remoteAddress() instanceof InetSocketAddress remote
                && channel.localAddress() instanceof InetSocketAddress local) {
            return remote.getAddress().isLoopbackAddress()
                    || remote.getAddress().equals(local.getAddress());
        }
        return channel.localAddress() instanceof UnixDomainSocketAddress;
    }

    /** Returns the innermost message, without the wrappers that Netty and the JDK put round it. */
    static String describe(Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        String text = cause.getMessage() != null
                ? cause.getMessage()
                : cause.getClass().getSimpleName();
        return text.length() > 200 ? text.substring(0, 200) + "..." : text;
    }
}
