package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.Mockito.doNothing;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.reset;

import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.StreamProvider;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A plugin from before rule S12, for which a stream with nothing but a wait is idle. The mocks pass all else on. */
class WaitIsNotWorkTest extends SimulatedTest {
    private StreamProvider streams;
    private DeviceStream writer;

    @BeforeEach
    void queueAWrite() {
        sim = simulator(model -> model.devices(2));
        Backend real = sim.provider().open(BackendContext.of(Map.of()));
        streams = mock(StreamProvider.class, delegatesTo(real.streams()));
        Backend backend = mock(Backend.class, delegatesTo(real));
        doReturn(streams).when(backend).streams();
        BackendProvider provider = mock(BackendProvider.class, delegatesTo(sim.provider()));
        doReturn(backend).when(provider).open(any());
        openEmpty(options -> options.provider(provider));
        device = port.device("sim:0");
        writer = pausedStream();
        upload(writer, bytes(100, 1));
    }

    @AfterEach
    void behaveAgain() {
        reset(streams);
    }

    private DeviceStream waiterOn(int ordinal) {
        DeviceStream waiter = port.device("sim:" + ordinal).newStream();
        long handle = waiter.nativeHandle();
        doReturn(true).when(streams).isIdle(anyInt(), eq(handle));
        doNothing().when(streams).synchronizeStream(anyInt(), eq(handle));
        doNothing().when(streams).synchronizeDevice(1);
        waiter.waitFor(writer);
        return waiter;
    }

    @Test
    void aWaitForTheStreamCoversWhatThatWaitsFor() {
        waiterOn(0).synchronize();

        assertThat(sim.queuedWork(0, writer.nativeHandle())).isZero();
    }

    @Test
    void aWaitForTheDeviceCoversWhatItWaitsForOnAnother() {
        waiterOn(1).device().synchronize();

        assertThat(sim.queuedWork(0, writer.nativeHandle())).isZero();
    }

    @Test
    void theStreamIsIdleOnlyOnceItsWaitIsOver() {
        DeviceStream waiter = waiterOn(0);
        assertThat(waiter.isIdle()).isFalse();

        sim.resumeAll();

        assertThat(waiter.isIdle()).isTrue();
    }
}
