package io.accelport.transport.pipe;

import io.accelport.spi.BadArgumentException;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;

/** TLS 1.3 in which each side shows a certificate. */
final class Tls {
    private Tls() {}

    static SSLContext fromPem(Path certificates, Path privateKey, Path trusted) {
        try {
            SslContextBuilder builder = SslContextBuilder.forClient()
                    .sslProvider(SslProvider.JDK)
                    .keyManager(certificates.toFile(), privateKey.toFile())
                    .trustManager(trusted.toFile());
            return ((JdkSslContext) builder.build()).context();
        } catch (SSLException | IllegalArgumentException e) {
            throw new BadArgumentException("Cannot set up TLS from PEM files. " + e.getMessage(), e);
        }
    }

    static SslHandler handler(SSLContext context, SocketAddress peer, boolean accepted, Duration timeout) {
        boolean checksHost = !accepted && peer instanceof InetSocketAddress;
        SSLEngine engine = !accepted && peer instanceof InetSocketAddress host
                ? context.createSSLEngine(host.getHostString(), host.getPort())
                : context.createSSLEngine();
        engine.setUseClientMode(!accepted);
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setProtocols(new String[] {"TLSv1.3"});
        parameters.setNeedClientAuth(accepted);
        if (checksHost) {
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
        }
        engine.setSSLParameters(parameters);
        SslHandler handler = new SslHandler(engine);
        handler.setHandshakeTimeoutMillis(timeout.toMillis());
        return handler;
    }
}
