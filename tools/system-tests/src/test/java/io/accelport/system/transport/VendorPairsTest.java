package io.accelport.system.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.doubles.DriverDouble;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.transport.DeviceMap;
import io.accelport.transport.Message;
import io.accelport.transport.Tensor;
import io.accelport.transport.pipe.Pipe;
import io.accelport.transport.pipe.Pipes;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** This JVM and one other, each with every vendor's plugin on its fake driver. */
@Tag("slow")
class VendorPairsTest {
    private static Drivers drivers;
    private static Accelport port;
    private static Child echo;
    private static int echoPort;

    @BeforeAll
    static void start() throws IOException {
        drivers = new Drivers();
        echo = new Child(drivers.environment(), Echo.class);
        port = drivers.open();
        echoPort = Integer.parseInt(echo.await("port "));
    }

    @AfterAll
    static void stop() {
        if (drivers != null) {
            try (Drivers closing = drivers;
                    Child killing = echo) {
                port.close();
                drivers.all.forEach(DriverDouble::assertClean);
            }
        }
    }

    static Stream<Arguments> pairs() {
        return Drivers.TYPES.stream()
                .flatMap(from -> Drivers.TYPES.stream()
                        .flatMap(to -> Stream.of(Arguments.of(from, to, false), Arguments.of(from, to, true))));
    }

    @ParameterizedTest(name = "{0} to {1}, sharing {2}")
    @MethodSource("pairs")
    void aSliceGoesThereAndBackAndSkipsTheHostOnlyWhereItCanBeShared(String from, String to, boolean sharing) {
        byte[] bytes = new byte[2_500_000];
        new Random((from + to + sharing).hashCode()).nextBytes(bytes);
        try (Pipes pipes = Pipes.open(port, options -> {
                    options.sendMap(DeviceMap.of(from + ":0", to + ":1"))
                            .receiveMap(DeviceMap.of(to + ":1", from + ":0"));
                    if (sharing) {
                        options.shareMemory();
                    }
                });
                Pipe pipe = pipes.connect(echoPort).join();
                DeviceStream stream = port.device(from + ":0").newStream();
                DeviceBuffer buffer = stream.allocate(bytes.length)) {
            stream.copy(bytes, buffer);
            stream.device().synchronize();
            stream.device().memory().emptyHostCache();
            Tensor slice = Tensor.ofBytes(buffer.slice(77, bytes.length - 77));

            pipe.send(Message.builder("pair").tensor(slice).build(), stream).join();

            try (Message reply = pipe.receive(stream).join()) {
                boolean staged = stream.device().memory().hostReservedBytes() > 0;
                byte[] back = new byte[bytes.length - 77];
                stream.copy(reply.tensors().get(0).data(), back);
                assertThat(reply.type()).isEqualTo(to + ":1");
                assertThat(Arrays.mismatch(back, Arrays.copyOfRange(bytes, 77, bytes.length)))
                        .isEqualTo(-1);
                assertThat(staged).as("staged").isEqualTo(!sharing || !from.equals(to));
            }
        }
    }
}
