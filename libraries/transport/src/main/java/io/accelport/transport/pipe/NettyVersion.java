package io.accelport.transport.pipe;

import io.accelport.spi.UnsupportedFeatureException;
import io.netty.channel.Channel;
import io.netty.util.Version;

/** An application's dependency management may have put Netty 4.1 in place of the one that this module asks for. */
final class NettyVersion {
    private NettyVersion() {}

    /** Looks for a class of 4.2, since a repackaged Netty may not tell its version. */
    static void requireRecent() {
        ClassLoader loader = Channel.class.getClassLoader();
        try {
            Class.forName("io.netty.channel.MultiThreadIoEventLoopGroup", false, loader);
        } catch (ClassNotFoundException tooOld) {
            Version found = Version.identify(loader).get("netty-transport");
            throw new UnsupportedFeatureException("Pipes need Netty 4.2 or later, but this application has "
                    + (found == null ? "an older one" : found.artifactVersion())
                    + ". Upgrade all io.netty artifacts together, for example with io.netty:netty-bom.");
        }
    }
}
