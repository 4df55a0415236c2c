package io.accelport.runtime;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.anyByte;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.Mockito.clearInvocations;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.inOrder;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

import io.accelport.plugin.sim.Call;
import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.DriverException;
import io.accelport.spi.StreamProvider;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.mockito.ArgumentMatchers;
import org.mockito.InOrder;

/** The mocks only listen: every call goes on to the simulator. */
class CallOrderTest extends SimulatedTest {
    private Backend backend;
    private DeviceGuardProvider devices;
    private AllocatorHooks memory;
    private StreamProvider streams;
    private DeviceStream stream;
    private DeviceBuffer buffer;

    @BeforeEach
    void listenToTheSpi() {
        sim = simulator(model -> model.devices(2));
        Backend real = sim.provider().open(BackendContext.of(Map.of()));
        devices = mock(DeviceGuardProvider.class, delegatesTo(real.devices()));
        memory = mock(AllocatorHooks.class, delegatesTo(real.memory()));
        streams = mock(StreamProvider.class, delegatesTo(real.streams()));
        backend = mock(Backend.class, delegatesTo(real));
        doReturn(devices).when(backend).devices();
        doReturn(memory).when(backend).memory();
        doReturn(streams).when(backend).streams();
        BackendProvider provider = mock(BackendProvider.class, delegatesTo(sim.provider()));
        doReturn(backend).when(provider).open(ArgumentMatchers.any());

        openEmpty(options -> options.provider(provider));
        stream = port.device("sim:1").newStream();
        buffer = stream.allocate(64);
        clearInvocations(backend, devices, memory, streams);
    }

    @Test
    void aCallIsBoundThenMadeThenRestored() {
        stream.fill(buffer, (byte) 7);

        InOrder order = inOrder(devices, memory, streams);
        order.verify(devices).bind(1);
        order.verify(memory).fill(1, stream.nativeHandle(), buffer.address(), 64, (byte) 7);
        order.verify(devices).restore(anyLong());
        order.verifyNoMoreInteractions();
    }

    @Test
    void aCallThatFailsIsRestoredToo() {
        sim.failNext(Call.FILL);
        assertThatThrownBy(() -> stream.fill(buffer, (byte) 7)).isInstanceOf(DriverException.class);

        InOrder order = inOrder(devices, memory);
        order.verify(devices).bind(1);
        order.verify(memory).fill(eq(1), anyLong(), anyLong(), anyLong(), anyByte());
        order.verify(devices).restore(anyLong());
        order.verifyNoMoreInteractions();
    }

    @Test
    void theBackendIsClosedLastAndOnce() {
        long handle = stream.nativeHandle();
        port.close();
        port.close();
        buffer.close();
        stream.close();

        InOrder order = inOrder(backend, devices, memory, streams);
        order.verify(streams).synchronizeDevice(1);
        order.verify(memory).free(eq(1), anyLong(), anyLong());
        order.verify(streams).destroyStream(1, handle);
        order.verify(devices).restore(anyLong());
        order.verify(backend).close();
        order.verifyNoMoreInteractions();
        verify(backend).close();
    }
}
