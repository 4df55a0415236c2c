package io.accelport.plugin.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.StreamPriority;
import io.accelport.spi.StreamProvider;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("jdk25")
class SignalTest {
    private static final int BYTES = 4 << 20;

    static Stream<String> bindings() {
        return Runtime.version().feature() >= 22 ? Stream.of("jna", "foreign") : Stream.of("jna");
    }

    @ParameterizedTest
    @MethodSource("bindings")
    void aRealDriverSignalsEachEventOnceItHasFinished(String binding) throws InterruptedException {
        Pocl.require();
        try (Backend backend = new OpenClProvider().open(BackendContext.of(Map.of("binding", binding)))) {
            StreamProvider streams = backend.streams();
            long stream = streams.createStream(0, StreamPriority.NORMAL);
            long address = backend.memory().allocate(0, BYTES);
            long event = streams.createEvent(0, false);
            Semaphore signals = new Semaphore(0);
            for (int i = 0; i < 20; i++) {
                backend.memory().fill(0, stream, address, BYTES, (byte) i);
                event = streams.record(0, event, stream);
                assertThat(streams.signalWhenFinished(0, event, signals::release))
                        .isTrue();
                assertThat(signals.tryAcquire(60, TimeUnit.SECONDS)).isTrue();
                assertThat(streams.isFinished(0, event)).isTrue();
            }
            streams.destroyEvent(0, event);
            backend.memory().free(0, address, BYTES);
            streams.destroyStream(0, stream);
        }
    }
}
