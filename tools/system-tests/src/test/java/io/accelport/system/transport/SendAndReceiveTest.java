package io.accelport.system.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.doubles.Prerequisites;
import io.accelport.examples.Examples;
import io.accelport.plugin.sim.Call;
import io.accelport.plugin.sim.Simulator;
import io.accelport.runtime.Accelport;
import io.accelport.transport.DeviceMap;
import io.accelport.transport.pipe.Listener;
import io.accelport.transport.pipe.Pipes;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The two examples, each in a JVM of its own. */
@Tag("slow")
class SendAndReceiveTest {
    @TempDir
    Path folder;

    private Child receive(String device) throws IOException {
        return new Child(Map.of(), Examples.class, "receive", "--port", 0, "--device", device, folder.resolve("out"));
    }

    private static Child send(Object port, String device, Path file) throws IOException {
        return new Child(Map.of(), Examples.class, "send", "--port", port, "--device", device, file);
    }

    /** A sparse file, in which every mebibyte differs from every other. */
    private Path fileOf(long size) throws IOException {
        Random random = new Random(size);
        try (RandomAccessFile file =
                new RandomAccessFile(folder.resolve("in-" + size).toFile(), "rw")) {
            for (long at = 0; at < size; at += 1 << 20) {
                byte[] mark = new byte[(int) Math.min(4096, size - at)];
                random.nextBytes(mark);
                file.seek(at);
                file.write(mark);
            }
            file.setLength(size);
        }
        return folder.resolve("in-" + size);
    }

    private void assertArrives(Child receiver, String port, String from, long size) throws Exception {
        Path in = fileOf(size);
        try (Child sender = send(port, from, in)) {
            assertThat(sender.finish(0)).contains("sent " + size + " bytes from " + from);
        }
        assertThat(receiver.finish(0)).noneMatch(line -> line.contains("still open"));
        assertThat(Files.mismatch(in, folder.resolve("out"))).isEqualTo(-1);
    }

    @Test
    void aTensorGoesFromTheHostToOpenCl() throws Exception {
        Prerequisites.require(
                Optional.of(Path.of("/etc/OpenCL/vendors/pocl.icd")).filter(Files::exists),
                "PoCL (Debian's pocl-opencl-icd)");
        try (Child receiver = receive("opencl:0")) {
            assertArrives(receiver, receiver.await("listening on port "), "host:0", 21_000_001);
            assertThat(receiver.finish(0)).contains("received 21000001 bytes on opencl:0");
        }
    }

    @Test
    void aTensorOfOverTwoGibibytesPassesThroughSmallHeaps() throws Exception {
        try (Child receiver = receive("host:0")) {
            assertArrives(receiver, receiver.await("listening on port "), "host:0", (2L << 30) + 4099);
        }
    }

    @Test
    void anEmptyTensorArrivesAfterAPeerThatBabblesAndOneThatStalls() throws Exception {
        try (Child receiver = receive("sim:0")) {
            String port = receiver.await("listening on port ");
            try (Socket stalled = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(port));
                    Socket babbling = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(port))) {
                stalled.getOutputStream().write("ACPT".getBytes(StandardCharsets.UTF_8));
                babbling.getOutputStream().write(new byte[100]);
                assertThat(receiver.await("dropped ")).contains("not an Accelport frame");

                assertArrives(receiver, port, "host:0", 0);
            }
        }
    }

    @Test
    void aSenderKilledInTheMiddleOfATensorLeavesAClearErrorAndNothingElse() throws Exception {
        Simulator simulator = Simulator.builder().build();
        try (Accelport port = Accelport.open(o -> o.onlyGivenProviders().provider(simulator.provider()));
                Pipes pipes = Pipes.open(port, o -> o.receiveMap(DeviceMap.allTo("sim:0")));
                Listener listener = pipes.listen(0);
                Child sender = send(((InetSocketAddress) listener.address()).getPort(), "host:0", fileOf(128 << 20))) {
            simulator.beforeNext(Call.UPLOAD, sender::close);

            assertThatThrownBy(listener.accept().get().receive()::join).hasMessageContaining("in the middle of it");
            assertThat(port.openHandles()).isEmpty();
        }
    }
}
