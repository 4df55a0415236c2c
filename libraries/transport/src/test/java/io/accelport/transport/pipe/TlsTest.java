package io.accelport.transport.pipe;

import static io.accelport.transport.Node.assertFails;
import static io.accelport.transport.Node.failureOf;
import static io.accelport.transport.Node.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.BadArgumentException;
import io.accelport.transport.Message;
import io.accelport.transport.Node;
import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TlsTest {
    private static final String PASSWORD = "only-for-this-test";

    @TempDir
    static Path folder;

    @AutoClose
    private final Node node = new Node();

    private final Listener listener = node.pipes(as("member", "member")).listen(0);

    @BeforeAll
    static void makeCertificates() throws Exception {
        for (String name : List.of("member", "stranger")) {
            List<String> command = new ArrayList<>();
            command.add(
                    Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
            command.addAll(List.of(("-J-XX:TieredStopAtLevel=1 -genkeypair -keyalg EC -alias key -ext san=dns:localhost"
                            + " -dname CN=" + name + " -keystore " + name + ".p12 -storepass " + PASSWORD)
                    .split(" ", -1)));
            assertThat(new ProcessBuilder(command)
                            .directory(folder.toFile())
                            .start()
                            .waitFor())
                    .isZero();
            KeyStore store = storeOf(name);
            writePem(name + ".crt", "CERTIFICATE", store.getCertificate("key").getEncoded());
            writePem(
                    name + ".key",
                    "PRIVATE KEY",
                    store.getKey("key", PASSWORD.toCharArray()).getEncoded());
        }
    }

    private static KeyStore storeOf(String name) throws Exception {
        return KeyStore.getInstance(folder.resolve(name + ".p12").toFile(), PASSWORD.toCharArray());
    }

    private static void writePem(String file, String label, byte[] der) throws Exception {
        String text = Base64.getMimeEncoder().encodeToString(der);
        Files.writeString(
                folder.resolve(file), "-----BEGIN " + label + "-----\n" + text + "\n-----END " + label + "-----\n");
    }

    private static Consumer<PipeOptions> as(String name, String trusted) {
        return options -> options.tls(
                folder.resolve(name + ".crt"), folder.resolve(name + ".key"), folder.resolve(trusted + ".crt"));
    }

    private CompletableFuture<Pipe> connect(Consumer<PipeOptions> options, String host) throws Exception {
        InetSocketAddress bound = (InetSocketAddress) listener.address();
        InetAddress named = InetAddress.getByAddress(host, bound.getAddress().getAddress());
        return node.pipes(options).connect(new InetSocketAddress(named, bound.getPort()));
    }

    private void assertTheNextPipeIsAMembers() throws Exception {
        Pipe client = connect(as("member", "member"), "localhost").join();
        Pipe server = listener.accept().join();
        CompletableFuture<Message> received = server.receive();
        client.send(Node.messageOf(node.tensor("sim:0", randomBytes(2_100_000))))
                .join();

        assertThat(Node.bytesOf(node.own(received.join()).tensors().get(0))).isEqualTo(randomBytes(2_100_000));
        assertThat(server.tlsSession().orElseThrow().getPeerPrincipal()).hasToString("CN=member");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRingIsUsedOnlyIfBothEndsAskForIt(boolean asked) throws Exception {
        Consumer<PipeOptions> options = as("member", "member").andThen(asked ? o -> o.ring(true) : o -> {});
        Listener own = node.pipes(options).listen(0);
        Pipe client = node.pipes(options)
                .connect(new InetSocketAddress("localhost", ((InetSocketAddress) own.address()).getPort()))
                .join();
        Pipe server = own.accept().join();
        for (Pipe sender : List.of(client, server, client, server)) {
            CompletableFuture<Message> received = (sender == client ? server : client).receive();
            sender.send(Node.messageOf(node.tensor("sim:0", randomBytes(2_100_000))))
                    .join();
            assertThat(Node.bytesOf(node.own(received.join()).tensors().get(0))).isEqualTo(randomBytes(2_100_000));
        }

        assertThat(List.of(client.usesRing(), server.usesRing())).containsOnly(asked);
        client.closeGracefully(Duration.ofMinutes(5)).join();
    }

    @Test
    void aClientWithoutACertificateIsRefused() throws Exception {
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(storeOf("member"));
        SSLContext anonymous = SSLContext.getInstance("TLS");
        anonymous.init(null, trust.getTrustManagers(), null);

        assertFails(failureOf(connect(o -> o.tls(anonymous), "localhost")), Reason.UNTRUSTED, "certificate");
        assertTheNextPipeIsAMembers();
    }

    @Test
    void aClientWithAnotherCertificateIsRefused() throws Exception {
        assertFails(failureOf(connect(as("stranger", "member"), "localhost")), Reason.UNTRUSTED, "certificate");
        assertTheNextPipeIsAMembers();
    }

    @Test
    void aClientWithoutTlsGetsNoMessageThrough() throws Exception {
        Pipe plain = connect(o -> {}, "localhost").join();
        plain.send(Message.builder("hello").build()).join();

        assertThat(failureOf(plain.receive())).isInstanceOf(TransportException.class);
        assertTheNextPipeIsAMembers();
    }

    @Test
    void aClientRefusesAListenerThatItDoesNotTrustOrThatHasAnotherName() throws Exception {
        assertFails(failureOf(connect(as("member", "stranger"), "localhost")), Reason.UNTRUSTED, "handshake");
        assertFails(failureOf(connect(as("member", "member"), "other-name")), Reason.UNTRUSTED, "other-name");
    }

    @Test
    void aFileThatIsNotPemIsNamed() {
        assertThatThrownBy(() -> node.pipes(as("member", "missing")))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContaining("missing.crt");
    }
}
