package io.accelport.system.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.ElementType;
import io.accelport.transport.Message;
import io.accelport.transport.SparseTensor;
import io.accelport.transport.Tensor;
import io.accelport.transport.TransportException;
import io.accelport.transport.pipe.Listener;
import io.accelport.transport.pipe.Pipe;
import io.accelport.transport.pipe.Pipes;
import java.io.File;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Today's transport, with the released jars in another process. */
@Tag("slow")
class ReleasedPeerTest {
    private static final int OUT_OF_REACH = 3;

    private static String classPath;

    @BeforeAll
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    static void buildTheRelease() throws Exception {
        Process build = new ProcessBuilder(System.getProperty("accelport.root") + "/tools/scripts/build-release")
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        String folder = new String(build.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
        assumeTrue(build.waitFor() != OUT_OF_REACH, "It needs a clone that has the released commit.");
        assertThat(build.exitValue())
                .as("the status of tools/scripts/build-release")
                .isZero();
        Path programs = Path.of(ReleasedEcho.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        classPath = Stream.concat(
                        Stream.of(
                                        "spi",
                                        "registry",
                                        "allocator",
                                        "runtime",
                                        "transport",
                                        "plugin-support",
                                        "plugin-host")
                                .map(name -> folder + "/api/accelport-" + name + ".jar"),
                        Stream.of(folder + "/needs/*", programs.toString()))
                .collect(Collectors.joining(File.pathSeparator));
    }

    @ParameterizedTest(name = "the release listens: {0}")
    @ValueSource(booleans = {false, true})
    void oldMessagesPassBothWaysAndNewFeaturesAreRefusedByName(boolean releaseListens) throws Exception {
        byte[] bytes = new byte[2_500_000];
        new Random(1).nextBytes(bytes);
        try (Accelport port = Accelport.open();
                Pipes pipes = Pipes.open(port);
                Listener listener = pipes.listen(0);
                DeviceBuffer buffer = port.device("host:0").defaultStream().allocate(bytes.length);
                Child released = new Child(
                        classPath,
                        ReleasedEcho.class,
                        releaseListens ? 0 : ((InetSocketAddress) listener.address()).getPort())) {
            assertThat(released.await("from ")).contains("accelport-releases");
            int itsPort = Integer.parseInt(released.await("port "));
            Pipe pipe = (releaseListens ? pipes.connect(itsPort) : listener.accept()).join();
            DeviceStream stream = buffer.device().defaultStream();
            stream.copy(bytes, buffer);
            Tensor one = Tensor.of(buffer.slice(0, 4), ElementType.INT32, 1);
            Tensor strided = Tensor.strided(buffer, ElementType.INT8, new long[] {2}, new long[] {2});
            SparseTensor sparse = SparseTensor.coo(Tensor.of(one.data(), ElementType.INT32, 1, 1), one, 9);
            Message plain = Message.builder("plain")
                    .id(7)
                    .metadata("k", "v")
                    .payload(new byte[] {1, 2})
                    .tensor(Tensor.ofBytes(buffer))
                    .build();
            Message overlapping = Message.builder("overlapping")
                    .tensor(Tensor.ofBytes(buffer))
                    .tensor(one)
                    .build();

            assertEchoed(pipe, plain, bytes);
            assertRefused(pipe.send(Message.builder("s").tensor(strided).build()), "strided tensors");
            assertRefused(pipe.send(Message.builder("s").sparseTensor(sparse).build()), "sparse tensors");
            assertEchoed(pipe, overlapping, bytes);
            assertThat(pipe.usesRing()).isFalse();
            assertRefused(pipe.closeGracefully(Duration.ofMinutes(1)), "closing gracefully");

            assertThat(released.await("ended ")).isEqualTo("CLOSED");
        }
    }

    private static void assertEchoed(Pipe pipe, Message message, byte[] start) {
        CompletableFuture<?> sent = pipe.send(message);
        try (Message back = pipe.receive().join()) {
            sent.join();
            assertThat(back).hasToString(message.toString());
            assertThat(back.metadata()).isEqualTo(message.metadata());
            assertThat(back.payload()).isEqualTo(message.payload());
            for (Tensor tensor : back.tensors()) {
                byte[] got = new byte[(int) tensor.data().size()];
                tensor.device().defaultStream().copy(tensor.data(), got);
                assertThat(Arrays.mismatch(got, Arrays.copyOf(start, got.length)))
                        .isEqualTo(-1);
            }
        }
    }

    private static void assertRefused(CompletableFuture<?> future, String feature) {
        assertThatThrownBy(future::join)
                .cause()
                .isInstanceOf(TransportException.class)
                .hasMessageContainingAll("0.2", feature);
    }

    @Test
    void aCommunicatorMayMixTheReleases(@TempDir Path folder) throws Exception {
        try (Child released = new Child(classPath, ReleasedRank.class, folder, 1);
                Child first = Child.brief(ReleasedRank.class, folder, 0);
                Child last = Child.brief(ReleasedRank.class, folder, 2)) {
            for (Child rank : List.of(first, released, last)) {
                assertThat(rank.await("result ")).isEqualTo("[7, 2]");
            }
        }
    }
}
